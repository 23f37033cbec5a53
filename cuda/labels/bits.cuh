#pragma once

#include "cuda/runtime/atomics.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/memory.hpp"

namespace tessera::gpu {

/// How a set of at most 2^32 voxels is stored on the card: a bit each, with rows starting on a word.
struct BitGrid {
  Extent size;
  U32 row_words;

  explicit BitGrid(Extent extent = {}) : size(extent), row_words(ceil_div(extent.x, 32)) {}

  TESSERA_HD std::int64_t words() const { return size.rows() * row_words; }
  TESSERA_HD U32 word_of(Voxel at) const { return (at.y + at.z * static_cast<U32>(size.y)) * row_words + at.x / 32; }
  TESSERA_HD Voxel first_voxel(U32 word) const {
    const U32 row = word / row_words;
    return {static_cast<int>(word % row_words * 32), static_cast<int>(row % size.y), static_cast<int>(row / size.y)};
  }
  TESSERA_HD bool test(const U32* bits, Voxel at) const { return (bits[word_of(at)] >> at.x % 32 & 1) != 0; }
};

/// Extent::voxel without its 64-bit divisions, which are slow on a GPU.
__device__ __forceinline__ Voxel voxel_at(Extent size, U32 offset) {
  const U32 row = offset / size.x;
  return {static_cast<int>(offset % size.x), static_cast<int>(row % size.y), static_cast<int>(row / size.y)};
}

constexpr int words_per_warp = 8;

/// Sets the bits of the voxels for whose offset the device function `wanted` is true.
template <class Predicate>
void pack_bits(BitGrid grid, U32* bits, const Predicate& wanted) {
  const U32 groups = ceil_div<U32>(grid.row_words, words_per_warp);
  for_each_index(grid.size.rows() * groups * warp_size, [=] __device__(std::int64_t thread) {
    const auto warp = static_cast<U32>(thread / warp_size);
    const U32 row = warp / groups, first = warp % groups * words_per_warp;
    bool set[words_per_warp];
    TESSERA_UNROLL
    for (int i = 0; i < words_per_warp; ++i) {
      const int x = static_cast<int>(first + i) * 32 + lane();
      set[i] = x < grid.size.x && wanted(std::int64_t{row} * grid.size.x + x);
    }
    U32 own = 0;
    TESSERA_UNROLL
    for (int i = 0; i < words_per_warp; ++i) {
      const U32 word = __ballot_sync(whole_warp, set[i]);
      own = lane() == i ? word : own;
    }
    if (lane() < words_per_warp && first + lane() < grid.row_words) bits[row * grid.row_words + first + lane()] = own;
  });
}

/// The bits at which the runs of ones in a word begin.
__device__ __forceinline__ U32 run_starts(U32 word) { return word & ~(word << 1); }
/// Where the run that holds a set bit begins.
__device__ __forceinline__ int run_start(U32 word, int bit) {
  return 32 - __clz(static_cast<int>(~word & ((1U << bit) - 1)));
}
__device__ __forceinline__ int lowest_bit(U32 word) { return __ffs(static_cast<int>(word)) - 1; }

/// Joins the face-connected parts of a set. The members of `sets` are voxel offsets, of which only the first voxel of
/// each run within a word is used; so a part's root is its first voxel.
void join_components(BitGrid grid, const U32* bits, SharedSets sets);

/// One step over face neighbours. The image's border erodes nothing.
void dilate_bits(BitGrid grid, const U32* from, U32* to);
void erode_bits(BitGrid grid, const U32* from, U32* to);

}  // namespace tessera::gpu
