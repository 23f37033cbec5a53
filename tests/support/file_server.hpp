#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace tessera::test {

/// Serves one file over HTTP on the loopback address, under any path that holds `served_under`.
class FileServer {
 public:
  explicit FileServer(std::string content, std::string served_under = "/");
  ~FileServer();
  FileServer(const FileServer&) = delete;
  FileServer& operator=(const FileServer&) = delete;

  std::string address() const { return "http://127.0.0.1:" + std::to_string(port_); }
  /// All that it has been sent, by request.
  std::vector<std::string> requests() const;

  std::atomic<std::size_t> hangs_up_at = SIZE_MAX;  ///< A place in the file.
  std::atomic<bool> takes_ranges = true;

 private:
  void answer(int client);

  std::string content_, served_under_;
  int socket_, port_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::jthread thread_;
};

}  // namespace tessera::test
