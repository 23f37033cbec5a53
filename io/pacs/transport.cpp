#include "io/pacs/transport.hpp"

#include <dcmtk/dcmnet/dcmtrans.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>
#include <unistd.h>

#include <condition_variable>

namespace tessera::pacs {
namespace {

/// Where Debian's and Red Hat's families keep the authorities that the system trusts.
constexpr std::array system_authorities{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"};

void require_loaded(const OFCondition& loaded, const std::string& file, const char* what) {
  if (loaded.bad()) throw io::FileError(file, std::string("it cannot be read as ") + what + " in PEM form");
}

}  // namespace

Watchdog::Watchdog(int timeout_s, const std::stop_token& stop)
    : thread_([this, timeout_s, stop](const std::stop_token& finished) {
        std::mutex sleeping;
        std::unique_lock lock(sleeping);
        std::condition_variable_any never;
        while (
            !never.wait_for(lock, finished, std::chrono::milliseconds(20), [&] { return finished.stop_requested(); })) {
          if (std::chrono::steady_clock::now() - last_traffic_.load() > std::chrono::seconds(timeout_s))
            timed_out_ = true;
          if (!timed_out_ && !stop.stop_requested()) continue;
          cut(Side::calling);
          cut(Side::listening);
        }
      }) {}

Watchdog::~Watchdog() {
  thread_ = {};
  for (const int socket : sockets_) {
    if (socket >= 0) close(socket);
  }
}

void Watchdog::watch(Side side, int socket) {
  const std::scoped_lock lock(mutex_);
  int& watched = sockets_[static_cast<int>(side)];
  if (watched >= 0) close(watched);
  watched = fcntl(socket, F_DUPFD_CLOEXEC, 0);
  if (side == Side::calling) note_traffic();
}

void Watchdog::cut(Side side) {
  const std::scoped_lock lock(mutex_);
  if (const int socket = sockets_[static_cast<int>(side)]; socket >= 0) shutdown(socket, SHUT_RDWR);
}

Transport::Transport(const Server& server, Side side, bool encrypted, Watchdog& watchdog)
    : watchdog_(watchdog), side_(side), host_(server.host) {
  if (encrypted) set_up_tls(server);
}

void Transport::set_up_tls(const Server& server) {
  DcmTLSTransportLayer& tls = tls_.emplace(side_ == Side::calling ? NET_REQUESTOR : NET_ACCEPTOR, nullptr, OFTrue);
  constexpr DcmTLSSecurityProfile profile = TSP_Profile_BCP_195_RFC_8996;
  if (tls.setTLSProfile(profile).bad() || tls.activateCipherSuites().bad()) throw Error("TLS cannot be set up");
  SSL_CTX* context = tls.getNativeHandle();
  if (server.trusted.empty()) {
    for (const char* file : system_authorities) {
      if (std::filesystem::exists(file)) SSL_CTX_load_verify_file(context, file);
    }
  } else {
    require_loaded(tls.addTrustedCertificateFile(server.trusted.c_str(), DCF_Filetype_PEM), server.trusted,
                   "a certificate");
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  }
  if (!server.certificate.empty()) {
    // Or OpenSSL would ask for one on the terminal.
    tls.setPrivateKeyPasswd("");
    require_loaded(tls.setPrivateKeyFile(server.key.c_str(), DCF_Filetype_PEM), server.key, "a key without a password");
    require_loaded(tls.setCertificateFile(server.certificate.c_str(), DCF_Filetype_PEM, profile), server.certificate,
                   "a certificate");
  }
  tls.setCertificateVerification(DCV_requireCertificate);
  const auto check_chain = [](X509_STORE_CTX* chain, void* self) {
    return static_cast<Transport*>(self)->verify(chain) ? 1 : 0;
  };
  SSL_CTX_set_cert_verify_callback(context, check_chain, this);
}

bool Transport::verify(X509_STORE_CTX* chain) {
  saw_certificate_ = true;
  if (X509_verify_cert(chain) == 1) {
    // A certificate that is itself the trusted one needs no name; one that an authority vouches for must be this
    // host's.
    X509* own = X509_STORE_CTX_get0_cert(chain);
    if (X509_STORE_CTX_get_num_untrusted(chain) == 0 || X509_check_host(own, host_.c_str(), 0, 0, nullptr) == 1 ||
        X509_check_ip_asc(own, host_.c_str(), 0) == 1)
      return true;
    X509_STORE_CTX_set_error(chain, X509_V_ERR_HOSTNAME_MISMATCH);
  }
  certificate_fault_ = X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain));
  return false;
}

DcmTransportConnection* Transport::createConnection(DcmNativeSocketType socket, OFBool /*secure*/) {
  connected_ = true;
  watchdog_.watch(side_, socket);
  DcmTransportConnection* connection = tls_ ? tls_->createConnection(socket, OFTrue) : new DcmTCPConnection(socket);
  const timeval no_limit{};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket, SOL_SOCKET, option, &no_limit, sizeof no_limit);
  // Each image is answered by a few bytes, which would otherwise wait 40 ms to be sent.
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return connection;
}

}  // namespace tessera::pacs
