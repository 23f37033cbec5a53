#include "core/labels/flood.hpp"

#include <deque>

namespace tessera {
namespace {

/// The runs of set bits in `open` that hold a bit of `entered`. Each round doubles how far the bits have spread.
std::uint64_t runs_holding(std::uint64_t entered, std::uint64_t open) {
  std::uint64_t reached = entered & open;
  std::uint64_t open_upward = open;
  std::uint64_t open_downward = open;
  for (int distance = 1; distance < 64; distance *= 2) {
    reached |= (reached << distance & open_upward) | (reached >> distance & open_downward);
    open_upward &= open_upward << distance;
    open_downward &= open_downward >> distance;
  }
  return reached;
}

void report_runs(std::uint64_t bits, std::int64_t first_voxel, const RunBody& body) {
  while (bits != 0) {
    const int begin = std::countr_zero(bits);
    const int length = std::countr_one(bits >> begin);
    body(first_voxel + begin, length);
    // Adding its lowest bit carries through the run and clears it.
    bits &= bits + (std::uint64_t{1} << begin);
  }
}

/// Voxels that have been reached, in one word of a row.
struct Reached {
  int word, y, z;
  BitVolume::Word bits;
};

}  // namespace

void flood_from(std::span<const Voxel> seeds, const Image& image, Interval range, const RunBody& body) {
  const Extent size = image.size();
  RangeTest test(image, range);
  BitVolume open(size);
  std::vector<std::uint8_t> is_tested(size.rows());
  const auto row_of = [&](int y, int z) { return y + std::int64_t{size.y} * z; };
  std::deque<Reached> waiting;
  const auto enter = [&](int word, int y, int z, BitVolume::Word bits) {
    const std::int64_t row = row_of(y, z);
    if (is_tested[row] == 0) test.fill_row(open, row);
    is_tested[row] = 1;
    BitVolume::Word& left = open.row(row)[word];
    if ((left & bits) == 0) return;
    const BitVolume::Word runs = runs_holding(bits, left);
    left &= ~runs;
    waiting.push_back({word, y, z, runs});
  };

  for (const Voxel seed : seeds) enter(seed.x / 64, seed.y, seed.z, BitVolume::Word{1} << seed.x % 64);
  for (; !waiting.empty(); waiting.pop_front()) {
    const auto [word, y, z, bits] = waiting.front();
    report_runs(bits, row_of(y, z) * size.x + std::int64_t{64} * word, body);
    if (word > 0) enter(word - 1, y, z, bits << 63);
    if (word + 1 < open.row_words()) enter(word + 1, y, z, bits >> 63);
    if (y > 0) enter(word, y - 1, z, bits);
    if (y + 1 < size.y) enter(word, y + 1, z, bits);
    if (z > 0) enter(word, y, z - 1, bits);
    if (z + 1 < size.z) enter(word, y, z + 1, bits);
  }
}

}  // namespace tessera
