#pragma once

// The kernels that make traces analytic and add them up.

#include <climits>

#include "core/methods/soundspeed/math.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {

using namespace soundspeed;

/// A block takes a stretch of one line; its last thread only supplies the sample after it.
__global__ void analytic_kernel(Resampler resampler, Complex half_turn, Beamformer former, Piece* signal) {
  __shared__ float2 values[block_size];
  const int stretches = ceil_div(former.pieces, block_size - 1);
  const int line = static_cast<int>(blockIdx.x) / stretches;
  const int piece = static_cast<int>(blockIdx.x) % stretches * (block_size - 1) + static_cast<int>(threadIdx.x);
  const Complex before = piece >= 1 && piece < former.pieces ? resampler(line, piece - 1) : Complex();
  values[threadIdx.x] = {before.real, before.imaginary};
  __syncthreads();
  if (threadIdx.x == block_size - 1 || piece >= former.pieces) return;
  const float2 after = values[threadIdx.x + 1];
  const int traces = former.elements * former.waves;
  const int in_frame = line % traces;
  const std::int64_t place =
      std::int64_t{line - in_frame + in_frame % former.elements * former.waves + in_frame / former.elements} *
          former.pieces +
      piece;
  signal[place] =
      piece == 0 || piece == former.pieces - 1 ? Piece() : Piece::between(before, {after.x, after.y}, half_turn);
}

// Three ways for a thread to keep the times at which the waves reach its pixel. Each says how many waves and elements
// are best fetched together.

/// A few waves of any kind, in registers.
template <int Waves>
struct HeldArrivals {
  static constexpr int together = Waves, elements_together = Waves == 1 ? 4 : 2;
  float times[Waves];  // NOLINT(modernize-avoid-c-arrays): std::array is not for the device.

  __device__ HeldArrivals(const Beamformer& former, Voxel at, Point point, float* /*room*/) {
#pragma unroll
    for (int wave = 0; wave < Waves; ++wave) times[wave] = former.arrival(at, wave, point);
  }
  __device__ static int count() { return Waves; }
  __device__ float operator[](int wave) const { return times[wave]; }
};

/// Any number of plane waves, whose times cost less to work out again than to store.
struct PlaneArrivals {
  static constexpr int together = 4, elements_together = 1;
  const Arrival* __restrict__ arrivals;
  Point point;
  int waves;

  __device__ PlaneArrivals(const Beamformer& former, Voxel at, Point its_point, float* /*room*/)
      : arrivals(former.arrivals + at.z * former.waves), point(its_point), waves(former.waves) {}
  __device__ int count() const { return waves; }
  __device__ float operator[](int wave) const { return arrivals[wave].at(point); }
};

/// Any number of other waves, in the block's share of `room`.
struct StoredArrivals {
  static constexpr int together = 4, elements_together = 1;
  float* times;
  int waves;

  __device__ StoredArrivals(const Beamformer& former, Voxel at, Point point, float* room)
      : times(room + std::int64_t{blockIdx.x} * block_size * former.waves + threadIdx.x), waves(former.waves) {
    for (int wave = 0; wave < waves; ++wave) times[wave * block_size] = former.arrival(at, wave, point);
  }
  __device__ int count() const { return waves; }
  __device__ float operator[](int wave) const { return times[wave * block_size]; }
};

/// Frames that one thread forms share the work of finding each sample.
constexpr int frames_together = 4;

/// How threads are dealt out over a part. Neighbours read nearly the same samples: they take the trial speeds of one
/// pixel, or with one speed a tile of pixels. Deep rows have the widest apertures, and so go first.
struct Dealing {
  Extent tile;   ///< Of pixels, with the speeds as z.
  Extent tiles;  ///< With the groups of frames as z.
  int frames;

  Dealing(const Beamformer& former, int its_frames)
      : tile(former.size.z > 1 ? Extent{1, 1, former.size.z} : Extent{16, 16, 1}),
        tiles{ceil_div(former.part.size.x, tile.x), ceil_div(former.part.size.y, tile.y),
              ceil_div(its_frames, frames_together)},
        frames(its_frames) {}

  __host__ __device__ std::int64_t threads() const { return tile.count() * tiles.count(); }
  /// A pixel's line and row within the part, which may lie beyond it, and its speed.
  __device__ Voxel place_of(int thread, int& first_frame) const {
    const int in_tile = tile.x * tile.y * tile.z;
    const int inside = thread % in_tile;
    const int number = thread / in_tile / tiles.z;
    first_frame = thread / in_tile % tiles.z * frames_together;
    return {number % tiles.x * tile.x + inside % tile.x,
            (tiles.y - 1 - number / tiles.x) * tile.y + inside / tile.x % tile.y, inside % tile.z};
  }
};

/// Adds one element's samples of `Waves` waves from `first` on to the sums of some frames. All are fetched before any
/// is used. `back` is the time of the way back less half a piece, as a share of the record.
template <int Waves, int Frames, class Arrivals>
__device__ __forceinline__ void add_waves(const Beamformer& former, const Arrivals& arrivals, int first, float back,
                                          float per_piece, const float4* __restrict__ records, Complex* sums) {
  // Adding 2^23 leaves the nearest whole number in a float's low bits, without the slow conversions.
  constexpr float rounder = 8388608;
  constexpr U32 rounder_bits = 0x4B000000;
  const auto last = static_cast<float>(former.pieces - 1);
  const std::int64_t frame_step = std::int64_t{former.elements} * former.waves * former.pieces;

  float offsets[Waves];          // NOLINT(modernize-avoid-c-arrays): std::array is not for the device.
  float4 pieces[Waves][Frames];  // NOLINT(modernize-avoid-c-arrays)
#pragma unroll
  for (int wave = 0; wave < Waves; ++wave) {
    const float share = __saturatef(fmaf(arrivals[first + wave], per_piece, back));
    const float nearest = fmaf(share, last, rounder);
    offsets[wave] = fmaf(share, last, rounder - nearest);
    const U32 place = __float_as_uint(nearest) + (static_cast<U32>((first + wave) * former.pieces) - rounder_bits);
#pragma unroll
    for (int frame = 0; frame < Frames; ++frame) pieces[wave][frame] = __ldg(records + frame * frame_step + place);
  }
#pragma unroll
  for (int wave = 0; wave < Waves; ++wave) {
#pragma unroll
    for (int frame = 0; frame < Frames; ++frame) {
      const float4 piece = pieces[wave][frame];
      sums[frame] = Piece{{piece.x, piece.y}, {piece.z, piece.w}}.added_to(sums[frame], offsets[wave], former.turn);
    }
  }
}

/// The lowest element that any pixel of a warp takes. By starting there, all its threads read one trace at a time.
__device__ __forceinline__ int first_in_warp(const Aperture& aperture) {
  int first = aperture.first < aperture.end ? aperture.first : INT_MAX;
  for (int gap = warp_size / 2; gap > 0; gap /= 2) first = min(first, __shfl_xor_sync(whole_warp, first, gap));
  return first;
}

template <class Arrivals, int Frames>
__global__ void __launch_bounds__(block_size, Frames == 1 ? 4 : 3)
    beamform_kernel(const __grid_constant__ Beamformer former, Dealing dealing, float* room) {
  int first_frame = 0;
  const Voxel in_part = dealing.place_of(static_cast<int>(thread_index()), first_frame);
  const bool has_pixel = former.part.size.contains({in_part.x, in_part.y, 0});
  const Voxel at{former.part.corner.x + in_part.x, former.part.corner.y + in_part.y, in_part.z};
  const Aperture aperture = has_pixel ? former.aperture_of(at) : Aperture();
  const int first = min(first_in_warp(aperture), aperture.end);
  if (!has_pixel) return;
  // The last group overlaps the one before it, so that all its frames exist.
  first_frame = min(first_frame, dealing.frames - Frames);
  const TrialSpeed trial = former.trials[at.z];
  const Point point = aperture.moved(trial.stretch);
  const Arrivals arrivals(former, at, point, room);
  const float per_piece = 1 / static_cast<float>(former.pieces - 1);
  const std::int64_t element_step = std::int64_t{former.waves} * former.pieces;
  const float4* __restrict__ records = reinterpret_cast<const float4*>(former.signal) +
                                       (std::int64_t{first_frame} * former.elements + first) * element_step +
                                       std::int64_t{former.first_wave(at.x)} * former.pieces;
  Complex sums[Frames];  // NOLINT(modernize-avoid-c-arrays): std::array is not for the device.
  float power = 0;
  constexpr int unrolled = Frames > 1 ? 1 : Arrivals::elements_together;
#pragma unroll unrolled
  for (int element = first; element < aperture.end; ++element, records += element_step) {
    const float2 place = __ldg(reinterpret_cast<const float2*>(former.places) + element);
    // Before the aperture the time is put before the record, where the signal is zero.
    const float back = fmaf(rough_distance(point, {place.x, place.y}), trial.per_distance * per_piece,
                            element < aperture.first ? -1e9F : -per_piece / 2);
    constexpr int together = Frames == 1 ? Arrivals::together : Arrivals::together < 2 ? 1 : 2;
    Complex channel;
    Complex* into = Frames == 1 ? &channel : sums;
    int wave = 0;
#pragma unroll 1
    for (; wave + together <= arrivals.count(); wave += together)
      add_waves<together, Frames>(former, arrivals, wave, back, per_piece, records, into);
#pragma unroll 1
    for (; wave < arrivals.count(); ++wave)
      add_waves<1, Frames>(former, arrivals, wave, back, per_piece, records, into);
    if (Frames > 1) continue;
    sums[0] = {sums[0].real + channel.real, sums[0].imaginary + channel.imaginary};
    power += channel.power();
  }
  if (!former.field) return former.store(at, aperture, sums[0], power);
  const Complex mixer = former.mixer(aperture);
#pragma unroll
  for (int frame = 0; frame < Frames; ++frame)
    former.field[former.size.offset({at.x, at.y, first_frame + frame})] = product_plus(sums[frame], mixer);
}

/// Forms the planned part a few rows at a time, so that no launch keeps a GPU from its display for long. The
/// frames are one, or `frames_together` and more.
inline void form_in_slabs(Beamformer former, int frames) {
  constexpr std::int64_t most_sums = 4'000'000'000;
  const int waves = former.waves_added();
  const bool held = waves == 1 || (frames == 1 && (waves == 3 || waves == 5));
  const bool stored = !held && former.route != Route::plane;
  const auto for_one = waves == 1   ? beamform_kernel<HeldArrivals<1>, 1>
                       : waves == 3 ? beamform_kernel<HeldArrivals<3>, 1>
                       : waves == 5 ? beamform_kernel<HeldArrivals<5>, 1>
                       : stored     ? beamform_kernel<StoredArrivals, 1>
                                    : beamform_kernel<PlaneArrivals, 1>;
  const auto for_several = held     ? beamform_kernel<HeldArrivals<1>, frames_together>
                           : stored ? beamform_kernel<StoredArrivals, frames_together>
                                    : beamform_kernel<PlaneArrivals, frames_together>;
  const auto kernel = frames == 1 ? for_one : for_several;
  const Box part = former.part;
  if (part.size.count() == 0) return;
  const auto slabs = ceil_div(part.size.count() * former.size.z * former.elements * waves * frames, most_sums);
  const auto rows = static_cast<int>(ceil_div<std::int64_t>(part.size.y, slabs));
  former.part.size.y = rows;
  const DeviceArray<float> room(stored ? blocks_for(Dealing(former, frames).threads()) * block_size * waves : 0);
  for (int row = 0; row < part.size.y; row += rows) {
    former.part.corner.y = part.corner.y + row;
    former.part.size.y = std::min(rows, part.size.y - row);
    const Dealing dealing(former, frames);
    launch(kernel, blocks_for(dealing.threads()), block_size, former, dealing, room.data());
  }
}

}  // namespace tessera::gpu
