#include "core/methods/accuracy/estimator.hpp"

#include <cmath>

namespace tessera::accuracy {
namespace {

constexpr double z95 = 1.96;

double mean_in(const Stratum& stratum, const std::function<double(Observation)>& value) {
  double sum = 0;
  for (const auto& [seen, count] : stratum.counts) sum += count * value(seen);
  return sum / stratum.points();
}

double anywhere(Observation /*seen*/) { return 1; }

auto rightly(Label one) {
  return [one](Observation seen) { return seen.mapped == one && seen.truth == one; };
}

}  // namespace

double Stratum::points() const {
  double sum = 0;
  for (const auto& entry : counts) sum += entry.second;
  return sum;
}

StratifiedSample::StratifiedSample(std::vector<Stratum> strata) : strata_(std::move(strata)) {
  std::erase_if(strata_, [](const Stratum& stratum) { return stratum.counts.empty(); });
  for (const Stratum& stratum : strata_) area_ += stratum.area;
}

Estimate StratifiedSample::ratio(const Indicator& numerator, const Indicator& denominator) const {
  double above = 0;
  double below = 0;
  for (const Stratum& stratum : strata_) {
    above += stratum.area * mean_in(stratum, numerator);
    below += stratum.area * mean_in(stratum, denominator);
  }
  if (below == 0) return {NAN, NAN};
  const double value = above / below;
  const auto residual = [&](Observation seen) { return numerator(seen) - value * denominator(seen); };
  double variance = 0;
  for (const Stratum& stratum : strata_) {
    if (stratum.points() < 2) continue;
    const double mean = mean_in(stratum, residual);
    const double spread = mean_in(stratum, [&](Observation seen) { return std::pow(residual(seen) - mean, 2); });
    // Less is what rounding leaves of a stratum whose points all agree.
    if (spread < 1e-24) continue;
    variance += stratum.area * stratum.area * spread / (stratum.points() - 1);
  }
  return {value, z95 * std::sqrt(variance) / below};
}

Estimate StratifiedSample::share(Label one) const {
  return ratio([one](Observation seen) { return seen.truth == one; }, anywhere);
}

Estimate StratifiedSample::overall_accuracy() const {
  return ratio([](Observation seen) { return seen.mapped == seen.truth; }, anywhere);
}

Estimate StratifiedSample::users_accuracy(Label one) const {
  return ratio(rightly(one), [one](Observation seen) { return seen.mapped == one; });
}

Estimate StratifiedSample::producers_accuracy(Label one) const {
  return ratio(rightly(one), [one](Observation seen) { return seen.truth == one; });
}

double StratifiedSample::f1(Label one) const {
  return ratio(rightly(one),
               [one](Observation seen) { return (seen.mapped == one ? 0.5 : 0) + (seen.truth == one ? 0.5 : 0); })
      .value;
}

double StratifiedSample::points(Label truth, std::optional<Label> mapped) const {
  double sum = 0;
  for (const Stratum& stratum : strata_) {
    for (const auto& [seen, count] : stratum.counts)
      sum += seen.truth == truth && seen.mapped == mapped.value_or(seen.mapped) ? count : 0;
  }
  return sum;
}

}  // namespace tessera::accuracy
