#include "core/compute/atomics.hpp"
#include "cuda/backends.hpp"
#include "cuda/methods/soundspeed/delay_and_sum.cuh"
#include "cuda/methods/soundspeed/measures.cuh"

namespace tessera::gpu {
namespace {

/// Raises `reference` as the bits of a positive float.
void find_brightest(const Beamformer& former, const Tiling& tiling, U32* reference) {
  for_each_voxel(tiling.box.size, [=] __device__(Voxel at) {
    const int line = tiling.box.corner.x + at.x;
    const int row = tiling.box.corner.y + at.y;
    if (tiling.counts(former.fan.at(line, row)))
      atomic_max(*reference, __float_as_uint(former.brightest_at(line, row)));
  });
}

void sweep_to_grey(const Beamformer& former, const U32* white, std::uint8_t* levels) {
  for_each_voxel({former.size.x, former.size.y, 1}, [=] __device__(Voxel at) {
    const float gain = former.aperture_of(at).gain();
    const float reference = fmaxf(__uint_as_float(*white), 1e-30F);
#pragma unroll 8
    for (int speed = 0; speed < former.size.z; ++speed) {
      const std::int64_t i = former.size.offset({at.x, at.y, speed});
      levels[i] = grey_level(gain * __ldg(former.intensity + i), reference);
    }
  });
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

  int frames_at_once(int left, std::int64_t pieces) const override {
    constexpr std::int64_t most_pieces = 50'000'000;
    constexpr std::int64_t most_frames = 32;
    const auto fitting = static_cast<int>(std::min<std::int64_t>(most_pieces / pieces, most_frames));
    if (std::min(left, fitting) < frames_together) return 1;
    return left <= fitting ? left : fitting / frames_together * frames_together;
  }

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
      require_room(raster.size.count() * (with_iq ? 16 : 8) + plan.beamformer.size.count() * loaded_ * 8);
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
    // An image's memory is pinned, and so takes a copy several times as fast as a vector's.
    Image landing(SampleType::uint8, {static_cast<int>(sizeof(Focus)), static_cast<int>(all.size()), 1});
    session_.download(all.data(), landing.writable_bytes());
    const auto* first = reinterpret_cast<const Focus*>(landing.bytes().data());
    return {first, first + all.size()};
  }

  void compress(const Tiling& white, Image& frames) override {
    size_ = {frames.size().x, frames.size().y, frames.frames()};
    levels_ = DeviceArray<std::uint8_t>(intensity_.size());
    const DeviceArray<U32> reference(1);
    reference.fill_bytes(0);
    find_brightest(former_, white, reference.data());
    sweep_to_grey(former_, reference.data(), levels_.data());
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
