#pragma once

// Delay-and-sum and the texture histograms, for one element at a time, for host and device.

#include "core/base/scalar.hpp"
#include "core/image/crop.hpp"
#include "core/methods/soundspeed/lines.hpp"

namespace tessera::soundspeed {

/// On a GPU it may be off in its last two bits.
TESSERA_HD float rough_distance(Point a, Point b) {
#ifdef __CUDA_ARCH__
  float root = fmaf(a.x - b.x, a.x - b.x, (a.z - b.z) * (a.z - b.z));
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(root));
  return root;
#else
  return distance(a, b);
#endif
}

struct Complex {
  float real = 0, imaginary = 0;

  TESSERA_HD float power() const { return multiply_add(real, real, imaginary * imaginary); }
};

/// a b + c.
TESSERA_HD Complex product_plus(Complex a, Complex b, Complex c = {}) {
  return {multiply_add(a.real, b.real, multiply_add(-a.imaginary, b.imaginary, c.real)),
          multiply_add(a.real, b.imaginary, multiply_add(a.imaginary, b.real, c.imaginary))};
}

/// Turns RF or IQ into the analytic signal, at `factor` times its rate: a windowed sinc about the carrier.
struct Resampler {
  const float* samples;
  const Complex* taps;     ///< 2 `reach` + 1 for each of the `factor` phases.
  const Complex* carrier;  ///< For each output; 1 for RF.
  int length, channels, factor, reach;
  int skipped = 0;  ///< The samples before the first output.

  TESSERA_HD Complex operator()(std::int64_t line, int output) const {
    const int centre = skipped + output / factor;
    const int first = centre < reach ? 0 : centre - reach;
    const int last = centre + reach < length ? centre + reach : length - 1;
    const Complex* tap = taps + output % factor * (2 * reach + 1) + reach - centre;
    Complex sum;
    const float* trace = samples + line * length * channels;
    if (channels == 2) {
      for (int i = first; i <= last; ++i) sum = product_plus(tap[i], {trace[2 * i], trace[2 * i + 1]}, sum);
    } else {
      for (int i = first; i <= last; ++i)
        sum = {multiply_add(tap[i].real, trace[i], sum.real), multiply_add(tap[i].imaginary, trace[i], sum.imaginary)};
    }
    return product_plus(sum, carrier[output]);
  }
};

/// The analytic signal between two samples: its envelope is a straight line, and its phase turns with the carrier.
struct alignas(16) Piece {
  Complex middle, slope;

  /// `half_turn` is the carrier's turn in half a sample.
  TESSERA_HD static Piece between(Complex before, Complex after, Complex half_turn) {
    const Complex a = product_plus(before, half_turn);
    const Complex b = product_plus(after, {half_turn.real, -half_turn.imaginary});
    return {{(a.real + b.real) / 2, (a.imaginary + b.imaginary) / 2}, {b.real - a.real, b.imaginary - a.imaginary}};
  }

  /// Adds the value at `offset`, from -0.5 to 0.5. The carrier turns at most a quarter in a sample, so on a CPU short
  /// series do.
  TESSERA_HD Complex added_to(Complex sum, float offset, float turn) const {
    const float angle = offset * turn;

#ifdef __CUDA_ARCH__
    const Complex phase{__cosf(angle), __sinf(angle)};
#else
    const float square = angle * angle;
    const Complex phase{multiply_add(square, multiply_add(square, 0.0407F, -0.4999F), 1),
                        angle * multiply_add(square, -0.1624F, 1)};
#endif
    return product_plus(
        {multiply_add(offset, slope.real, middle.real), multiply_add(offset, slope.imaginary, middle.imaginary)}, phase,
        sum);
  }
};

/// When a plane wave from a flat probe reaches a point, in pieces of the record, for one trial speed.
struct alignas(16) Arrival {
  float per_x, per_z, start;

  TESSERA_HD float at(Point point) const { return multiply_add(point.x, per_x, multiply_add(point.z, per_z, start)); }
};

struct TrialSpeed {
  float stretch;       ///< True ranges over shown ones.
  float per_distance;  ///< The pieces of the record that pass while sound crosses a column.
};

/// How the time is found at which a wave reaches a pixel. The firing delays are fixed, so it depends on the speed.
enum class Route : std::uint8_t {
  plane,   ///< From the angle at which the wave really left.
  beam,    ///< Along the pixel's own line, which no other wave serves.
  fastest  ///< From whichever element's wavelet is there first, by Huygens' principle.
};

/// Delay-and-sum for all trial speeds. Lengths are in columns, and times in pieces of the record.
struct Beamformer {
  Extent size;  ///< Lines, rows and trial speeds.
  Box part;     ///< The lines and rows to form.
  int elements, waves;
  int pieces;  ///< For each element and wave. The first and the last are zero, and stand for all that was not recorded.
  float turn;
  Route route;
  Receiver receiver;
  Fan fan;
  Wedge wedge;
  const Piece* signal;  ///< By frame, element and wave.
  const Point* places;  ///< Of the elements.
  const TrialSpeed* trials;
  const Arrival* arrivals;         ///< For plane waves: by speed, then wave.
  const float* firings;            ///< For a beam, when it leaves its line's origin; otherwise by wave, then element.
  const probe::Elements* senders;  ///< For each wave.
  float *intensity, *coherence;
  Complex* field;  ///< In place of those two, for one speed: the pixels of each frame as IQ.

  /// A pixel outside the wedge has no elements.
  TESSERA_HD Aperture aperture_of(Voxel at) const {
    const Point pixel = fan.at(at.x, at.y);
    Aperture aperture = receiver.aperture_of(pixel);
    if (!wedge.holds(pixel) || receiver.face.depth(pixel) <= 0) aperture.end = aperture.first;
    return aperture;
  }
  /// How many waves a pixel adds up, and the first of them.
  TESSERA_HD int waves_added() const { return route == Route::beam ? 1 : waves; }
  TESSERA_HD int first_wave(int line) const { return route == Route::beam ? fan.lines[line].wave : 0; }

  TESSERA_HD float beam_arrival(const Line& line, Point point, TrialSpeed trial) const {
    return multiply_add(distance(point, line.origin), trial.per_distance, firings[line.wave]);
  }
  TESSERA_HD float wavelet_arrival(int wave, int element, Point point, TrialSpeed trial) const {
    return multiply_add(rough_distance(point, places[element]), trial.per_distance, firings[wave * elements + element]);
  }
  /// The half of some elements that holds the one whose wavelet is first. Their times fall and then rise.
  TESSERA_HD probe::Elements faster_half(probe::Elements some, int wave, Point point, TrialSpeed trial) const {
    const int middle = (some.first + some.last) / 2;
    const int next = middle < some.last ? middle + 1 : middle;
    const bool falling = wavelet_arrival(wave, next, point, trial) < wavelet_arrival(wave, middle, point, trial);
    return {falling ? next : some.first, falling ? some.last : middle};
  }

  /// When one of the waves that the pixel `at` adds up reaches its true place.
  TESSERA_HD float arrival(Voxel at, int wave, Point point) const {
    if (route == Route::plane) return arrivals[at.z * waves + wave].at(point);
    if (route == Route::beam) return beam_arrival(fan.lines[at.x], point, trials[at.z]);
    probe::Elements some = senders[wave];
    while (some.first < some.last) some = faster_half(some, wave, point, trials[at.z]);
    return wavelet_arrival(wave, some.first, point, trials[at.z]);
  }

  TESSERA_HD float inside_record(float time) const { return smaller(larger(time, 0), static_cast<float>(pieces - 1)); }

  /// `power` is the sum over the aperture's elements of their squared magnitudes.
  TESSERA_HD void store(Voxel at, const Aperture& aperture, Complex sum, float power) const {
    const float count = larger(static_cast<float>(aperture.end - aperture.first), 1);
    intensity[size.offset(at)] = sum.power() / (count * count);
    coherence[size.offset(at)] = power > 0 ? sum.power() / (count * power) : 0;
  }

  /// The highest intensity that a picture at any speed shows at a pixel.
  TESSERA_HD float brightest_at(int line, int row) const {
    float brightest = 0;
    for (int speed = 0; speed < size.z; ++speed)
      brightest = larger(brightest, intensity[size.offset({line, row, speed})]);
    return brightest * aperture_of({line, row, 0}).gain();
  }

  /// What turns a pixel's sum into IQ: it takes out the carrier of the way there and back. It averages the waves.
  TESSERA_HD Complex mixer(const Aperture& aperture) const {
    const float angle = -2 * aperture.range * trials[0].per_distance * turn;
    const float gain = 1 / static_cast<float>(waves_added());
    return {gain * cosf(angle), gain * sinf(angle)};
  }
};

/// One pixel of a frame.
struct Spot {
  float intensity = 0, coherence = 0;
  int line = 0, row = 0;

  /// Of two that are equally bright, the earlier.
  TESSERA_HD bool outshines(const Spot& other) const {
    if (intensity != other.intensity) return intensity > other.intensity;
    return row < other.row || (row == other.row && line < other.line);
  }
};

/// Sums over some pixels of one frame.
struct Focus {
  float intensity = 0, coherence = 0, weighted_coherence = 0, squared_coherence = 0, pixels = 0;
  Spot brightest{};

  TESSERA_HD void add(const Spot& spot) {
    intensity += spot.intensity;
    coherence += spot.coherence;
    weighted_coherence += spot.intensity * spot.coherence;
    squared_coherence += spot.coherence * spot.coherence;
    pixels += 1;
    if (spot.outshines(brightest)) brightest = spot;
  }
};

/// A box of lines and rows, cut into tiles. Only the pixels that are shown between `low` and `high` count.
struct Tiling {
  Box box;
  Extent count;
  Point low{-FLT_MAX, -FLT_MAX}, high{FLT_MAX, FLT_MAX};

  TESSERA_HD Box tile(int index) const {
    const Voxel which = count.voxel(index);
    Box one = box;
    for (int axis = 0; axis < 2; ++axis) {
      const int begin = box.size[axis] * which[axis] / count[axis];
      one.corner[axis] += begin;
      one.size[axis] = box.size[axis] * (which[axis] + 1) / count[axis] - begin;
    }
    return one;
  }
  TESSERA_HD bool counts(Point pixel) const {
    return pixel.x >= low.x && pixel.x < high.x && pixel.z >= low.z && pixel.z < high.z;
  }
};

/// The dB from black to white in 8 bits.
constexpr double grey_range = 60;

/// That far below `reference` to 0, and `reference` to 255.
TESSERA_HD std::uint8_t grey_level(float intensity, float reference) {
  return static_cast<std::uint8_t>(smaller(255, larger(0, 255.5F + 18.457516F * logarithm(intensity / reference))));
}

constexpr int pair_bins = 511, largest_window = 64;

/// Windows side by side. A pair is two pixels of one window, the second `step` from the first.
struct Windows {
  Voxel corner, step;
  Extent each, count;
  int groups = 1;  ///< They are summed in this many runs, each of neighbours.

  TESSERA_HD int group_of(int window) const { return static_cast<int>(std::int64_t{window} * groups / count.count()); }

  /// The places of the first pixels of a window's pairs.
  TESSERA_HD Box firsts(int window) const {
    return {{corner.x + window % count.x * each.x + (step.x < 0 ? -step.x : 0),
             corner.y + window / count.x * each.y + (step.y < 0 ? -step.y : 0), 0},
            {each.x - (step.x < 0 ? -step.x : step.x), each.y - (step.y < 0 ? -step.y : step.y), 1}};
  }
};

/// Of a group of windows in one frame. All but the last are sums over their histograms, in whole numbers and so exact.
struct Texture {
  std::int64_t energy = 0, contrast = 0, mean = 0;
  std::uint32_t brightest = 0;  ///< The highest among a frame's groups is the frame's brightest pixel.

  bool operator==(const Texture&) const = default;
};

}  // namespace tessera::soundspeed
