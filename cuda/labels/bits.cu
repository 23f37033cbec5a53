#include "cuda/labels/bits.cuh"

namespace tessera::gpu {
namespace {

/// Eroding a set is dilating its complement, so `flip` is all ones for erosion.
void spread_bits(BitGrid grid, U32 flip, const U32* from, U32* to) {
  for_each_index(grid.words(), [=] __device__(std::int64_t word) {
    const Voxel at = grid.first_voxel(word);
    const U32 inside = ~0U >> max(0, at.x + 32 - grid.size.x);
    const U32 own = (from[word] ^ flip) & inside;
    U32 spread = own | own << 1 | own >> 1;
    if (at.x > 0) spread |= (from[word - 1] ^ flip) >> 31;
    if (at.x + 32 < grid.size.x) spread |= (from[word + 1] ^ flip) << 31;
    for (const int face : {0, 1, 4, 5}) {
      if (const Voxel other = across_face(at, face); grid.size.contains(other))
        spread |= from[grid.word_of(other)] ^ flip;
    }
    to[word] = (spread ^ flip) & inside;
  });
}

}  // namespace

void dilate_bits(BitGrid grid, const U32* from, U32* to) { spread_bits(grid, 0, from, to); }
void erode_bits(BitGrid grid, const U32* from, U32* to) { spread_bits(grid, ~0U, from, to); }

void join_components(BitGrid grid, const U32* bits, AtomicUnionFind sets) {
  for_each_index(grid.words(), [=] __device__(std::int64_t word) {
    const Voxel at = grid.first_voxel(word);
    const U32 first = grid.size.offset(at);
    for (U32 starts = run_starts(bits[word]); starts != 0; starts &= starts - 1) {
      const int bit = lowest_bit(starts);
      const bool continues = bit == 0 && at.x > 0 && bits[word - 1] >> 31 != 0;
      sets.parents[first + bit] = continues ? first - 32 + run_start(bits[word - 1], 31) : first + bit;
    }
  });
  for_each_index(grid.words(), [=] __device__(std::int64_t word) {
    const U32 own = bits[word];
    if (own == 0) return;
    const Voxel at = grid.first_voxel(word);
    for (const int face : {1, 0}) {
      const Voxel beside = across_face(at, face);
      if (!grid.size.contains(beside)) continue;
      const U32* other = bits + grid.word_of(beside);
      U32 starts = run_starts(own & *other);
      // Runs that already touch in the word before are joined there.
      if (at.x > 0 && (bits[word - 1] & other[-1]) >> 31 != 0) starts &= ~1U;
      for (; starts != 0; starts &= starts - 1) {
        sets.join(grid.size.offset(at) + run_start(own, lowest_bit(starts)),
                  grid.size.offset(beside) + run_start(*other, lowest_bit(starts)));
      }
    }
  });
}

}  // namespace tessera::gpu
