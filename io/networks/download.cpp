#include "io/networks/download.hpp"

#include <curl/curl.h>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "io/file/descriptor.hpp"
#include "io/file/installation.hpp"
#include "io/networks/environment.hpp"

namespace tessera::io {
namespace {

/// The library knows only those of the environment that it was built in, which a package does not have.
std::string certificates() {
  for (const std::string& file :
       {variable("REQUESTS_CA_BUNDLE"), variable("CURL_CA_BUNDLE"), variable("SSL_CERT_FILE"),
        std::string("/etc/ssl/certs/ca-certificates.crt"), std::string("/etc/pki/tls/certs/ca-bundle.crt"),
        std::string("/etc/ssl/ca-bundle.pem")}) {
    if (std::filesystem::is_regular_file(file)) return file;
  }
  return {};
}

struct Transfer {
  Descriptor file;
  std::int64_t held, wanted;
  const std::string& stage;
  Context& context;
  std::exception_ptr failure{};

  /// No exception may pass through the library.
  template <class Work>
  bool succeeds(const Work& work) noexcept try {
    work();
    return true;
  } catch (...) {
    failure = std::current_exception();
    return false;
  }

  void append(std::string_view bytes) {
    if (held + std::ssize(bytes) > wanted) throw Error("the server sends more than the file should hold");
    while (!bytes.empty()) {
      const ssize_t written = pwrite(file.number(), bytes.data(), bytes.size(), held);
      if (written < 0) throw last_system_error();
      held += written;
      bytes.remove_prefix(written);
    }
  }
};

std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* own) {
  Transfer& transfer = *static_cast<Transfer*>(own);
  return transfer.succeeds([&] { transfer.append({bytes, count}); }) ? count : 0;
}

int on_wait(void* own, curl_off_t /*all*/, curl_off_t /*so far*/, curl_off_t /*to send*/, curl_off_t /*sent*/) {
  Transfer& transfer = *static_cast<Transfer*>(own);
  const double fraction = static_cast<double>(transfer.held) / static_cast<double>(transfer.wanted);
  return transfer.succeeds([&] { transfer.context.report(transfer.stage, fraction); }) ? 0 : 1;
}

CURLcode perform(CURL* curl, const std::string& url, Transfer& transfer) {
  constexpr long patience_s = 60;
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, text("tessera/{}", version()).c_str());
  if (const std::string file = certificates(); !file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, file.c_str());
  for (const CURLoption on : {CURLOPT_FOLLOWLOCATION, CURLOPT_FAILONERROR, CURLOPT_NOSIGNAL, CURLOPT_LOW_SPEED_LIMIT})
    curl_easy_setopt(curl, on, 1L);
  for (const CURLoption wait : {CURLOPT_CONNECTTIMEOUT, CURLOPT_LOW_SPEED_TIME})
    curl_easy_setopt(curl, wait, patience_s);
  curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(transfer.held));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_wait);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  return curl_easy_perform(curl);
}

}  // namespace

bool download(const std::string& url, const Path& file, std::int64_t bytes, const std::string& stage,
              Context& context) {
  Transfer transfer{Descriptor(file, O_WRONLY | O_CREAT), 0, bytes, stage, context};
  if (!transfer.file) throw FileError(file, last_system_error().what());
  transfer.held = static_cast<std::int64_t>(std::filesystem::file_size(file));
  if (transfer.held >= bytes) return true;
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  CURLcode outcome = perform(curl.get(), url, transfer);
  // This server cannot start in the middle.
  if (outcome == CURLE_RANGE_ERROR) {
    transfer.held = 0;
    outcome = perform(curl.get(), url, transfer);
  }
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status == 404) return false;
  if (outcome == CURLE_HTTP_RETURNED_ERROR) throw Error(text("the server answered with the status {}", status));
  if (outcome == CURLE_PARTIAL_FILE || (outcome == CURLE_OK && transfer.held < bytes))
    throw Error(text("it ended after {} of {}", bytes_text(transfer.held), bytes_text(bytes)));
  if (outcome != CURLE_OK) throw Error(in_lower_case(curl_easy_strerror(outcome)));
  return true;
}

Path library_folder() { return installation_of(curl_easy_init) / "lib"; }

}  // namespace tessera::io
