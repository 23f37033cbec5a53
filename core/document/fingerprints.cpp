#include "core/document/fingerprints.hpp"

#include <atomic>
#include <cstring>
#include <set>

#include "core/base/hash.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/runs.hpp"

namespace tessera {
namespace {

std::uint64_t parallel_hash(std::span<const std::byte> bytes) {
  std::atomic<std::uint64_t> sum = bytes.size();
  parallel_for(std::ssize(bytes), 1 << 20, [&](std::int64_t begin, std::int64_t end) {
    sum += scramble(murmur_hash(bytes.subspan(begin, end - begin)) + begin);
  });
  return sum;
}

}  // namespace

std::uint64_t murmur_hash(std::span<const std::byte> bytes) {
  constexpr std::uint64_t factor = 0xC6A4A7935BD1E995ULL;
  const auto folded = [](std::uint64_t value) { return value ^ (value >> 47); };
  std::uint64_t hash = 0xC70F6907ULL ^ (bytes.size() * factor);
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    hash = (hash ^ (folded(word * factor) * factor)) * factor;
  }
  if (std::uint64_t rest = 0; !bytes.empty()) {
    std::memcpy(&rest, bytes.data(), bytes.size());
    hash = (hash ^ rest) * factor;
  }
  return folded(folded(hash) * factor);
}

std::uint64_t fingerprint_of(const Data& data) {
  const Buffer& samples = *grid_of(data).buffer();
  const std::uint64_t own = parallel_hash({samples.data(), samples.size()});
  const auto* regions = std::get_if<Regions>(&data);
  return regions ? own + parallel_hash(std::as_bytes(std::span(regions->cut->region_of))) : own;
}

std::uint64_t fingerprint_of_labels(const Labels& labels) {
  const Runs runs = runs_of(labels.image);
  std::set<Label> present;
  for (const LabelRun& run : runs) present.insert(run.label);
  std::vector<std::string> names;
  for (const Label label : present) names.push_back(labels.style(label).name);
  return (parallel_hash(std::as_bytes(std::span(runs))) + fingerprint_of_words(names)) | 1;
}

std::uint64_t fingerprint_of_words(const std::vector<std::string>& words) {
  std::uint64_t sum = 0;
  for (const std::string& word : words) {
    for (const unsigned char letter : word) sum = scramble(sum + letter);
    sum = scramble(sum + word.size());
  }
  return sum;
}

}  // namespace tessera
