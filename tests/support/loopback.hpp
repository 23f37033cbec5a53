// Servers for the tests, all on this machine's loopback address.
#pragma once

#include <optional>
#include <thread>

#include "tests/support/other_program.hpp"

namespace tessera::test {

int new_socket();
/// Binds a socket to any free port of the loopback address, and returns that.
int bind_anywhere(int socket);

/// A port that nothing listens on.
int free_port();
bool is_listening(int port);

/// A real PACS with an empty archive. It serves only TESSERA at 127.0.0.1, and moves to that on `return_port`.
class Orthanc {
 public:
  /// `settings` are further members of its JSON, each with a comma after it. Skips the test if it is not installed.
  explicit Orthanc(const std::string& settings = {}, int its_port = free_port());

  std::string address() const { return "ARCHIVE@127.0.0.1:" + std::to_string(port); }
  /// Removes an image's file behind its back, so that it lists one more than it can send.
  void lose_a_file() const;

  const int port, return_port = free_port();

 private:
  TemporaryFolder folder_;
  std::optional<OtherProgram> program_;
};

/// DCMTK's `dcmqrscp` with an empty archive. It serves only TESSERA at this machine.
class PlainPacs {
 public:
  /// `options` go on its command line. Skips the test if it is not installed.
  explicit PlainPacs(std::vector<std::string> options = {});

  std::string address() const { return "ARCHIVE@127.0.0.1:" + std::to_string(port_); }

 private:
  int port_ = free_port();
  TemporaryFolder folder_;
  std::optional<OtherProgram> program_;
};

/// Passes connections on to a port, until so many bytes have come back on one. Then it hangs up, or falls silent.
class FailingLine {
 public:
  enum class Fault : std::uint8_t { drop, silence };

  FailingLine(int to_port, std::size_t bytes, Fault fault);
  ~FailingLine();
  FailingLine(const FailingLine&) = delete;
  FailingLine& operator=(const FailingLine&) = delete;

  std::string address() const { return "ARCHIVE@127.0.0.1:" + std::to_string(port_); }
  bool has_failed() const { return failed_; }

 private:
  void pass_on(int near, int far, std::size_t bytes, Fault fault, const std::stop_token& stop);

  int socket_, port_;
  std::atomic<bool> failed_ = false;
  std::jthread thread_;
};

}  // namespace tessera::test
