#pragma once

// Measures a try from its joint histogram, decides whether it is kept, and works out the next force. It runs on the
// device that holds the images, so a flow takes its steps without waiting for the host.

#include <numbers>

#include "core/base/scalar.hpp"
#include "core/methods/registration/similarity.hpp"

namespace tessera::registration {

/// How alike two images are.
struct MetricValue {
  double score = -INFINITY;  ///< What the force raises.
  double information = 0;    ///< Mutual information in nats, after a Parzen blur of one bin.
  float overlap = 0;         ///< The voxels that they have in common.
  float concordance = 0;     ///< Lin's (1989): 1 for equal intensities, and 0 for unrelated ones.
};

/// The state of a flow at one level. The flags are the gates of the passes that follow a judgement.
struct OptimizerState {
  static constexpr int remembered = 16;

  MetricValue best{};
  float length = 0;  ///< Of the next try.
  float longest = 0, shortest = 0, least_jacobian = -INFINITY;
  int iterations = 0, most_iterations = 0, regriddings = 0;
  int trying = 1, kept = 0, regrid = 0, pulling = 0;
  float scores[remembered]{};  ///< The best after each of the last tries, by their number.

  // The sortable bits of minima that passes gather.
  std::uint32_t jacobians[2]{~0U, ~0U};  ///< Of the last try: since the last regridding, and in all.
  std::uint32_t fastest[2]{~0U, ~0U};    ///< Of what `Rate` returns.

  /// Keeps a try if it raised the score and folded nothing. The first, of length 0, only measures.
  TESSERA_HD void decide(const MetricValue& match) {
    constexpr float regrid_below = 0.5F;
    constexpr float fold_margin = 0.02F;
    const float since_regridding = from_sortable_bits(jacobians[0]);
    const float in_all = from_sortable_bits(jacobians[1]);
    kept = match.score > best.score && !(in_all < smaller(fold_margin, least_jacobian)) ? 1 : 0;
    regrid = kept != 0 && since_regridding < regrid_below ? 1 : 0;
    regriddings += regrid;
    if (kept != 0) {
      best = match;
      least_jacobian = in_all;
      fastest[0] = ~0U;
    }
    length = iterations == 0 ? longest : kept != 0 ? smaller(1.2F * length, longest) : length / 2;
    scores[iterations % remembered] = static_cast<float>(best.score);
    ++iterations;
    trying = iterations < most_iterations && length > shortest ? 1 : 0;
    pulling = kept & trying;
    for (auto& least : jacobians) least = ~0U;
  }
};

struct MetricEvaluation {
  std::int64_t* counts;  ///< Left as zeros, for the next try.
  int bins;
  Force force;
  OptimizerState* optimizer;
  /// After a try that is kept, for each pair of bins: the slope of the score in a voxel's warped intensity, times the
  /// overlap. Local correlation has no such table.
  float* table;
};

/// Room that all of a team can reach. Each table has three rows of zeros before and after it.
struct MetricScratch {
  static constexpr int margin = 3 * table_side;

  float tables[2][table_size + 2 * margin];
  float fixed[table_side], warped[table_side];
  double information[table_side];
};

/// A Gaussian of one bin, and its slope.
TESSERA_HD float blurred(const float* at, int stride) {
  return 0.399050F * at[0] + 0.242036F * (at[-stride] + at[stride]) + 0.054006F * (at[-2 * stride] + at[2 * stride]) +
         0.004433F * (at[-3 * stride] + at[3 * stride]);
}
TESSERA_HD float blurred_slope(const float* at) {
  return 0.242036F * (at[1] - at[-1]) + 2 * 0.054006F * (at[2] - at[-2]) + 3 * 0.004433F * (at[3] - at[-3]);
}

/// To a few parts in 10^7, for a normal float. Unlike the libraries', it is the same on both devices and vectorises.
TESSERA_HD float quick_log(float value) {
  std::int32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  const int exponent = (bits - 0x3F3504F3) >> 23;
  bits -= exponent * (1 << 23);
  float mantissa = 0;
  std::memcpy(&mantissa, &bits, sizeof bits);
  const float ratio = (mantissa - 1) / (mantissa + 1);
  const float square = ratio * ratio;
  return static_cast<float>(exponent) * std::numbers::ln2_v<float> +
         2 * ratio * (1 + square * (1.0F / 3 + square * (1.0F / 5 + square / 7)));
}

template <class T>
TESSERA_HD T sum_of(const T* values, int count, int stride = 1) {
  T sum = 0;
  for (int i = 0; i < count; ++i, values += stride) sum += *values;
  return sum;
}

/// The mean squared difference of two images with these histograms, were they unrelated.
TESSERA_HD float unrelated_difference(const MetricScratch& room, int bins, float total) {
  float fixed = 0;
  float warped = 0;
  float squares = 0;
  for (int bin = 0; bin < bins + 2 * spare_bins; ++bin) {
    const auto place = static_cast<float>(bin);
    fixed += place * room.fixed[bin];
    warped += place * room.warped[bin];
    squares += place * place * (room.fixed[bin] + room.warped[bin]);
  }
  // The blur has added a bin squared to each variance.
  const float in_bins = squares / total - 2 * (fixed / total) * (warped / total) - 2;
  return larger(in_bins, 1e-3F) / static_cast<float>((bins - 1) * (bins - 1));
}

/// Leaves the blurred histogram in the room's first table, with its sums along both axes.
template <class Team>
TESSERA_HD void blur_histogram(const Team& team, std::int64_t* counts, int side, MetricScratch& room) {
  const int cells = side * table_side;
  float* joint = room.tables[0] + MetricScratch::margin;
  float* spare = room.tables[1] + MetricScratch::margin;
  team.each(MetricScratch::margin, [=](int i) {
    joint[-1 - i] = 0;
    joint[cells + i] = 0;
    spare[-1 - i] = 0;
    spare[cells + i] = 0;
  });
  team.each(cells, [=](int i) {
    joint[i] = static_cast<float>(counts[i]);
    counts[i] = 0;
  });
  // Where a row's blur wraps around, it reads spare bins.
  team.each(cells, [=](int i) { spare[i] = blurred(joint + i, 1); });
  team.each(cells, [=](int i) { joint[i] = blurred(spare + i, table_side); });
  team.each(table_side, [&](int i) {
    room.fixed[i] = i < side ? sum_of(joint + i * table_side, side) : 0;
    room.warped[i] = sum_of(joint + i, side, table_side);
  });
}

/// `team.each(count, body)` calls `body(i)` for each number below `count`, and waits for the whole team.
template <class Team>
TESSERA_HD void evaluate_metric(const Team& team, const MetricEvaluation j, MetricScratch& room) {
  if (j.optimizer->trying == 0) {
    return team.each(1, [=](int) {
      j.optimizer->kept = 0;
      j.optimizer->pulling = 0;
    });
  }
  const int side = j.bins + 2 * spare_bins;
  const int cells = side * table_side;
  float* joint = room.tables[0] + MetricScratch::margin;
  float* ratios = room.tables[1] + MetricScratch::margin;
  blur_histogram(team, j.counts, side, room);
  const float total = 1 + sum_of(room.fixed, side);
  const float share = 1 / total;
  team.each(cells, [&](int i) {
    constexpr float least = 1e-10F;
    const float fixed = room.fixed[i / table_side] * share + least * table_side;
    const float warped = room.warped[i % table_side] * share + least * table_side;
    ratios[i] = quick_log((joint[i] * share + least) / (fixed * warped));
    joint[i] *= ratios[i] * share;
  });
  team.each(side, [&](int i) { room.information[i] = sum_of(joint + i, side, table_side); });
  team.each(1, [&](int) {
    const double information = sum_of(room.information, side);
    const double difference = static_cast<double>(j.counts[squares_place]) / total;
    const double correlation = static_cast<double>(j.counts[correlations_place]) / total;
    const double score = j.force == Force::difference    ? -difference
                         : j.force == Force::correlation ? correlation
                                                         : information;
    const float concordance = 1 - static_cast<float>(difference) / unrelated_difference(room, j.bins, total);
    j.optimizer->decide({score, information, total / full_count, concordance});
    j.counts[squares_place] = 0;
    j.counts[correlations_place] = 0;
  });
  if (j.optimizer->pulling == 0 || j.force == Force::correlation) return;

  const auto steps = static_cast<float>(j.bins - 1);
  if (j.force == Force::difference) {
    return team.each(cells, [=](int i) {
      const int row = i / table_side;
      const int column = i % table_side;
      j.table[i] = static_cast<float>(2 * (row - column)) / steps;
    });
  }
  team.each(cells, [=](int i) { joint[i] = steps * blurred_slope(ratios + i); });
  team.each(cells, [=](int i) { j.table[i] = blurred(joint + i, table_side); });
}

}  // namespace tessera::registration
