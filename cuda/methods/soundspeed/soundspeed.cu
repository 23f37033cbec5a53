#include "core/compute/atomics.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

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
  const std::int64_t place =
      std::int64_t{line % former.elements * former.waves + line / former.elements} * former.pieces + piece;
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

/// Neighbouring threads take the trial speeds of one pixel: they share its aperture and read nearly the same samples.
template <class Arrivals>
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
  Complex sum;
  float power = 0;
  for (int element = aperture.first; element < aperture.end; ++element, records += element_step) {
    const float2 place = __ldg(reinterpret_cast<const float2*>(former.places) + element);
    const float square = fmaf(point.x - place.x, point.x - place.x, (point.z - place.y) * (point.z - place.y));
    const float back = square * rsqrtf(square) * trial.per_distance;
    const float4* record = records;
    Complex channel;
#pragma unroll Arrivals::unrolled
    for (int wave = 0; wave < arrivals.count(); ++wave, record += former.pieces) {
      const float time = fminf(fmaxf(arrivals[wave] + back, 0), last);
      // Adding 2^23 leaves the whole part in the low bits, without the slow conversions.
      const float whole = __fadd_rd(time, 8388608.0F);
      const float4 piece = __ldg(record + (__float_as_int(whole) & 0x7FFFFF));
      channel =
          Piece{{piece.x, piece.y}, {piece.z, piece.w}}.added_to(channel, time - (whole - 8388607.5F), former.turn);
    }
    sum = {sum.real + channel.real, sum.imaginary + channel.imaginary};
    power += channel.power();
  }
  former.store(at, aperture, sum, power);
}

/// Forms the planned part a few rows at a time, so that no launch keeps a GPU from its display for long.
void form_in_slabs(Beamformer former) {
  constexpr std::int64_t most_sums = 2'000'000'000;
  const int waves = former.waves_added();
  const auto kernel = waves == 1                     ? beamform_kernel<HeldArrivals<1>>
                      : waves == 3                   ? beamform_kernel<HeldArrivals<3>>
                      : waves == 5                   ? beamform_kernel<HeldArrivals<5>>
                      : former.route == Route::plane ? beamform_kernel<PlaneArrivals>
                                                     : beamform_kernel<StoredArrivals>;
  const Box part = former.part;
  const std::int64_t in_row = std::int64_t{part.size.x} * former.size.z;
  const auto slabs = ceil_div(in_row * part.size.y * former.elements * waves, most_sums);
  const auto rows = static_cast<int>(ceil_div<std::int64_t>(part.size.y, slabs));
  const bool stored = kernel == beamform_kernel<StoredArrivals>;
  const DeviceArray<float> room(stored ? blocks_for(in_row * rows) * block_size * waves : 0);
  for (int row = 0; row < part.size.y; row += rows) {
    former.part.corner.y = part.corner.y + row;
    former.part.size.y = std::min(rows, part.size.y - row);
    launch(kernel, blocks_for(in_row * former.part.size.y), block_size, former, room.data());
  }
}

/// A warp for each tile at each speed.
__global__ void focus_kernel(const __grid_constant__ Beamformer former, Tiling tiling, Focus* all) {
  const auto index = static_cast<int>(thread_index() / warp_size);
  if (index >= tiling.count.count() * former.size.z) return;
  const Box tile = tiling.tile(index / former.size.z);
  Focus own;
  for (int i = lane(); i < tile.size.x * tile.size.y; i += warp_size) {
    const Voxel at{tile.corner.x + i % tile.size.x, tile.corner.y + i / tile.size.x, index % former.size.z};
    const std::int64_t offset = former.size.offset(at);
    if (tiling.counts(former.fan.at(at.x, at.y))) own.add(former.intensity[offset], former.coherence[offset]);
  }
  for (int gap = warp_size / 2; gap > 0; gap /= 2)
    own.brightest = fmaxf(own.brightest, __shfl_down_sync(whole_warp, own.brightest, gap));
  own = {warp_sum(own.intensity), warp_sum(own.coherence), warp_sum(own.weighted_coherence), own.brightest,
         warp_sum(own.pixels)};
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

void to_grey(const float* intensity, std::int64_t count, float reference, std::uint8_t* levels) {
  for_each_index(count, [=] __device__(std::int64_t i) { levels[i] = grey_level(intensity[i], reference); });
}

/// `size` is that of the pictures, with their number as z.
void convert_scan(ScanConverter converter, const std::uint8_t* levels, Extent size, std::uint8_t* pictures) {
  for_each_voxel({size.x, size.y, 1}, [=] __device__(Voxel at) {
    const Between place = converter.place_of(at);
    const std::int64_t in_frame = std::int64_t{converter.fan.count} * converter.fan.rows;
    for (int speed = 0; speed < size.z; ++speed)
      pictures[size.offset({at.x, at.y, speed})] = place.level_in(levels + speed * in_frame, converter.fan.count);
  });
}

class SoundSpeedBackend : public Backend {
 public:
  explicit SoundSpeedBackend(Context& context) : session_(context) {}

  void form(const Image& samples, const Plan& plan) override {
    former_ = plan.beamformer;
    converter_ = plan.converter;
    require_room(stored_bytes(samples) + samples.size().rows() * former_.pieces * 16 + former_.size.count() * 10);
    const DeviceArray<Piece> signal = analytic(samples, plan);
    const DeviceArray<Point> places(plan.places);
    const DeviceArray<TrialSpeed> trials(plan.trials);
    const DeviceArray<Arrival> arrivals(plan.arrivals);
    const DeviceArray<float> firings(plan.firings);
    const DeviceArray<probe::Elements> senders(plan.senders);
    lines_ = DeviceArray<Line>(plan.lines);
    intensity_ = DeviceArray<float>(former_.size.count());
    coherence_ = DeviceArray<float>(former_.size.count());
    former_.signal = signal.data();
    former_.fan.lines = lines_.data();
    former_.places = places.data();
    former_.trials = trials.data();
    former_.arrivals = arrivals.data();
    former_.firings = firings.data();
    former_.senders = senders.data();
    former_.intensity = intensity_.data();
    former_.coherence = coherence_.data();
    form_in_slabs(former_);
  }

  std::vector<Focus> measure(const Tiling& tiling) override {
    const DeviceArray<Focus> all(tiling.count.count() * former_.size.z);
    launch(focus_kernel, blocks_for(all.size() * warp_size), block_size, former_, tiling, all.data());
    return all.read_all();
  }

  void compress(float reference, Image& frames) override {
    size_ = {frames.size().x, frames.size().y, frames.frames()};
    levels_ = DeviceArray<std::uint8_t>(intensity_.size());
    to_grey(intensity_.data(), intensity_.size(), reference, levels_.data());
    if (converter_) {
      const DeviceArray<std::uint8_t> on_lines = std::exchange(levels_, DeviceArray<std::uint8_t>(size_.count()));
      converter_->fan = former_.fan;
      convert_scan(*converter_, on_lines.data(), size_, levels_.data());
    }
    session_.download(levels_.data(), frames.writable_bytes());
    frames_ = levels_.data();
  }

  void use_frames(const Image& frames) override {
    require_room(stored_bytes(frames));
    size_ = {frames.size().x, frames.size().y, frames.frames()};
    frames_ = static_cast<const std::uint8_t*>(session_.upload(frames).data);
  }

  std::vector<Texture> textures(const Windows& windows) override {
    const DeviceArray<Texture> all(std::int64_t{size_.z} * windows.groups);
    all.fill_bytes(0);
    launch(texture_kernel, blocks_for(windows.count.count() * size_.z * warp_size), block_size, frames_, size_, windows,
           all.data());
    return all.read_all();
  }

 private:
  DeviceArray<Piece> analytic(const Image& samples, const Plan& plan) {
    const DeviceArray<Complex> taps(plan.taps);
    const DeviceArray<Complex> carrier(plan.carrier);
    DeviceArray<Piece> signal(samples.size().rows() * former_.pieces);
    Resampler resampler = plan.resampler;
    resampler.samples = static_cast<const float*>(session_.upload(samples).data);
    resampler.taps = taps.data();
    resampler.carrier = carrier.data();
    launch(analytic_kernel, samples.size().rows() * ceil_div(former_.pieces, block_size - 1), block_size, resampler,
           plan.half_turn, former_, signal.data());
    return signal;
  }

  Session session_;
  Beamformer former_{};
  std::optional<ScanConverter> converter_;
  Extent size_;  ///< Of the pictures, with their number as z.
  DeviceArray<Line> lines_;
  DeviceArray<float> intensity_, coherence_;
  DeviceArray<std::uint8_t> levels_;
  const std::uint8_t* frames_ = nullptr;
};

}  // namespace

std::unique_ptr<soundspeed::Backend> soundspeed_backend(Context& context) {
  return std::make_unique<SoundSpeedBackend>(context);
}

}  // namespace tessera::gpu
