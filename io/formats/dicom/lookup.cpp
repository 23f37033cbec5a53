#include "io/formats/dicom/lookup.hpp"

#include <span>
#include <utility>

namespace tessera::io {
namespace {

using Words = std::vector<std::uint16_t>;
constexpr const char* damaged = "its colour or look-up table is damaged";

Words words_of(DcmElement* element) {
  Words words(element ? element->getLength() / 2 : 0);
  if (!words.empty() && element->getPartialValue(words.data(), 0, 2 * words.size()).bad()) throw Error(damaged);
  return words;
}

/// The segmented form: runs of values, straight lines, and repeats of earlier segments.
void expand(const Words& all, std::size_t at, std::size_t segments, bool repeating, Words& entries) {
  for (; segments > 0 && at + 2 < all.size() && entries.size() < 65536; --segments) {
    const std::size_t kind = all[at];
    const std::size_t count = all[at + 1];
    const std::size_t operands = kind == 0 ? count : kind;
    if (kind > 2 || at + 2 + operands > all.size() || (kind == 1 && entries.empty()) || (kind == 2 && repeating))
      throw Error(damaged);
    const auto given = std::span(all).subspan(at + 2, operands);
    if (kind == 0) entries.insert(entries.end(), given.begin(), given.end());
    const double from = entries.empty() ? 0 : entries.back();
    for (std::size_t i = 1; kind == 1 && i <= count; ++i)
      entries.push_back(std::lround(from + (given[0] - from) * static_cast<double>(i) / static_cast<double>(count)));
    if (kind == 2) expand(all, (given[0] + (std::size_t{given[1]} << 16)) / 2, count, true, entries);
    at += 2 + operands;
  }
}

}  // namespace

Lookup::Lookup(Tags tags, const DcmTagKey& descriptor, const DcmTagKey& data, const DcmTagKey& segments, bool is_signed)
    : entries_(words_of(tags.element(data))) {
  const Words header = words_of(tags.element(descriptor));
  if (header.size() < 3) throw Error(damaged);
  const std::size_t count = header[0] == 0 ? 65536 : header[0];
  first_ = is_signed ? static_cast<std::int16_t>(header[1]) : header[1];
  if (entries_.empty()) expand(words_of(tags.element(segments)), 0, SIZE_MAX, false, entries_);
  if (header[2] <= 8 && entries_.size() < count) {
    const Words packed = std::exchange(entries_, {});
    for (const std::uint16_t word : packed)
      entries_.insert(entries_.end(), {static_cast<std::uint16_t>(word & 255), static_cast<std::uint16_t>(word >> 8)});
  }
  if (entries_.size() < count) throw Error(damaged);
  entries_.resize(count);
}

void Lookup::narrow() {
  // Files get the width wrong in both directions, so the entries themselves decide.
  if (std::ranges::max(entries_) < 256) return;
  for (std::uint16_t& entry : entries_) entry >>= 8;
}

}  // namespace tessera::io
