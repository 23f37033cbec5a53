#pragma once

// The kernels that make traces analytic and add them up.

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

// Three ways for a thread to keep the times at which the waves reach its pixel.

/// A few waves of any kind, in registers.
template <int Waves>
struct HeldArrivals {
  static constexpr int unrolled = Waves;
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
  static constexpr int unrolled = 4;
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
  static constexpr int unrolled = 4;
  float* times;
  int waves;

  __device__ StoredArrivals(const Beamformer& former, Voxel at, Point point, float* room)
      : times(room + std::int64_t{blockIdx.x} * block_size * former.waves + threadIdx.x), waves(former.waves) {
    for (int wave = 0; wave < waves; ++wave) times[wave * block_size] = former.arrival(at, wave, point);
  }
  __device__ int count() const { return waves; }
  __device__ float operator[](int wave) const { return times[wave * block_size]; }
};

/// Frames that are formed together share the work of finding each sample.
constexpr int frames_together = 4;

/// Neighbouring threads take the trial speeds of one pixel: they share its aperture and read nearly the same samples.
template <class Arrivals, int Frames>
__global__ void beamform_kernel(const __grid_constant__ Beamformer former, float* room) {
  const Extent threads{former.size.z, former.part.size.x, former.part.size.y};
  if (thread_index() >= threads.count()) return;
  const auto index = static_cast<int>(thread_index());
  const auto pixel = index / threads.x;
  const Voxel at{former.part.corner.x + pixel % threads.y, former.part.corner.y + pixel / threads.y, index % threads.x};
  const TrialSpeed trial = former.trials[at.z];
  const Aperture aperture = former.aperture_of(at);
  const Point point = aperture.moved(trial.stretch);
  const Arrivals arrivals(former, at, point, room);
  const auto last = static_cast<float>(former.pieces - 1);
  const std::int64_t element_step = std::int64_t{former.waves} * former.pieces;
  const float4* __restrict__ records = reinterpret_cast<const float4*>(former.signal) + aperture.first * element_step +
                                       std::int64_t{former.first_wave(at.x)} * former.pieces;
  const std::int64_t frame_step = former.elements * element_step;
  Complex sums[Frames];  // NOLINT(modernize-avoid-c-arrays): std::array is not for the device.
  float power = 0;
  for (int element = aperture.first; element < aperture.end; ++element, records += element_step) {
    const float2 place = __ldg(reinterpret_cast<const float2*>(former.places) + element);
    const float square = fmaf(point.x - place.x, point.x - place.x, (point.z - place.y) * (point.z - place.y));
    const float back = square * rsqrtf(square) * trial.per_distance;
    const float4* record = records;
    Complex channel;
    constexpr int unrolled = Frames == 1 ? Arrivals::unrolled : 2;
#pragma unroll unrolled
    for (int wave = 0; wave < arrivals.count(); ++wave, record += former.pieces) {
      const float time = fminf(fmaxf(arrivals[wave] + back, 0), last);
      // Adding 2^23 leaves the whole part in the low bits, without the slow conversions.
      const float whole = __fadd_rd(time, 8388608.0F);
      const float offset = time - (whole - 8388607.5F);
#pragma unroll
      for (int frame = 0; frame < Frames; ++frame) {
        const float4 piece = __ldg(record + frame * frame_step + (__float_as_int(whole) & 0x7FFFFF));
        Complex& sum = Frames == 1 ? channel : sums[frame];
        sum = Piece{{piece.x, piece.y}, {piece.z, piece.w}}.added_to(sum, offset, former.turn);
      }
    }
    if (Frames > 1) continue;
    sums[0] = {sums[0].real + channel.real, sums[0].imaginary + channel.imaginary};
    power += channel.power();
  }
  if (!former.field) return former.store(at, aperture, sums[0], power);
  const Complex mixer = former.mixer(aperture);
#pragma unroll
  for (int frame = 0; frame < Frames; ++frame)
    former.field[former.size.offset({at.x, at.y, frame})] = product_plus(sums[frame], mixer);
}

/// Forms the planned part a few rows at a time, so that no launch keeps a GPU from its display for long.
inline void form_in_slabs(Beamformer former, int frames) {
  constexpr std::int64_t most_sums = 2'000'000'000;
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
  const std::int64_t in_row = std::int64_t{part.size.x} * former.size.z;
  const auto slabs = ceil_div(in_row * part.size.y * former.elements * waves * frames, most_sums);
  const auto rows = static_cast<int>(ceil_div<std::int64_t>(part.size.y, slabs));
  const DeviceArray<float> room(stored ? blocks_for(in_row * rows) * block_size * waves : 0);
  for (int row = 0; row < part.size.y; row += rows) {
    former.part.corner.y = part.corner.y + row;
    former.part.size.y = std::min(rows, part.size.y - row);
    launch(kernel, blocks_for(in_row * former.part.size.y), block_size, former, room.data());
  }
}

}  // namespace tessera::gpu
