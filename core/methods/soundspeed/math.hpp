#pragma once

// Delay-and-sum and the texture histograms, for one element at a time, for host and device.

#include "core/base/scalar.hpp"
#include "core/image/crop.hpp"

namespace tessera::soundspeed {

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

  TESSERA_HD Complex operator()(std::int64_t line, int output) const {
    const int centre = output / factor, first = centre < reach ? 0 : centre - reach,
              last = centre + reach < length ? centre + reach : length - 1;
    const Complex* tap = taps + output % factor * (2 * reach + 1) + reach - centre;
    Complex sum;
    for (int i = first; i <= last; ++i) {
      const float* sample = samples + (line * length + i) * channels;
      sum = product_plus(tap[i], {sample[0], channels == 2 ? sample[1] : 0}, sum);
    }
    return product_plus(sum, carrier[output]);
  }
};

/// The analytic signal between two samples: its envelope is a straight line, and its phase turns with the carrier.
struct alignas(16) Piece {
  Complex middle, slope;

  /// `half_turn` is the carrier's turn in half a sample.
  TESSERA_HD static Piece between(Complex before, Complex after, Complex half_turn) {
    const Complex a = product_plus(before, half_turn), b = product_plus(after, {half_turn.real, -half_turn.imaginary});
    return {{(a.real + b.real) / 2, (a.imaginary + b.imaginary) / 2}, {b.real - a.real, b.imaginary - a.imaginary}};
  }

  /// Adds the value at `offset`, from -0.5 to 0.5. The carrier turns at most a quarter in a sample, so short series do.
  TESSERA_HD Complex added_to(Complex sum, float offset, float turn) const {
    const float angle = offset * turn, square = angle * angle;
    const Complex phase{multiply_add(square, multiply_add(square, 0.0407F, -0.4999F), 1),
                        angle * multiply_add(square, -0.1624F, 1)};
    return product_plus(
        {multiply_add(offset, slope.real, middle.real), multiply_add(offset, slope.imaginary, middle.imaginary)}, phase,
        sum);
  }
};

/// When a wave reaches (x, z), in pieces of the record, for one trial speed.
struct alignas(16) Arrival {
  float per_x, per_z, start;
  float per_distance;  ///< For the way back.

  TESSERA_HD float at(float x, float z) const { return multiply_add(x, per_x, multiply_add(z, per_z, start)); }
};

/// Lengths are in columns, which are half a pitch wide; element e lies on column 2e. A row is a time of flight, so its
/// depth grows with the trial speed, but the same elements serve it at every speed.
struct Beamformer {
  Extent size;  ///< Columns, rows and trial speeds.
  int elements, waves;
  int pieces;  ///< For each element and wave. The first and the last are zero, and stand for all that was not recorded.
  float first_depth, row_step, aperture, turn;
  const Piece* signal;      ///< By element, then wave.
  const Arrival* arrivals;  ///< By speed, then wave.
  const float* stretches;   ///< Each speed over the nominal one.
  float *intensity, *coherence;

  TESSERA_HD float nominal_depth(int row) const { return first_depth + row_step * static_cast<float>(row); }
  /// How many columns from a pixel an element may be.
  TESSERA_HD int reach(int row) const {
    return static_cast<int>(smaller(larger(nominal_depth(row) * aperture, 2), 1e6F));
  }
  TESSERA_HD int first_element(Voxel at) const { return at.x > reach(at.y) ? (at.x - reach(at.y) + 1) / 2 : 0; }
  TESSERA_HD int end_element(Voxel at) const {
    return (at.x + reach(at.y)) / 2 < elements ? (at.x + reach(at.y)) / 2 + 1 : elements;
  }

  TESSERA_HD float inside_record(float time) const { return smaller(larger(time, 0), static_cast<float>(pieces - 1)); }

  /// `power` is the sum over elements of their squared magnitudes.
  TESSERA_HD void store(Voxel at, Complex sum, float power) const {
    const auto count = static_cast<float>(end_element(at) - first_element(at));
    intensity[size.offset(at)] = sum.power() / (count * count);
    coherence[size.offset(at)] = power > 0 ? sum.power() / (count * power) : 0;
  }
};

/// Over the region of one frame.
struct Focus {
  double intensity = 0, coherence = 0, weighted_coherence = 0;
  float brightest = 0;
};

/// 60 dB below `reference` to 0, and `reference` to 255.
TESSERA_HD std::uint8_t grey_level(float intensity, float reference) {
  return static_cast<std::uint8_t>(smaller(255, larger(0, 255.5F + 18.457516F * logarithm(intensity / reference))));
}

constexpr int pair_bins = 511, largest_window = 64;

/// Windows side by side. A pair is two pixels of one window, the second `step` from the first.
struct Windows {
  Voxel corner, step;
  Extent each, count;

  /// The places of the first pixels of a window's pairs.
  TESSERA_HD Box firsts(int window) const {
    return {{corner.x + window % count.x * each.x + (step.x < 0 ? -step.x : 0),
             corner.y + window / count.x * each.y + (step.y < 0 ? -step.y : 0), 0},
            {each.x - (step.x < 0 ? -step.x : step.x), each.y - (step.y < 0 ? -step.y : step.y), 1}};
  }
};

/// Of one frame. All but the last are sums over its windows' histograms, in whole numbers and so exact.
struct Texture {
  std::int64_t energy = 0, contrast = 0, mean = 0;
  std::uint32_t brightest = 0;  ///< In the whole frame.

  bool operator==(const Texture&) const = default;
};

}  // namespace tessera::soundspeed
