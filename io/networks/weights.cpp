#include "io/networks/weights.hpp"

#include <openssl/sha.h>
#include <sys/mman.h>

#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/text.hpp"
#include "io/file/descriptor.hpp"

namespace tessera::io {
namespace {

std::shared_ptr<const char> mapped(const Path& file, std::size_t size) {
  const Descriptor opened(file, O_RDONLY);
  void* start = opened ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, opened.number(), 0) : MAP_FAILED;
  if (start == MAP_FAILED) throw last_system_error();
  return {static_cast<const char*>(start), [start, size](const char*) { munmap(start, size); }};
}

std::string sha256_of(const Path& file, std::size_t size) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(mapped(file, size).get()), size, digest.data());
  std::string digits;
  for (const unsigned char byte : digest) digits += text("{:02x}", byte);
  return digits;
}

}  // namespace

void require_published(const Path& file, const network::Pretrained& weights) {
  static std::mutex mutex;
  static std::set<std::tuple<Path, std::filesystem::file_time_type, std::string>> passed;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file));
  if (size != weights.bytes)
    throw Error(text("it has {} bytes and {} has {}, so it is {}another model", count_text(size), weights.name,
                     count_text(weights.bytes), size < weights.bytes ? "cut short or " : ""));
  const std::tuple state(file, std::filesystem::last_write_time(file), std::string(weights.sha256));
  const std::scoped_lock lock(mutex);
  if (passed.contains(state)) return;
  if (sha256_of(file, size) != weights.sha256)
    throw Error(text("its checksum is not that of {}, so it is damaged or another model", weights.name));
  passed.insert(state);
}

network::Tensors read_weights(const Path& file) {
  const std::shared_ptr<const char> bytes = mapped(file, std::filesystem::file_size(file));
  std::uint64_t header_size = 0;
  std::memcpy(&header_size, bytes.get(), sizeof header_size);
  const char* header = bytes.get() + sizeof header_size;
  const char* values = header + header_size;
  const nlohmann::json entries = nlohmann::json::parse(header, values);
  network::Tensors tensors;
  for (const auto& [name, entry] : entries.items()) {
    if (entry.value("dtype", "") != "F32") continue;
    const auto shape = entry.at("shape").get<network::Shape>();
    const auto* first = reinterpret_cast<const float*>(values + entry.at("data_offsets").at(0).get<std::size_t>());
    tensors[name] = {.shape = shape, .floats = std::span(first, network::element_count(shape)), .owner = bytes};
  }
  return tensors;
}

}  // namespace tessera::io
