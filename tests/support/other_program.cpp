#include "tests/support/other_program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <csignal>

namespace tessera::test {

pid_t start_program(std::vector<std::string> words, const std::filesystem::path& out,
                    const std::filesystem::path& err) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, 1, out.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_addopen(&streams, 2, err.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  pid_t process = 0;
  const int failure = posix_spawnp(&process, arguments[0], &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  return failure == 0 ? process : 0;
}

OtherProgram::OtherProgram(std::vector<std::string> words) {
  // Servers lie where an ordinary user's path does not lead.
  if (const std::string server = "/usr/sbin/" + words[0]; std::filesystem::exists(server)) words[0] = server;
  process_ = start_program(words, folder_ / "output", folder_ / "output");
  if (process_ == 0) SKIP(words[0] + " is not installed");
}

OtherProgram::~OtherProgram() {
  if (has_ended()) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

bool OtherProgram::has_ended() {
  if (process_ != 0 && waitpid(process_, nullptr, WNOHANG) == process_) process_ = 0;
  return process_ == 0;
}

std::string OtherProgram::output() {
  if (process_ != 0) waitpid(process_, nullptr, 0);
  process_ = 0;
  return read_text(folder_ / "output");
}

}  // namespace tessera::test
