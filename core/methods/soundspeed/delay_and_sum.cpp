#include "core/methods/soundspeed/delay_and_sum.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"

namespace tessera::soundspeed {
namespace {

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

}  // namespace

void form_pixels(const Beamformer& former, const std::stop_token& stop) {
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
  parallel_for(part.size.y, former.size.z == 1 ? 8 : 2, rows, stop);
}

}  // namespace tessera::soundspeed
