#include <algorithm>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/soundspeed/backend.hpp"
#include "core/methods/soundspeed/delay_and_sum.hpp"

namespace tessera::soundspeed {
namespace {

TESSERA_VECTORISED void resample_line(const Resampler resampler, std::int64_t line, Complex half_turn,
                                      std::span<Piece> pieces) {
  pieces.front() = {};
  pieces.back() = {};
  Complex before = resampler(line, 0);
  for (int i = 1; i + 1 < std::ssize(pieces); ++i) {
    const Complex after = resampler(line, i);
    pieces[i] = Piece::between(before, after, half_turn);
    before = after;
  }
}

TESSERA_VECTORISED void add_textures(std::span<const std::uint8_t> frame, Extent size, const Windows windows,
                                     std::span<Texture> groups) {
  std::uint8_t brightest = 0;
  for (const std::uint8_t pixel : frame) brightest = std::max(brightest, pixel);
  groups[0].brightest = brightest;
  const std::int64_t step = size.offset(windows.step);
  for (int window = 0; window < windows.count.count(); ++window) {
    std::array<int, pair_bins> sums{};
    std::array<int, pair_bins> differences{};
    const Box firsts = windows.firsts(window);
    for (int y = 0; y < firsts.size.y; ++y) {
      const std::uint8_t* row = &frame[size.offset({firsts.corner.x, firsts.corner.y + y, 0})];
      for (int x = 0; x < firsts.size.x; ++x) {
        ++sums[row[x] + row[x + step]];
        ++differences[255 + row[x] - row[x + step]];
      }
    }
    int sum_energy = 0;
    int difference_energy = 0;
    int contrast = 0;
    int mean = 0;
    for (int bin = 0; bin < pair_bins; ++bin) {
      sum_energy += sums[bin] * sums[bin];
      difference_energy += differences[bin] * differences[bin];
      contrast += (bin - 255) * (bin - 255) * differences[bin];
      mean += bin * sums[bin];
    }
    Texture& texture = groups[windows.group_of(window)];
    texture.energy += std::int64_t{sum_energy} * difference_energy;
    texture.contrast += contrast;
    texture.mean += mean;
  }
}

Focus focus_in(const Beamformer& former, const Tiling& tiling, Box tile, int speed) {
  Focus focus;
  for (int row = tile.corner.y; row < tile.corner.y + tile.size.y; ++row) {
    for (int line = tile.corner.x; line < tile.corner.x + tile.size.x; ++line) {
      const std::int64_t i = former.size.offset({line, row, speed});
      if (tiling.counts(former.fan.at(line, row))) focus.add({former.intensity[i], former.coherence[i], line, row});
    }
  }
  return focus;
}

float brightest_in(const Beamformer& former, const Tiling& tiling) {
  const Box box = tiling.box;
  std::vector<float> rows(box.size.y, 1e-30F);
  parallel_each(box.size.y, 4, [&](std::int64_t i) {
    const int row = box.corner.y + static_cast<int>(i);
    for (int line = box.corner.x; line < box.corner.x + box.size.x; ++line) {
      if (tiling.counts(former.fan.at(line, row))) rows[i] = std::max(rows[i], former.brightest_at(line, row));
    }
  });
  return std::ranges::max(rows);
}

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(Context& context) : context_(context) {}

  int frames_at_once(int /*left*/, std::int64_t /*pieces*/) const override { return 1; }

  void load(const Image& samples, int first, int /*count*/, const Signal& signal) override {
    const Extent size = samples.size();
    const int pieces = signal.pieces();
    signal_ = {};
    require_memory(size.rows() * pieces * 16, "keep fewer waves in the file");
    signal_ = Scratch<Piece>(size.rows() * pieces);
    Resampler resampler = signal.resampler;
    resampler.samples = samples.samples<float>().data() + first * size.count() * samples.channels();
    resampler.taps = signal.taps.data();
    resampler.carrier = signal.carrier.data();
    const auto line = [&](std::int64_t row) {
      resample_line(resampler, row, signal.half_turn,
                    signal_.span().subspan((row % size.y * size.z + row / size.y) * pieces, pieces));
    };
    parallel_each(size.rows(), 1, line, context_.stop);
  }

  void add_frames(const Plan& plan, const Raster& raster, int first, bool with_iq) override {
    if (first == 0) {
      require_memory(raster.size.count() * (with_iq ? 16 : 8) + plan.beamformer.size.count() * 8,
                     "take larger pixels, a smaller region or one frame");
      envelope_ = {SampleType::float32, raster.size};
      iq_ = with_iq ? Image(SampleType::float32, raster.size, {}, 2) : Image();
      reference_ = 0;
    }
    const Scratch<Complex> field(plan.beamformer.size.count());
    if (raster.on_lines) std::ranges::fill(field.span(), Complex());
    Beamformer former = linked(plan);
    former.field = field.data();
    form_pixels(former, context_.stop);
    Raster own = raster;
    own.converter.fan = former.fan;
    const auto envelope = envelope_.writable<float>();
    const auto iq = with_iq ? iq_.writable<float>() : std::span<float>();
    std::vector<float> references(raster.size.y, reference_);
    parallel_each(raster.size.y, 16, [&](std::int64_t row) {
      for (Voxel at{0, static_cast<int>(row), first}; at.x < raster.size.x; ++at.x) {
        const Echo echo = own.echo_at(at, field.data());
        const std::int64_t i = raster.size.offset(at);
        envelope[i] = echo.envelope;
        references[row] = std::max(references[row], own.reference_at(at, echo.envelope));
        if (with_iq) std::ranges::copy(std::array{echo.iq.real, echo.iq.imaginary}, &iq[2 * i]);
      }
    });
    reference_ = std::ranges::max(references);
  }

  void finish(Pictures& pictures) override {
    const auto envelope = envelope_.samples<float>();
    if (!pictures.decibels.empty()) {
      const auto levels = pictures.decibels.writable<float>();
      parallel_each(std::ssize(levels), 32768,
                    [&](std::int64_t i) { levels[i] = in_decibels(envelope[i], reference_); });
    }
    if (!pictures.grey.empty()) {
      const auto levels = pictures.grey.writable<std::uint8_t>();
      parallel_each(std::ssize(levels), 32768,
                    [&](std::int64_t i) { levels[i] = grey_level_of(envelope[i], reference_); });
    }
    if (!pictures.envelope.empty()) pictures.envelope.set_buffer(envelope_.buffer());
    if (!pictures.iq.empty()) pictures.iq.set_buffer(iq_.buffer());
  }

  void form(const Plan& plan) override {
    plan_ = plan;
    Beamformer& former = plan_.beamformer;
    intensity_ = {};
    coherence_ = {};
    require_memory(former.size.count() * 10, "try fewer speeds");
    intensity_ = Scratch<float>(former.size.count());
    coherence_ = Scratch<float>(former.size.count());
    former = linked(plan_);
    former.intensity = intensity_.data();
    former.coherence = coherence_.data();
    form_pixels(former, context_.stop);
  }

  std::vector<Focus> measure(const Tiling& tiling) override {
    const int speeds = plan_.beamformer.size.z;
    std::vector<Focus> all(tiling.count.count() * speeds);
    parallel_each(tiling.count.count(), 1, [&](std::int64_t tile) {
      for (int speed = 0; speed < speeds; ++speed)
        all[tile * speeds + speed] = focus_in(plan_.beamformer, tiling, tiling.tile(static_cast<int>(tile)), speed);
    });
    return all;
  }

  void compress(const Tiling& white, Image& frames) override {
    const float reference = brightest_in(plan_.beamformer, white);
    const Scratch<std::uint8_t> on_lines(plan_.converter ? intensity_.size() : 0);
    const auto levels = plan_.converter ? on_lines.span() : frames.writable<std::uint8_t>();
    const Extent size = plan_.beamformer.size;
    parallel_each(size.y, 4, [&](std::int64_t row) {
      std::vector<float> gains(size.x);
      for (int x = 0; x < size.x; ++x) gains[x] = plan_.beamformer.aperture_of({x, static_cast<int>(row), 0}).gain();
      for (int speed = 0; speed < size.z; ++speed) {
        const std::int64_t first = size.offset({0, static_cast<int>(row), speed});
        for (int x = 0; x < size.x; ++x) levels[first + x] = grey_level(gains[x] * intensity_[first + x], reference);
      }
    });
    if (plan_.converter) convert(*plan_.converter, levels, frames);
    use_frames(frames);
  }

  void use_frames(const Image& frames) override { frames_ = frames; }

  std::vector<Texture> textures(const Windows& windows) override {
    std::vector<Texture> all(std::size_t{1} * frames_.frames() * windows.groups);
    const std::int64_t pixels = frames_.size().count();
    parallel_each(frames_.frames(), 1, [&](std::int64_t frame) {
      add_textures(frames_.samples<std::uint8_t>().subspan(frame * pixels, pixels), frames_.size(), windows,
                   std::span(all).subspan(frame * windows.groups, windows.groups));
    });
    return all;
  }

 private:
  /// The plan's beamformer, pointing at its tables and at the loaded signal.
  Beamformer linked(const Plan& plan) const {
    Beamformer former = plan.beamformer;
    former.signal = signal_.data();
    former.fan.lines = plan.lines.data();
    former.places = plan.places.data();
    former.trials = plan.trials.data();
    former.arrivals = plan.arrivals.data();
    former.firings = plan.firings.data();
    former.senders = plan.senders.data();
    return former;
  }

  void convert(ScanConverter converter, std::span<const std::uint8_t> levels, Image& frames) const {
    converter.fan = plan_.beamformer.fan;
    const Extent from = plan_.beamformer.size;
    const Extent to{frames.size().x, frames.size().y, from.z};
    const auto pictures = frames.writable<std::uint8_t>();
    parallel_each(to.y, 1, [&](std::int64_t row) {
      const auto y = static_cast<int>(row);
      std::vector<Between> places(to.x);
      for (int x = 0; x < to.x; ++x) places[x] = converter.place_of({x, y, 0});
      for (int speed = 0; speed < to.z; ++speed) {
        const std::uint8_t* frame = &levels[speed * from.stride(2)];
        std::ranges::transform(places, &pictures[to.offset({0, y, speed})],
                               [&](Between place) { return place.level_in(frame, from.x); });
      }
    });
  }

  Context& context_;
  Plan plan_;
  Scratch<Piece> signal_;
  Scratch<float> intensity_, coherence_;
  Image frames_, envelope_, iq_;
  float reference_ = 0;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<CpuBackend>(context); }

}  // namespace tessera::soundspeed
