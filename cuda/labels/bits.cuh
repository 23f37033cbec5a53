#pragma once

#include "core/compute/union_find.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/memory.hpp"

namespace tessera::gpu {

/// How a set of at most 2^32 voxels is stored on the GPU: a bit each, with rows starting on a word.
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
    const U32 row = warp / groups;
    const U32 first = warp % groups * words_per_warp;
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

template <class Predicate>
__global__ void __launch_bounds__(block_size)
    sift_kernel(BitGrid grid, U32* bits, const __grid_constant__ Predicate stays) {
  __shared__ std::uint16_t members[block_size * 32];
  __shared__ U32 words[block_size], count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  const bool there = thread_index() < grid.words();
  const U32 own = there ? bits[thread_index()] : 0;
  words[threadIdx.x] = own;
  U32 next = atomicAdd(&count, __popc(own));
  for (U32 rest = own; rest != 0; rest &= rest - 1)
    members[next++] = threadIdx.x * 32 + __ffs(static_cast<int>(rest)) - 1;
  __syncthreads();
  for (U32 i = threadIdx.x; i < count; i += block_size) {
    const int word = members[i] / 32;
    const int bit = members[i] % 32;
    Voxel at = grid.first_voxel(blockIdx.x * block_size + word);
    at.x += bit;
    if (!stays(at)) atomicAnd(words + word, ~(1U << bit));
  }
  __syncthreads();
  if (there) bits[thread_index()] = words[threadIdx.x];
}

/// Takes the voxels for which the device function `stays` is false out of a set. Each block first lists its members, so
/// the time goes by their number, however thinly they are spread.
template <class Predicate>
void sift_bits(BitGrid grid, U32* bits, const Predicate& stays) {
  launch(sift_kernel<Predicate>, blocks_for(grid.words()), block_size, grid, bits, stays);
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
void join_components(BitGrid grid, const U32* bits, AtomicUnionFind sets);

/// One step over face neighbours. The image's border erodes nothing.
void dilate_bits(BitGrid grid, const U32* from, U32* to);
void erode_bits(BitGrid grid, const U32* from, U32* to);

}  // namespace tessera::gpu
