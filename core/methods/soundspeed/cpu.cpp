#include <algorithm>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/soundspeed/backend.hpp"

namespace tessera::soundspeed {
namespace {

TESSERA_VECTORISED void resample_line(const Resampler resampler, std::int64_t line, Complex half_turn,
                                      std::span<Piece> pieces) {
  pieces.front() = pieces.back() = {};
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

/// The pieces are fetched whole in a loop of their own, which is much faster than a vector gather of each float.
TESSERA_VECTORISED void form_run(const Beamformer former, Voxel start) {
  const float depth = former.nominal_depth(start.y) * former.stretches[start.z];
  const Arrival* arrivals = former.arrivals + std::int64_t{start.z} * former.waves;
  const int reach = former.reach(start.y), count = std::min(lane_count, former.size.x - start.x);
  Lanes real{}, imaginary{}, power{};
  for (int element = former.first_element(start); element < former.end_element({start.x + count - 1, start.y, 0});
       ++element) {
    Lanes back, channel_real{}, channel_imaginary{};
    for (int i = 0; i < lane_count; ++i) {
      const auto aside = static_cast<float>(start.x + i - 2 * element);
      // Outside the aperture the time is put before the record, where the signal is zero.
      back[i] = std::abs(aside) <= static_cast<float>(reach)
                    ? square_root(aside * aside + depth * depth) * arrivals->per_distance
                    : -1e30F;
    }
    for (int wave = 0; wave < former.waves; ++wave) {
      const Piece* line = former.signal + (std::int64_t{element} * former.waves + wave) * former.pieces;
      Lanes offsets;
      std::array<int, lane_count> places;
      std::array<Piece, lane_count> pieces;
      for (int i = 0; i < lane_count; ++i) {
        const float time = former.inside_record(arrivals[wave].at(static_cast<float>(start.x + i), depth) + back[i]);
        places[i] = static_cast<int>(time);
        offsets[i] = time - static_cast<float>(places[i]) - 0.5F;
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
  for (int i = 0; i < count; ++i) former.store({start.x + i, start.y, start.z}, {real[i], imaginary[i]}, power[i]);
}

TESSERA_VECTORISED Texture texture_of(std::span<const std::uint8_t> frame, Extent size, const Windows windows) {
  Texture texture;
  std::uint8_t brightest = 0;
  for (const std::uint8_t pixel : frame) brightest = std::max(brightest, pixel);
  texture.brightest = brightest;
  const std::int64_t step = size.offset(windows.step);
  for (int window = 0; window < windows.count.count(); ++window) {
    std::array<int, pair_bins> sums{}, differences{};
    const Box firsts = windows.firsts(window);
    for (int y = 0; y < firsts.size.y; ++y) {
      const std::uint8_t* row = &frame[size.offset({firsts.corner.x, firsts.corner.y + y, 0})];
      for (int x = 0; x < firsts.size.x; ++x) {
        ++sums[row[x] + row[x + step]];
        ++differences[255 + row[x] - row[x + step]];
      }
    }
    int sum_energy = 0, difference_energy = 0, contrast = 0, mean = 0;
    for (int bin = 0; bin < pair_bins; ++bin) {
      sum_energy += sums[bin] * sums[bin];
      difference_energy += differences[bin] * differences[bin];
      contrast += (bin - 255) * (bin - 255) * differences[bin];
      mean += bin * sums[bin];
    }
    texture.energy += std::int64_t{sum_energy} * difference_energy;
    texture.contrast += contrast;
    texture.mean += mean;
  }
  return texture;
}

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(Context& context) : context_(context) {}

  std::vector<Focus> beamform(const Image& samples, const Plan& plan, Box region) override {
    Beamformer former = plan.beamformer;
    const Extent size = former.size;
    require_memory(samples.size().rows() * former.pieces * 16 + size.count() * 9, "try fewer speeds");
    const Scratch<Piece> signal = analytic(samples, plan);
    const Scratch<float> coherence(size.count());
    intensity_ = Scratch<float>(size.count());
    former.signal = signal.data();
    former.arrivals = plan.arrivals.data();
    former.stretches = plan.stretches.data();
    former.intensity = intensity_.data();
    former.coherence = coherence.data();
    // All speeds of a run read nearly the same samples.
    const auto rows = [&](std::int64_t begin, std::int64_t end) {
      for (int x = 0; x < size.x; x += lane_count) {
        for (std::int64_t i = begin * size.z; i < end * size.z; ++i)
          form_run(former, {x, static_cast<int>(i / size.z), static_cast<int>(i % size.z)});
      }
    };
    parallel_for(size.y, 2, rows, context_.stop);
    std::vector<Focus> all(size.z);
    parallel_for(size.z, 1, [&](std::int64_t speed, std::int64_t) {
      Focus focus;
      for (int y = region.corner.y; y < region.corner.y + region.size.y; ++y) {
        for (std::int64_t i = size.offset({region.corner.x, y, static_cast<int>(speed)}), end = i + region.size.x;
             i < end; ++i) {
          focus = {focus.intensity + intensity_[i], focus.coherence + coherence[i],
                   focus.weighted_coherence + intensity_[i] * coherence[i], std::max(focus.brightest, intensity_[i])};
        }
      }
      all[speed] = focus;
    });
    return all;
  }

  void compress(float reference, Image& frames) override {
    const auto levels = frames.writable<std::uint8_t>();
    parallel_for(intensity_.size(), 32768, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) levels[i] = grey_level(intensity_[i], reference);
    });
    use_frames(frames);
  }

  void use_frames(const Image& frames) override { frames_ = frames; }

  std::vector<Texture> textures(const Windows& windows) override {
    std::vector<Texture> all(frames_.frames());
    const std::int64_t pixels = frames_.size().count();
    parallel_for(std::ssize(all), 1, [&](std::int64_t frame, std::int64_t) {
      all[frame] = texture_of(frames_.samples<std::uint8_t>().subspan(frame * pixels, pixels), frames_.size(), windows);
    });
    return all;
  }

 private:
  Scratch<Piece> analytic(const Image& samples, const Plan& plan) const {
    Resampler resampler = plan.resampler;
    resampler.samples = samples.samples<float>().data();
    resampler.taps = plan.taps.data();
    resampler.carrier = plan.carrier.data();
    const Extent size = samples.size();
    const int pieces = plan.beamformer.pieces;
    Scratch<Piece> signal(size.rows() * pieces);
    const auto line = [&](std::int64_t row, std::int64_t) {
      resample_line(resampler, row, plan.half_turn,
                    signal.span().subspan((row % size.y * size.z + row / size.y) * pieces, pieces));
    };
    parallel_for(size.rows(), 1, line, context_.stop);
    return signal;
  }

  Context& context_;
  Scratch<float> intensity_;
  Image frames_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<CpuBackend>(context); }

}  // namespace tessera::soundspeed
