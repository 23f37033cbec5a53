#include "tests/support/loopback.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <catch2/catch_test_macros.hpp>

#include "core/base/text.hpp"

namespace tessera::test {
namespace {

sockaddr_in loopback_at(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

bool connect_to(int socket, int port) {
  const sockaddr_in address = loopback_at(port);
  return connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

void wait_for(OtherProgram& server, int port) {
  while (!is_listening(port)) {
    if (server.has_ended()) FAIL(server.output());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace

int new_socket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

int bind_anywhere(int socket) {
  sockaddr_in address = loopback_at(0);
  socklen_t size = sizeof address;
  REQUIRE(bind(socket, reinterpret_cast<sockaddr*>(&address), size) == 0);
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

int free_port() {
  const int socket = new_socket();
  const int port = bind_anywhere(socket);
  close(socket);
  return port;
}

bool is_listening(int port) {
  const int socket = new_socket();
  const bool listening = connect_to(socket, port);
  close(socket);
  return listening;
}

Orthanc::Orthanc(const std::string& settings, int its_port) : port(its_port) {
  write_text(folder_ / "orthanc.json",
             text(R"({{ {0} "DicomAet": "ARCHIVE", "DicomPort": {1}, "DicomCheckCalledAet": true,
                "DicomModalities": {{"tessera": ["TESSERA", "127.0.0.1", {2}]}}, "DicomCheckModalityHost": true,
                "DicomAlwaysAllowEcho": false, "DicomAlwaysAllowStore": false, "HttpServerEnabled": false,
                "StorageDirectory": "{3}/files", "IndexDirectory": "{3}", "MaximumStorageCacheSize": 0,
                "SyncStorageArea": false, "DefaultEncoding": "Utf8" }})",
                  settings, port, return_port, folder_.path().string()));
  program_.emplace(std::vector<std::string>{"Orthanc", folder_ / "orthanc.json"});
  wait_for(*program_, port);
}

void Orthanc::lose_a_file() const {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / "files")) {
    if (entry.is_regular_file()) return void(std::filesystem::remove(entry));
  }
}

PlainPacs::PlainPacs(std::vector<std::string> options) {
  write_text(folder_ / "dcmqrscp.cfg",
             text("NetworkTCPPort = {}\nMaxPDUSize = 16384\nMaxAssociations = 8\n"
                  "HostTable BEGIN\ntessera = (TESSERA, localhost, 104), (TESSERA, 127.0.0.1, 104)\nHostTable END\n"
                  "VendorTable BEGIN\nVendorTable END\n"
                  "AETable BEGIN\nARCHIVE {} RW (9, 64mb) tessera\nAETable END\n",
                  port_, folder_.path().string()));
  options.insert(options.begin(), {"dcmqrscp", "--config", folder_ / "dcmqrscp.cfg"});
  program_.emplace(options);
  wait_for(*program_, port_);
}

FailingLine::FailingLine(int to_port, std::size_t bytes, Fault fault)
    : socket_(new_socket()), port_(bind_anywhere(socket_)) {
  listen(socket_, 4);
  thread_ = std::jthread([=, this](const std::stop_token& stop) {
    for (int near = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC); near >= 0;
         near = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)) {
      const int far = new_socket();
      if (connect_to(far, to_port)) pass_on(near, far, bytes, fault, stop);
      close(far);
      close(near);
    }
  });
}

FailingLine::~FailingLine() {
  shutdown(socket_, SHUT_RDWR);
  thread_ = {};
  close(socket_);
}

void FailingLine::pass_on(int near, int far, std::size_t bytes, Fault fault, const std::stop_token& stop) {
  std::array<char, 512> piece{};
  for (std::size_t returned = 0; !stop.stop_requested();) {
    const bool broken = returned >= bytes;
    if (broken) failed_ = true;
    if (broken && fault == Fault::drop) return;
    std::array<pollfd, 2> ends{{{near, POLLIN, 0}, {broken ? -1 : far, POLLIN, 0}}};
    if (poll(ends.data(), ends.size(), 20) < 1) continue;
    const bool outwards = ends[0].revents != 0;
    const ssize_t count = read(outwards ? near : far, piece.data(), piece.size());
    if (count < 1 || send(outwards ? far : near, piece.data(), count, MSG_NOSIGNAL) != count) return;
    if (!outwards) returned += count;
  }
}

}  // namespace tessera::test
