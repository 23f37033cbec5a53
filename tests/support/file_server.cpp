#include "tests/support/file_server.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "core/base/text.hpp"
#include "tests/support/loopback.hpp"

namespace tessera::test {

FileServer::FileServer(std::string content, std::string served_under)
    : content_(std::move(content)),
      served_under_(std::move(served_under)),
      socket_(new_socket()),
      port_(bind_anywhere(socket_)) {
  listen(socket_, 4);
  thread_ = std::jthread([this] {
    for (int client = accept(socket_, nullptr, nullptr); client >= 0; client = accept(socket_, nullptr, nullptr)) {
      answer(client);
      close(client);
    }
  });
}

FileServer::~FileServer() {
  shutdown(socket_, SHUT_RDWR);
  thread_.join();
  close(socket_);
}

std::vector<std::string> FileServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

void FileServer::answer(int client) {
  std::string request;
  std::array<char, 1024> piece{};
  while (!request.ends_with("\r\n\r\n")) {
    const ssize_t count = read(client, piece.data(), piece.size());
    if (count <= 0) return;
    request.append(piece.data(), count);
  }
  const std::scoped_lock lock(mutex_);
  requests_.push_back(request);
  const std::string range_header = "Range: bytes=";
  const std::size_t range = takes_ranges ? request.find(range_header) : std::string::npos;
  const std::size_t first = range == std::string::npos ? 0 : std::stoull(request.substr(range + range_header.size()));
  const std::size_t size = content_.size();
  std::string reply = first > 0
                          ? text("HTTP/1.1 206 Partial\r\nContent-Range: bytes {}-{}/{}\r\n", first, size - 1, size)
                          : "HTTP/1.1 200 OK\r\n";
  reply += text("Connection: close\r\nContent-Length: {}\r\n\r\n", size - first) +
           content_.substr(first, hangs_up_at - first);
  if (request.find(served_under_) == std::string::npos)
    reply = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
  send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace tessera::test
