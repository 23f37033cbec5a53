// The sockets under DCMTK's associations: watched for silence and for a stop, and encrypted where that is wanted.
#pragma once

#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmtls/tlslayer.h>
#include <openssl/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

#include "io/pacs/server.hpp"

namespace tessera::pacs {

enum class Side : std::uint8_t { calling, listening };

/// Cuts the connections of one job when it is stopped, or when all of them have been silent for too long. DCMTK's own
/// time-outs cannot be stopped, and would end a C-MOVE whose images are still arriving on the other connection.
class Watchdog {
 public:
  Watchdog(int timeout_s, const std::stop_token& stop);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  /// In place of that side's earlier socket.
  void watch(Side side, int socket);
  void cut(Side side);
  void note_traffic() { last_traffic_ = std::chrono::steady_clock::now(); }
  bool timed_out() const { return timed_out_; }

 private:
  std::mutex mutex_;
  std::array<int, 2> sockets_{-1, -1};  ///< Duplicates, so that they stay valid whenever DCMTK closes its own.
  std::atomic<std::chrono::steady_clock::time_point> last_traffic_{std::chrono::steady_clock::now()};
  std::atomic<bool> timed_out_ = false;
  std::jthread thread_;
};

class Transport : public DcmTransportLayer {
 public:
  /// Throws Error if a certificate or key cannot be read.
  Transport(const Server& server, Side side, bool encrypted, Watchdog& watchdog);

  DcmTransportConnection* createConnection(DcmNativeSocketType socket, OFBool secure) override;

  bool connected() const { return connected_; }
  /// Whether the other side has shown a certificate, and what was wrong with it, if anything.
  bool saw_certificate() const { return saw_certificate_; }
  const std::string& certificate_fault() const { return certificate_fault_; }

 private:
  void set_up_tls(const Server& server);
  bool verify(X509_STORE_CTX* chain);

  Watchdog& watchdog_;
  Side side_;
  std::string host_;
  std::optional<DcmTLSTransportLayer> tls_;
  bool connected_ = false, saw_certificate_ = false;
  std::string certificate_fault_;
};

}  // namespace tessera::pacs
