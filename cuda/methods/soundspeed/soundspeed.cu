#include "cuda/backends.hpp"
#include "cuda/runtime/atomics.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

using namespace soundspeed;

/// A block takes a stretch of one line; its last thread only supplies the sample after it.
__global__ void analytic_kernel(Resampler resampler, Complex half_turn, Beamformer former, Piece* signal) {
  __shared__ float2 values[block_size];
  const int stretches = ceil_div(former.pieces, block_size - 1), line = static_cast<int>(blockIdx.x) / stretches;
  const int piece = static_cast<int>(blockIdx.x) % stretches * (block_size - 1) + static_cast<int>(threadIdx.x);
  const Complex before = piece >= 1 && piece < former.pieces ? resampler(line, piece - 1) : Complex();
  values[threadIdx.x] = {before.real, before.imaginary};
  __syncthreads();
  if (threadIdx.x == block_size - 1 || piece >= former.pieces) return;
  const float2 after = values[threadIdx.x + 1];
  const std::int64_t place =
      std::int64_t{line % former.elements * former.waves + line / former.elements} * former.pieces + piece;
  signal[place] =
      piece == 0 || piece == former.pieces - 1 ? Piece() : Piece::between(before, {after.x, after.y}, half_turn);
}

/// Neighbouring threads take the trial speeds of one pixel: they share its aperture and read nearly the same samples.
/// With a fixed number of `Waves` their arrival times stay in registers; 0 is any number.
template <int Waves>
__global__ void beamform_kernel(const __grid_constant__ Beamformer former) {
  if (thread_index() >= former.size.count()) return;
  const Voxel turned = Extent{former.size.z, former.size.x, former.size.y}.voxel(thread_index()),
              at{turned.y, turned.z, turned.x};
  constexpr int unrolled = Waves > 0 ? Waves : 4;
  const int waves = Waves > 0 ? Waves : former.waves;
  const Arrival* __restrict__ arrivals = former.arrivals + at.z * waves;
  const auto x = static_cast<float>(at.x), last = static_cast<float>(former.pieces - 1);
  const float depth = former.nominal_depth(at.y) * former.stretches[at.z], per_distance = arrivals->per_distance;
  const float4* __restrict__ line =
      reinterpret_cast<const float4*>(former.signal) + std::int64_t{former.first_element(at)} * waves * former.pieces;
  Complex sum;
  float power = 0, aside = x - static_cast<float>(2 * former.first_element(at));
  for (int left = former.end_element(at) - former.first_element(at); left > 0; --left, aside -= 2) {
    const float square = fmaf(aside, aside, depth * depth), back = square * rsqrtf(square) * per_distance;
    Complex channel;
#pragma unroll unrolled
    for (int wave = 0; wave < waves; ++wave, line += former.pieces) {
      const float time = fminf(fmaxf(arrivals[wave].at(x, depth) + back, 0), last);
      // Adding 2^23 leaves the whole part in the low bits, without the slow conversions.
      const float whole = __fadd_rd(time, 8388608.0F);
      const float4 piece = __ldg(line + (__float_as_int(whole) & 0x7FFFFF));
      channel =
          Piece{{piece.x, piece.y}, {piece.z, piece.w}}.added_to(channel, time - (whole - 8388607.5F), former.turn);
    }
    sum = {sum.real + channel.real, sum.imaginary + channel.imaginary};
    power += channel.power();
  }
  former.store(at, sum, power);
}

/// A warp for each row of the region at each speed.
__global__ void focus_kernel(Beamformer former, Box region, float4* rows) {
  const std::int64_t row = thread_index() / warp_size;
  if (row >= std::int64_t{region.size.y} * former.size.z) return;
  const std::int64_t first =
      former.size.offset({region.corner.x, region.corner.y + static_cast<int>(row % region.size.y),
                          static_cast<int>(row / region.size.y)});
  float4 own{0, 0, 0, 0};
  for (std::int64_t i = first + lane(); i < first + region.size.x; i += warp_size) {
    own = {own.x + former.intensity[i], own.y + former.intensity[i] * former.coherence[i],
           fmaxf(own.z, former.intensity[i]), own.w + former.coherence[i]};
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    own.z = fmaxf(own.z, __shfl_down_sync(whole_warp, own.z, distance));
  own = {warp_sum(own.x), warp_sum(own.y), own.z, warp_sum(own.w)};
  if (lane() == 0) rows[row] = own;
}

/// A warp for each window of each frame, with its two histograms in shared memory. It also searches a share of the
/// frame for the brightest pixel.
__global__ void texture_kernel(const std::uint8_t* __restrict__ frames, Extent size, Windows windows,
                               Texture* textures) {
  __shared__ int histograms[block_size / warp_size][2][pair_bins + 1];
  const int count = static_cast<int>(windows.count.count()), index = static_cast<int>(thread_index() / warp_size),
            window = index % count;
  if (index / count >= size.z) return;
  int *sums = histograms[threadIdx.x / warp_size][0], *differences = histograms[threadIdx.x / warp_size][1];
  for (int bin = lane(); bin < pair_bins; bin += warp_size) sums[bin] = differences[bin] = 0;
  __syncwarp();
  const std::uint8_t* frame = frames + index / count * size.stride(2);
  const Box firsts = windows.firsts(window);
  for (int i = lane(); i < firsts.size.x * firsts.size.y; i += warp_size) {
    const std::uint8_t* pixel =
        frame + size.offset({firsts.corner.x + i % firsts.size.x, firsts.corner.y + i / firsts.size.x, 0});
    const int first = pixel[0], second = pixel[size.offset(windows.step)];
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
  Texture& texture = textures[index / count];
  add(&texture.energy, std::int64_t{own.x} * own.y);
  add(&texture.contrast, own.z);
  add(&texture.mean, own.w);
  raise(&texture.brightest, brightest);
}

void to_grey(const float* intensity, std::int64_t count, float reference, std::uint8_t* levels) {
  for_each_index(count, [=] __device__(std::int64_t i) { levels[i] = grey_level(intensity[i], reference); });
}

class SoundSpeedBackend : public Backend {
 public:
  explicit SoundSpeedBackend(Context& context) : session_(context) {}

  std::vector<Focus> beamform(const Image& samples, const Plan& plan, Box region) override {
    Beamformer former = plan.beamformer;
    Resampler resampler = plan.resampler;
    size_ = former.size;
    require_room(stored_bytes(samples) + samples.size().rows() * former.pieces * 16 + size_.count() * 9);
    const DeviceArray<Complex> taps(plan.taps), carrier(plan.carrier);
    const DeviceArray<Arrival> arrivals(plan.arrivals);
    const DeviceArray<float> stretches(plan.stretches), coherence(size_.count());
    const DeviceArray<Piece> signal(samples.size().rows() * former.pieces);
    const DeviceArray<float4> rows(std::int64_t{region.size.y} * size_.z);
    intensity_ = DeviceArray<float>(size_.count());
    resampler.samples = static_cast<const float*>(session_.upload(samples).data);
    resampler.taps = taps.data();
    resampler.carrier = carrier.data();
    former.signal = signal.data();
    former.arrivals = arrivals.data();
    former.stretches = stretches.data();
    former.intensity = intensity_.data();
    former.coherence = coherence.data();
    launch(analytic_kernel, samples.size().rows() * ceil_div(former.pieces, block_size - 1), block_size, resampler,
           plan.half_turn, former, signal.data());
    const auto kernel = former.waves == 1   ? beamform_kernel<1>
                        : former.waves == 3 ? beamform_kernel<3>
                        : former.waves == 5 ? beamform_kernel<5>
                                            : beamform_kernel<0>;
    launch(kernel, blocks_for(size_.count()), block_size, former);
    launch(focus_kernel, blocks_for(rows.size() * warp_size), block_size, former, region, rows.data());
    std::vector<Focus> all(size_.z);
    for (int i = 0; const float4& row : rows.read_all()) {
      Focus& focus = all[i++ / region.size.y];
      focus = {focus.intensity + row.x, focus.coherence + row.w, focus.weighted_coherence + row.y,
               std::max(focus.brightest, row.z)};
    }
    return all;
  }

  void compress(float reference, Image& frames) override {
    levels_ = DeviceArray<std::uint8_t>(size_.count());
    to_grey(intensity_.data(), size_.count(), reference, levels_.data());
    session_.download(levels_.data(), frames.writable_bytes());
    frames_ = levels_.data();
  }

  void use_frames(const Image& frames) override {
    require_room(stored_bytes(frames));
    size_ = {frames.size().x, frames.size().y, frames.frames()};
    frames_ = static_cast<const std::uint8_t*>(session_.upload(frames).data);
  }

  std::vector<Texture> textures(const Windows& windows) override {
    const DeviceArray<Texture> all(size_.z);
    all.fill_bytes(0);
    launch(texture_kernel, blocks_for(windows.count.count() * size_.z * warp_size), block_size, frames_, size_, windows,
           all.data());
    return all.read_all();
  }

 private:
  Session session_;
  Extent size_;
  DeviceArray<float> intensity_;
  DeviceArray<std::uint8_t> levels_;
  const std::uint8_t* frames_ = nullptr;
};

}  // namespace

std::unique_ptr<soundspeed::Backend> soundspeed_backend(Context& context) {
  return std::make_unique<SoundSpeedBackend>(context);
}

}  // namespace tessera::gpu
