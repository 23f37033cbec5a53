#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/catalogue.hpp"
#include "tests/io/files.hpp"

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
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, 1, (folder_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&streams, 2, (folder_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    const int failure = posix_spawn(&process_, arguments[0], &streams, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&streams);
    REQUIRE(failure == 0);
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

inline Program::Ending cli(const std::vector<std::string>& words) { return Program(words).wait(); }

/// Runs a task into `folder` and gives its report.
inline Json report_of(std::vector<std::string> words, const io::Path& folder) {
  words.insert(words.end(), {"-o", folder});
  const auto ending = cli(words);
  INFO(ending.err);
  REQUIRE(ending.status == 0);
  return read_json(folder / "report.json");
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
