#pragma once

// The kernels that measure a sweep's focus and texture.

#include "core/compute/atomics.hpp"
#include "core/methods/soundspeed/math.hpp"
#include "cuda/runtime/launch.cuh"

namespace tessera::gpu {

using namespace soundspeed;

/// A warp for each tile at each speed.
__global__ void focus_kernel(const __grid_constant__ Beamformer former, Tiling tiling, Focus* all) {
  const auto index = static_cast<int>(thread_index() / warp_size);
  if (index >= tiling.count.count() * former.size.z) return;
  const Box tile = tiling.tile(index / former.size.z);
  Focus own;
#pragma unroll 4
  for (int i = lane(); i < tile.size.x * tile.size.y; i += warp_size) {
    const Voxel at{tile.corner.x + i % tile.size.x, tile.corner.y + i / tile.size.x, index % former.size.z};
    const std::int64_t offset = former.size.offset(at);
    const Spot spot{__ldg(former.intensity + offset), __ldg(former.coherence + offset), at.x, at.y};
    if (tiling.counts(former.fan.at(at.x, at.y))) own.add(spot);
  }
  Spot& spot = own.brightest;
  for (int gap = warp_size / 2; gap > 0; gap /= 2) {
    const auto further = [gap](auto value) { return __shfl_down_sync(whole_warp, value, gap); };
    const Spot other{further(spot.intensity), further(spot.coherence), further(spot.line), further(spot.row)};
    if (other.outshines(spot)) spot = other;
  }
  own = {warp_sum(own.intensity),         warp_sum(own.coherence), warp_sum(own.weighted_coherence),
         warp_sum(own.squared_coherence), warp_sum(own.pixels),    spot};
  if (lane() == 0) all[index] = own;
}

/// A warp for each window of each frame, with its two histograms in shared memory. It also searches a share of the
/// frame for the brightest pixel.
__global__ void texture_kernel(const std::uint8_t* __restrict__ frames, Extent size, Windows windows,
                               Texture* textures) {
  __shared__ int histograms[block_size / warp_size][2][pair_bins + 1];
  const int count = static_cast<int>(windows.count.count());
  const int index = static_cast<int>(thread_index() / warp_size);
  const int window = index % count;
  if (index / count >= size.z) return;
  int* sums = histograms[threadIdx.x / warp_size][0];
  int* differences = histograms[threadIdx.x / warp_size][1];
  for (int bin = lane(); bin < pair_bins; bin += warp_size) {
    sums[bin] = 0;
    differences[bin] = 0;
  }
  __syncwarp();
  const std::uint8_t* frame = frames + index / count * size.stride(2);
  const Box firsts = windows.firsts(window);
  for (int i = lane(); i < firsts.size.x * firsts.size.y; i += warp_size) {
    const std::uint8_t* pixel =
        frame + size.offset({firsts.corner.x + i % firsts.size.x, firsts.corner.y + i / firsts.size.x, 0});
    const int first = pixel[0];
    const int second = pixel[size.offset(windows.step)];
    atomicAdd(sums + first + second, 1);
    atomicAdd(differences + 255 + first - second, 1);
  }
  U32 brightest = 0;
#pragma unroll 8
  for (std::int64_t i = window * warp_size + lane(); i < size.stride(2); i += count * warp_size)
    brightest = max(brightest, U32{frame[i]});
  __syncwarp();
  int4 own{0, 0, 0, 0};
  for (int bin = lane(); bin < pair_bins; bin += warp_size) {
    own = {own.x + sums[bin] * sums[bin], own.y + differences[bin] * differences[bin],
           own.z + (bin - 255) * (bin - 255) * differences[bin], own.w + bin * sums[bin]};
  }
  own = {warp_sum(own.x), warp_sum(own.y), warp_sum(own.z), warp_sum(own.w)};
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    brightest = max(brightest, __shfl_down_sync(whole_warp, brightest, distance));
  if (lane() != 0) return;
  Texture& texture = textures[index / count * windows.groups + windows.group_of(window)];
  atomic_add(texture.energy, std::int64_t{own.x} * own.y);
  atomic_add(texture.contrast, own.z);
  atomic_add(texture.mean, own.w);
  atomic_max(texture.brightest, brightest);
}

}  // namespace tessera::gpu
