#include "core/methods/change/decision.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.hpp"

namespace tessera::change {
namespace {

using Values = std::vector<double>;

bool could_be_light(double gain) { return gain > 1 / 2.5 && gain < 2.5; }

double total_of(const Values& weights) { return std::accumulate(weights.begin(), weights.end(), 0.0); }

/// The value under which lies this share of the weight.
double weighted_quantile(const Values& values, const Values& weights, double share) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return values[i]; });
  double left = share * total_of(weights);
  for (const std::size_t i : order) {
    left -= weights[i];
    if (left <= 0) return values[i];
  }
  return values[order.back()];
}

/// One band of all objects, at both dates.
struct Band {
  Values before, after;
};

/// The band in the dates' own values, unless their units plainly differ.
Band band_of(const Dates& dates, int which) {
  Band band;
  for (std::size_t first = which; first < dates.means.size(); first += std::size_t{2} * dates.bands) {
    band.before.push_back(dates.means[first]);
    band.after.push_back(dates.means[first + dates.bands]);
  }
  const double gain =
      weighted_quantile(band.before, dates.areas, 0.99) / weighted_quantile(band.after, dates.areas, 0.99);
  if (std::isnormal(gain) && gain > 0 && !could_be_light(gain)) {
    for (double& value : band.after) value *= gain;
  }
  return band;
}

/// The correlation between the dates, or 0 if their contrasts are further apart than light would make them.
double likeness_of(const Band& band, const Values& weights) {
  const auto mean_of = [&](const Values& values) {
    return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) / total_of(weights);
  };
  const double mean_before = mean_of(band.before);
  const double mean_after = mean_of(band.after);
  double products = 0;
  double squares_before = 0;
  double squares_after = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double before = band.before[i] - mean_before;
    const double after = band.after[i] - mean_after;
    products += weights[i] * before * after;
    squares_before += weights[i] * before * before;
    squares_after += weights[i] * after * after;
  }
  return could_be_light(std::sqrt(squares_before / squares_after))
             ? products / std::sqrt(squares_before * squares_after)
             : 0;
}

/// The areas of the objects on one side of a decision, and 0 for the others.
Values areas_where(const Dates& dates, const Decision& decision, bool changed) {
  Values areas = dates.areas;
  for (std::size_t i = 0; i < areas.size(); ++i) areas[i] = decision.has_changed(i) == changed ? areas[i] : 0;
  return areas;
}

enum class Sense : std::uint8_t { right, unclear, inverted };

/// What is called unchanged should have moved less than the rest. In other light it need not have; but each of its
/// bands is then correlated with itself, and more so than in the rest.
Sense sense_of(const Dates& dates, const Decision& decision) {
  const Values changed = areas_where(dates, decision, true);
  const Values unchanged = areas_where(dates, decision, false);
  if (total_of(changed) == 0 || total_of(unchanged) == 0) return Sense::right;
  double likeness = 0;
  double likeness_of_rest = 0;
  Values distances(dates.areas.size());
  for (int which = 0; which < dates.bands; ++which) {
    const Band band = band_of(dates, which);
    likeness += likeness_of(band, unchanged) / dates.bands;
    likeness_of_rest += likeness_of(band, changed) / dates.bands;
    for (std::size_t i = 0; i < distances.size(); ++i) distances[i] += std::pow(band.after[i] - band.before[i], 2);
  }
  if (likeness > 0.8 || weighted_quantile(distances, unchanged, 0.5) <= weighted_quantile(distances, changed, 0.5))
    return Sense::right;
  // A few objects can look alike by chance.
  const bool rest_is_wide = total_of(changed) > 0.12 * total_of(dates.areas);
  return rest_is_wide && likeness_of_rest > likeness ? Sense::inverted : Sense::unclear;
}

Decision fitted_to(const Dates& dates, const Values& weights) {
  Decision decision{alteration_of(dates, weights), 0, {}};
  // Otsu's threshold parts anything in two, mere noise too.
  decision.threshold =
      std::max(otsu_threshold(decision.alteration.magnitudes, dates.areas), chance_magnitude(dates.bands));
  return decision;
}

std::string qc_failure(const Dates& dates, const Decision& decision) {
  if (const double best = decision.alteration.correlations[0]; best < 0.8)
    return text(
        "even the ground that seems unchanged looks unlike between the dates (a correlation of {:.2f}); check their "
        "place, clouds and season",
        best);
  if (const double share = changed_area(dates, decision) / total_of(dates.areas); share > 0.35)
    return text(
        "{:.0f}% of the ground seems changed, too much to be sure which part has stayed the same; a wider scene "
        "would tell",
        100 * share);
  return {};
}

}  // namespace

Decision decide(const Dates& dates, std::optional<double> threshold) {
  Decision decision = fitted_to(dates, dates.areas);
  Sense sense = sense_of(dates, decision);
  if (sense == Sense::inverted) {
    const Decision second = fitted_to(dates, areas_where(dates, decision, true));
    if (changed_area(dates, second) > 0 && sense_of(dates, second) == Sense::right) {
      decision = second;
      sense = Sense::right;
    }
  }
  decision.threshold = threshold.value_or(decision.threshold);
  decision.doubt = sense == Sense::right
                       ? qc_failure(dates, decision)
                       : "what seems unchanged differs more between the dates than what seems changed; "
                         "either their light or season differs much, or the map is its own negative";
  return decision;
}

double changed_area(const Dates& dates, const Decision& decision) {
  return total_of(areas_where(dates, decision, true));
}

}  // namespace tessera::change
