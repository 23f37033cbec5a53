#include "core/labels/bit_volume.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/labels/bit_volume.cpp"
#include <hwy/foreach_target.h>

#include "core/cpu/floats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::HWY_NAMESPACE {

void pack_in_range(const float* values, int word_count, float low, float high, BitVolume::Word* words) {
  for (int i = 0; i < word_count; ++i) {
    words[i] = 0;
    for (int bit = 0; bit < 64; bit += lane_count, values += lane_count) {
      const Floats value = load(values);
      words[i] |= hn::BitsFromMask(FloatTag(), hn::And(low <= value, value <= high)) << bit;
    }
  }
}

}  // namespace tessera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera {
namespace {

using Word = BitVolume::Word;

HWY_EXPORT(pack_in_range);

/// The set whose words are `word_of(row, word index)`.
template <class Function>
BitVolume from_words(Extent size, Function word_of) {
  BitVolume result(size);
  const int words = result.row_words();
  parallel_each(size.rows(), rows_per_piece(words), [&](std::int64_t row) {
    for (int i = 0; i < words; ++i) result.row(row)[i] = word_of(row, i);
    result.row(row)[words - 1] &= ~Word{0} >> (64 * words - size.x);
  });
  return result;
}

}  // namespace

void BitVolume::set_run(int begin, int end, std::int64_t row_index) {
  for (int x = begin; x < end; x = (x / 64 + 1) * 64) {
    row(row_index)[x / 64] |= ~Word{0} >> (64 - std::min(end - x, 64)) << x % 64;
  }
}

RangeTest::RangeTest(const Image& image, Interval range)
    : view_(image.view()),
      width_(image.size().x),
      range_(range),
      values_(std::size_t{64} * ceil_div(width_, 64), no_value) {}

void RangeTest::fill_row(BitVolume& set, std::int64_t row) {
  view_.read(row * width_, width_, values_.data());
  HWY_DYNAMIC_DISPATCH(pack_in_range)
  (values_.data(), set.row_words(), static_cast<float>(range_.low), static_cast<float>(range_.high), set.row(row));
}

BitVolume voxels_in_range(const Image& image, Interval range) {
  const Extent size = image.size();
  const RangeTest test(image, range);
  BitVolume result(size);
  parallel_for(size.rows(), rows_per_piece(size.x), [&](std::int64_t begin, std::int64_t end) {
    RangeTest own = test;
    for (std::int64_t row = begin; row < end; ++row) own.fill_row(result, row);
  });
  return result;
}

BitVolume inverted(const BitVolume& set) {
  return from_words(set.size(), [&](std::int64_t row, int i) { return ~set.row(row)[i]; });
}

BitVolume without(const BitVolume& set, const BitVolume& removed) {
  return from_words(set.size(), [&](std::int64_t row, int i) { return set.row(row)[i] & ~removed.row(row)[i]; });
}

BitVolume eroded(const BitVolume& set) { return inverted(dilated(inverted(set))); }

BitVolume dilated(const BitVolume& set) {
  const Extent size = set.size();
  return from_words(size, [&](std::int64_t row, int i) {
    const Voxel at = size.row_start(row);
    const Word* own = set.row(row);
    Word word = own[i] | own[i] << 1 | own[i] >> 1;
    if (i > 0) word |= own[i - 1] >> 63;
    if (i + 1 < set.row_words()) word |= own[i + 1] << 63;
    if (at.y > 0) word |= set.row(row - 1)[i];
    if (at.y + 1 < size.y) word |= set.row(row + 1)[i];
    if (at.z > 0) word |= set.row(row - size.y)[i];
    if (at.z + 1 < size.z) word |= set.row(row + size.y)[i];
    return word;
  });
}

}  // namespace tessera
#endif
