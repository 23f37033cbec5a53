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
void form_in_slabs(Beamformer former, int frames) {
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

/// A warp for each tile at each speed.
__global__ void focus_kernel(const __grid_constant__ Beamformer former, Tiling tiling, Focus* all) {
  const auto index = static_cast<int>(thread_index() / warp_size);
  if (index >= tiling.count.count() * former.size.z) return;
  const Box tile = tiling.tile(index / former.size.z);
  Focus own;
  for (int i = lane(); i < tile.size.x * tile.size.y; i += warp_size) {
    const Voxel at{tile.corner.x + i % tile.size.x, tile.corner.y + i / tile.size.x, index % former.size.z};
    const std::int64_t offset = former.size.offset(at);
    if (tiling.counts(former.fan.at(at.x, at.y)))
      own.add({former.intensity[offset], former.coherence[offset], at.x, at.y});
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

/// Writes `count` frames from `first` on. `iq` may be null. The reference is raised as the bits of a positive float.
void raster_frames(Raster raster, const Complex* field, int first, int count, float* envelope, Complex* iq,
                   U32* reference) {
  const std::int64_t in_field = std::int64_t{raster.converter.fan.count} * raster.converter.fan.rows;
  for_each_voxel({raster.size.x, raster.size.y, count}, [=] __device__(Voxel at) {
    const Echo echo = raster.echo_at(at, field + at.z * in_field);
    const std::int64_t i = raster.size.offset({at.x, at.y, first + at.z});
    envelope[i] = echo.envelope;
    if (iq) iq[i] = echo.iq;
    atomic_max(*reference, __float_as_uint(raster.reference_at(at, echo.envelope)));
  });
}

void to_decibels(const float* envelope, std::int64_t count, const U32* reference, float* levels) {
  for_each_index(count,
                 [=] __device__(std::int64_t i) { levels[i] = in_decibels(envelope[i], __uint_as_float(*reference)); });
}

void to_grey(const float* envelope, std::int64_t count, const U32* reference, std::uint8_t* levels) {
  for_each_index(
      count, [=] __device__(std::int64_t i) { levels[i] = grey_level_of(envelope[i], __uint_as_float(*reference)); });
}

/// Small tables that go to the GPU in one copy, and the pointers to them.
template <class... T>
DeviceArray<std::byte> upload_tables(std::pair<const std::vector<T>*, const T**>... tables) {
  const auto padded = [](const auto* table) { return ceil_div<std::size_t>(std::span(*table).size_bytes(), 16) * 16; };
  std::vector<std::byte> bytes((padded(tables.first) + ...));
  DeviceArray<std::byte> all(std::ssize(bytes));
  std::size_t offset = 0;
  const auto add = [&]<class U>(std::pair<const std::vector<U>*, const U**> table) {
    std::ranges::copy(std::as_bytes(std::span(*table.first)), bytes.data() + offset);
    *table.second = reinterpret_cast<const U*>(all.data() + offset);
    offset += padded(table.first);
  };
  (add(tables), ...);
  copy_bytes(all.data(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  return all;
}

class SoundSpeedBackend : public Backend {
 public:
  explicit SoundSpeedBackend(Context& context) : session_(context) {}

  int frames_at_once() const override { return frames_together; }

  void load(const Image& samples, int first, int count, const Signal& signal) override {
    const Extent size = samples.size();
    const std::int64_t pieces = size.rows() * count * signal.pieces();
    if (signal_.size() < pieces) {
      signal_ = {};
      require_room(stored_bytes(samples) + pieces * 16);
      signal_ = DeviceArray<Piece>(pieces);
    }
    loaded_ = count;
    Resampler resampler = signal.resampler;
    resampler.samples =
        static_cast<const float*>(session_.upload(samples).data) + first * size.count() * samples.channels();
    const auto tables =
        upload_tables(std::pair(&signal.taps, &resampler.taps), std::pair(&signal.carrier, &resampler.carrier));
    Beamformer layout{};
    layout.elements = size.y;
    layout.waves = size.z;
    layout.pieces = signal.pieces();
    launch(analytic_kernel, size.rows() * count * ceil_div(layout.pieces, block_size - 1), block_size, resampler,
           signal.half_turn, layout, signal_.data());
  }

  void add_frames(const Plan& plan, const Raster& raster, int first, bool with_iq) override {
    if (first == 0) {
      link(plan);
      envelope_ = DeviceArray<float>(raster.size.count());
      iq_ = DeviceArray<Complex>(with_iq ? raster.size.count() : 0);
      reference_ = DeviceArray<U32>(1);
      reference_.fill_bytes(0);
    }
    const DeviceArray<Complex> field(former_.size.count() * loaded_);
    if (raster.on_lines) field.fill_bytes(0);
    former_.signal = signal_.data();
    former_.field = field.data();
    form_in_slabs(former_, loaded_);
    Raster own = raster;
    own.converter.fan = former_.fan;
    raster_frames(own, field.data(), first, loaded_, envelope_.data(), with_iq ? iq_.data() : nullptr,
                  reference_.data());
  }

  void finish(Pictures& pictures) override {
    if (!pictures.decibels.empty()) {
      DeviceArray<float> levels(envelope_.size());
      to_decibels(envelope_.data(), levels.size(), reference_.data(), levels.data());
      session_.hand_over(std::move(levels), pictures.decibels);
    }
    if (!pictures.grey.empty()) {
      DeviceArray<std::uint8_t> levels(envelope_.size());
      to_grey(envelope_.data(), levels.size(), reference_.data(), levels.data());
      session_.hand_over(std::move(levels), pictures.grey);
    }
    if (!pictures.envelope.empty()) session_.hand_over(std::move(envelope_), pictures.envelope);
    if (!pictures.iq.empty()) session_.hand_over(std::move(iq_), pictures.iq);
  }

  void form(const Plan& plan) override {
    link(plan);
    converter_ = plan.converter;
    intensity_ = DeviceArray<float>(former_.size.count());
    coherence_ = DeviceArray<float>(former_.size.count());
    former_.intensity = intensity_.data();
    former_.coherence = coherence_.data();
    form_in_slabs(former_, 1);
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
  /// Makes the plan's beamformer the current one, pointing at its tables and at the loaded signal.
  void link(const Plan& plan) {
    former_ = plan.beamformer;
    former_.signal = signal_.data();
    tables_ = upload_tables(std::pair(&plan.lines, &former_.fan.lines), std::pair(&plan.places, &former_.places),
                            std::pair(&plan.trials, &former_.trials), std::pair(&plan.arrivals, &former_.arrivals),
                            std::pair(&plan.firings, &former_.firings), std::pair(&plan.senders, &former_.senders));
  }

  Session session_;
  Beamformer former_{};
  std::optional<ScanConverter> converter_;
  Extent size_;  ///< Of the pictures, with their number as z.
  DeviceArray<Piece> signal_;
  int loaded_ = 0;  ///< How many frames that holds.
  DeviceArray<std::byte> tables_;
  DeviceArray<float> intensity_, coherence_, envelope_;
  DeviceArray<Complex> iq_;
  DeviceArray<U32> reference_;
  DeviceArray<std::uint8_t> levels_;
  const std::uint8_t* frames_ = nullptr;
};

}  // namespace

std::unique_ptr<soundspeed::Backend> soundspeed_backend(Context& context) {
  return std::make_unique<SoundSpeedBackend>(context);
}

}  // namespace tessera::gpu
