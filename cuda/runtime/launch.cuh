#pragma once

#include <cuda_runtime.h>
#include <algorithm>

#include "core/compute/extent.hpp"
#include "cuda/runtime/graph.hpp"
#include "cuda/tuning.hpp"

namespace tessera::gpu {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

constexpr int warp_size = 32;
constexpr int block_size = 256;
constexpr unsigned whole_warp = 0xFFFFFFFF;

__device__ __forceinline__ std::int64_t thread_index() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ __forceinline__ std::int64_t thread_count() { return std::int64_t{gridDim.x} * blockDim.x; }
__device__ __forceinline__ int lane() { return static_cast<int>(threadIdx.x % warp_size); }

/// The sum over a warp, in its first lane, always added in the same order.
template <class T>
__device__ __forceinline__ T warp_sum(T value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(whole_warp, value, distance);
  return value;
}

/// Launches on the GPU's stream and checks the launch. No blocks is no work.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), std::int64_t blocks, dim3 threads, const Arguments&... arguments) {
  if (blocks == 0) return;
  kernel<<<static_cast<unsigned>(blocks), threads, 0, launch_stream()>>>(arguments...);
  check(cudaGetLastError());
}

/// Enough blocks for this many threads.
inline std::int64_t blocks_for(std::int64_t threads) { return ceil_div<std::int64_t>(threads, block_size); }

/// As many blocks of a kernel as the GPU runs at once.
template <class Kernel>
int resident_blocks(Kernel kernel, int threads = block_size) {
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0));
  return each * current_device().multiprocessors;
}

template <class Body>
__global__ void each_index_kernel(std::int64_t count, const __grid_constant__ Body body) {
  if (thread_index() < count) body(thread_index());
}

/// Calls the device function `body(index)` for each index below `count`.
template <class Body>
void for_each_index(std::int64_t count, const Body& body) {
  launch(each_index_kernel<Body>, blocks_for(count), block_size, count, body);
}

constexpr int tile_rows = block_size / warp_size;

template <class Body>
__global__ void each_voxel_kernel(Extent size, Extent tiles, int each, const __grid_constant__ Body body) {
  const int tile = static_cast<int>(blockIdx.x);
  const int tile_row = tile / tiles.x;
  Voxel at{tile % tiles.x * warp_size + static_cast<int>(threadIdx.x),
           tile_row % tiles.y * tile_rows * each + static_cast<int>(threadIdx.y), tile_row / tiles.y};
  if (at.x >= size.x) return;
#pragma unroll 1
  for (const int end = min(size.y, at.y + each * tile_rows); at.y < end; at.y += tile_rows) body(at);
}

/// Calls the device function `body(voxel)` for each voxel. A warp holds 32 voxels of one row.
template <class Body>
void for_each_voxel(Extent size, const Body& body) {
  // A grid that hardly fills the GPU needs all the threads that it can get.
  const std::int64_t waves = size.count() / (std::int64_t{2048} * current_device().multiprocessors);
  const int each = static_cast<int>(std::clamp<std::int64_t>(waves / 2, 1, voxels_per_thread));
  const Extent tiles{ceil_div(size.x, warp_size), ceil_div(size.y, tile_rows * each), size.z};
  launch(each_voxel_kernel<Body>, tiles.count(), dim3(warp_size, tile_rows), size, tiles, each, body);
}

}  // namespace tessera::gpu
