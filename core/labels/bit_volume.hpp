#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/image/image.hpp"

namespace tessera {

/// A set of voxels, one bit each. Rows start on a word, and the spare bits at their ends stay clear.
class BitVolume {
 public:
  using Word = std::uint64_t;

  BitVolume() = default;
  /// Empty.
  explicit BitVolume(Extent size) : size_(size), row_words_(ceil_div(size.x, 64)), words_(size.rows() * row_words_) {}

  Extent size() const { return size_; }
  int row_words() const { return row_words_; }
  Word* row(std::int64_t index) { return words_.data() + index * row_words_; }
  const Word* row(std::int64_t index) const { return words_.data() + index * row_words_; }

  bool test(int x, std::int64_t row_index) const { return (row(row_index)[x / 64] >> x % 64 & 1) != 0; }
  void set(int x, std::int64_t row_index) { row(row_index)[x / 64] |= Word{1} << x % 64; }
  /// Sets voxels `begin` to `end - 1` of a row.
  void set_run(int begin, int end, std::int64_t row_index);

  /// Calls `body(begin, end)` for each run of set voxels in a row, from left to right.
  template <class Body>
  void for_each_run(std::int64_t row_index, Body body) const {
    const Word* words = row(row_index);
    int begin = -1;
    for (int i = 0; i < row_words_; ++i) {
      for (Word edges = words[i] ^ (words[i] << 1 | (begin >= 0 ? 1 : 0)); edges != 0; edges &= edges - 1) {
        const int x = 64 * i + std::countr_zero(edges);
        if (begin >= 0) body(begin, x);
        begin = begin >= 0 ? -1 : x;
      }
    }
    if (begin >= 0) body(begin, size_.x);
  }

  bool operator==(const BitVolume&) const = default;

 private:
  Extent size_;
  int row_words_ = 0;
  std::vector<Word> words_;
};

/// Makes `voxels_in_range` a row at a time, on one thread. The image must outlive it.
class RangeTest {
 public:
  RangeTest(const Image& image, Interval range);

  void fill_row(BitVolume& set, std::int64_t row);

 private:
  SampleView view_;
  int width_;
  Interval range_;
  std::vector<float> values_;
};

/// The voxels whose first channel lies in `range`, compared as 32-bit floats.
BitVolume voxels_in_range(const Image& image, Interval range);

BitVolume inverted(const BitVolume& set);
/// The voxels of `set` that are not in `removed`.
BitVolume without(const BitVolume& set, const BitVolume& removed);

/// One step over face neighbours. The image's border erodes nothing.
BitVolume eroded(const BitVolume& set);
BitVolume dilated(const BitVolume& set);

}  // namespace tessera
