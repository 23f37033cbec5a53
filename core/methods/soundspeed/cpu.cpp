#include <algorithm>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/soundspeed/backend.hpp"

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

/// Pixels in a row that are formed together, as the lanes of vectors.
constexpr int lane_count = 16;
using Lanes = std::array<float, lane_count>;

/// Up to `lane_count` pixels of a row. Spare lanes repeat the last.
struct PixelRun {
  Voxel start;
  int count;
  std::array<Aperture, lane_count> apertures;
  std::array<int, lane_count> first, end;  ///< The apertures' elements again, as vectors.
  std::array<int, lane_count> records;     ///< Where each pixel's first wave begins, among the pieces of an element.

  PixelRun(const Beamformer& former, Voxel its_start, int its_count) : start(its_start), count(its_count) {
    for (int i = 0; i < lane_count; ++i) {
      apertures[i] = former.aperture_of(pixel(i, 0));
      const bool is_empty = apertures[i].first == apertures[i].end;
      first[i] = is_empty ? former.elements : apertures[i].first;
      end[i] = is_empty ? 0 : apertures[i].end;
      records[i] = former.first_wave(pixel(i, 0).x) * former.pieces;
    }
  }

  Voxel pixel(int lane, int speed) const { return {start.x + std::min(lane, count - 1), start.y, speed}; }
};

/// `Beamformer::arrival` for the fastest route, with all lanes searching in step.
Lanes fastest_arrivals(const Beamformer& former, int wave, const Lanes& x, const Lanes& z, TrialSpeed trial) {
  const probe::Elements all = former.senders[wave];
  std::array<int, lane_count> first;
  std::array<int, lane_count> last;
  first.fill(all.first);
  last.fill(all.last);
  for (int width = all.last - all.first; width > 0; width /= 2) {
    TESSERA_KEEP_LOOP
    for (int i = 0; i < lane_count; ++i) {
      const probe::Elements half = former.faster_half({first[i], last[i]}, wave, {x[i], z[i]}, trial);
      first[i] = half.first;
      last[i] = half.last;
    }
  }
  Lanes times;
  for (int i = 0; i < lane_count; ++i) times[i] = former.wavelet_arrival(wave, first[i], {x[i], z[i]}, trial);
  return times;
}

/// `arrivals` is room for each wave. The pieces are fetched whole in a loop of their own, which is much faster than a
/// vector gather of each float.
TESSERA_VECTORISED void form_run(const Beamformer former, const PixelRun& run, int speed, std::span<Lanes> arrivals) {
  const TrialSpeed trial = former.trials[speed];
  Lanes x;
  Lanes z;
  for (int i = 0; i < lane_count; ++i) {
    const Point point = run.apertures[i].moved(trial.stretch);
    x[i] = point.x;
    z[i] = point.z;
  }
  for (int wave = 0; wave < std::ssize(arrivals); ++wave) {
    if (former.route == Route::fastest) {
      arrivals[wave] = fastest_arrivals(former, wave, x, z, trial);
    } else {
      for (int i = 0; i < lane_count; ++i) arrivals[wave][i] = former.arrival(run.pixel(i, speed), wave, {x[i], z[i]});
    }
  }
  Lanes real{};
  Lanes imaginary{};
  Lanes power{};
  for (int element = std::ranges::min(run.first), end = std::ranges::max(run.end); element < end; ++element) {
    const Point place = former.places[element];
    Lanes back;
    Lanes channel_real{};
    Lanes channel_imaginary{};
    TESSERA_KEEP_LOOP
    for (int i = 0; i < lane_count; ++i) {
      // Outside the aperture the time is put before the record, where the signal is zero.
      const int beyond = std::max(run.first[i] - element, element + 1 - run.end[i]);
      back[i] = distance({x[i], z[i]}, place) * trial.per_distance - (beyond > 0 ? 1e30F : 0);
    }
    for (int wave = 0; wave < std::ssize(arrivals); ++wave) {
      const Piece* line = former.signal + (std::int64_t{element} * former.waves + wave) * former.pieces;
      Lanes offsets;
      std::array<int, lane_count> places;
      std::array<Piece, lane_count> pieces;
      for (int i = 0; i < lane_count; ++i) {
        const float time = former.inside_record(arrivals[wave][i] + back[i]);
        const int whole = static_cast<int>(time);
        places[i] = run.records[i] + whole;
        offsets[i] = time - static_cast<float>(whole) - 0.5F;
      }
      for (int i = 0; i < lane_count; ++i) pieces[i] = line[places[i]];
      TESSERA_KEEP_LOOP
      for (int i = 0; i < lane_count; ++i) {
        const Complex sum = pieces[i].added_to({channel_real[i], channel_imaginary[i]}, offsets[i], former.turn);
        channel_real[i] = sum.real;
        channel_imaginary[i] = sum.imaginary;
      }
    }
    for (int i = 0; i < lane_count; ++i) {
      real[i] += channel_real[i];
      imaginary[i] += channel_imaginary[i];
      power[i] += Complex{channel_real[i], channel_imaginary[i]}.power();
    }
  }
  for (int i = 0; i < run.count; ++i) {
    const Complex sum{real[i], imaginary[i]};
    if (former.field) {
      former.field[former.size.offset(run.pixel(i, 0))] = product_plus(sum, former.mixer(run.apertures[i]));
    } else {
      former.store(run.pixel(i, speed), run.apertures[i], sum, power[i]);
    }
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

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(Context& context) : context_(context) {}

  int frames_at_once() const override { return 1; }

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
      envelope_ = {SampleType::float32, raster.size};
      iq_ = with_iq ? Image(SampleType::float32, raster.size, {}, 2) : Image();
      reference_ = 0;
    }
    const Scratch<Complex> field(plan.beamformer.size.count());
    if (raster.on_lines) std::ranges::fill(field.span(), Complex());
    Beamformer former = linked(plan);
    former.field = field.data();
    form_rows(former);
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
    form_rows(former);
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

  void compress(float reference, Image& frames) override {
    const Scratch<std::uint8_t> on_lines(plan_.converter ? intensity_.size() : 0);
    const auto levels = plan_.converter ? on_lines.span() : frames.writable<std::uint8_t>();
    parallel_each(intensity_.size(), 32768, [&](std::int64_t i) { levels[i] = grey_level(intensity_[i], reference); });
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

  void form_rows(const Beamformer& former) const {
    const Box part = former.part;
    const auto rows = [&](std::int64_t begin, std::int64_t end) {
      std::vector<Lanes> arrivals(former.waves_added());
      for (int x = 0; x < part.size.x; x += lane_count) {
        for (auto y = static_cast<int>(begin); y < end; ++y) {
          const PixelRun run(former, {part.corner.x + x, part.corner.y + y, 0}, std::min(lane_count, part.size.x - x));
          // All speeds of a run read nearly the same samples.
          for (int speed = 0; speed < former.size.z; ++speed) form_run(former, run, speed, arrivals);
        }
      }
    };
    parallel_for(part.size.y, former.size.z == 1 ? 8 : 2, rows, context_.stop);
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
