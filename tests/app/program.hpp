#pragma once

#include <sys/wait.h>

#include "app/catalogue.hpp"
#include "tests/io/files.hpp"
#include "tests/support/other_program.hpp"

namespace tessera::test {

/// tessera-cli, running as a user's script would start it.
class Program {
 public:
  struct Ending {
    int status;
    std::string out, err;
  };

  explicit Program(std::vector<std::string> words) {
    words.insert(words.begin(), std::filesystem::read_symlink("/proc/self/exe").replace_filename("tessera-cli"));
    process_ = start_program(words, folder_ / "out", folder_ / "err");
    REQUIRE(process_ != 0);
  }

  pid_t process() const { return process_; }

  Ending wait() const {
    int status = 0;
    waitpid(process_, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(folder_ / "out"),
            read_text(folder_ / "err")};
  }

 private:
  TemporaryFolder folder_;
  pid_t process_ = 0;
};

/// Runs it to its end, with `more` after the words.
inline Program::Ending cli(std::vector<std::string> words, const std::vector<std::string>& more = {}) {
  words.insert(words.end(), more.begin(), more.end());
  return Program(words).wait();
}

/// Ends the test, with all that the command said, unless that went well. Gives its output.
inline std::string require_success(const Program::Ending& ending) {
  INFO(ending.out << ending.err);
  REQUIRE(ending.status == 0);
  return ending.out;
}

/// Runs a task into `folder` and gives its report.
inline Json report_of(const std::vector<std::string>& words, const io::Path& folder) {
  require_success(cli(words, {"-o", folder}));
  return read_json(folder / "report.json");
}

/// Rewrites the report in a folder as release 0.1 wrote it, with no checksums.
inline void backdate_report(const io::Path& folder) {
  Json report = read_json(folder / "report.json");
  for (const char* key : {"checksums", "checksum"}) report.erase(key);
  report["version"] = "0.1.0";
  write_text(folder / "report.json", report.dump());
}

/// For a report of `--device both`: with a GPU both ran and agreed, and without one it says that nothing was compared.
inline void check_devices_agreed(const Json& report) {
  if (catalogue().gpu()->status().available) {
    REQUIRE(report["runs"].size() == 2);
    CHECK(report.at("agreement") == 1);
  } else {
    CHECK_FALSE(report.contains("agreement"));
    CHECK_THAT(report["warnings"].dump(), ContainsSubstring("Only the CPU ran"));
  }
}

}  // namespace tessera::test
