#pragma once

#include <sys/types.h>

#include <vector>

#include "tests/support/places.hpp"

namespace tessera::test {

/// Starts a program with its output and its errors going to these files, which may be the same one. Returns its
/// process, or 0 if it could not be started.
pid_t start_program(std::vector<std::string> words, const std::filesystem::path& out, const std::filesystem::path& err);

/// A program of the system, with its output going to a file. It is killed with this object.
class OtherProgram {
 public:
  /// Skips the test if it is not installed.
  explicit OtherProgram(std::vector<std::string> words);
  ~OtherProgram();
  OtherProgram(const OtherProgram&) = delete;
  OtherProgram& operator=(const OtherProgram&) = delete;

  bool has_ended();
  /// Waits for its end, and gives all that it wrote.
  std::string output();

 private:
  TemporaryFolder folder_;
  pid_t process_ = 0;
};

}  // namespace tessera::test
