// Estimates from a stratified random sample (Olofsson et al. 2014).
//
// The strata need not be the map's classes, as when it has been corrected since the sample was drawn. So all estimates
// are ratios of indicators (Stehman 2014), which give Olofsson's formulas where they are. As there, the population is
// taken to be far larger than the sample.
#pragma once

#include <functional>
#include <map>

#include "core/labels/label_image.hpp"

namespace tessera::accuracy {

struct Estimate {
  double value = 0;
  double ci95 = 0;  ///< Half the width of the 95% confidence interval.
};

/// What was seen at a point. A map that has no class there gives 0.
struct Observation {
  Label mapped = 0, truth = 0;
  auto operator<=>(const Observation&) const = default;
};

struct Stratum {
  double area = 0;
  std::map<Observation, double> counts{};

  double points() const;
};

class StratifiedSample {
 public:
  /// Strata without points are left out, and the estimates are of the rest. One with a single point adds no variance.
  explicit StratifiedSample(std::vector<Stratum> strata);

  /// Of the strata that have points.
  double area() const { return area_; }

  /// The share of that area which truly is of a class.
  Estimate share(Label one) const;
  Estimate overall_accuracy() const;
  /// These are NaN for a class that no point is mapped as, or truly is.
  Estimate users_accuracy(Label one) const;
  Estimate producers_accuracy(Label one) const;
  double f1(Label one) const;
  /// How many points have a true class, and if that is given, a mapped one.
  double points(Label truth, std::optional<Label> mapped = {}) const;

 private:
  using Indicator = std::function<double(Observation)>;
  Estimate ratio(const Indicator& numerator, const Indicator& denominator) const;

  std::vector<Stratum> strata_;
  double area_ = 0;
};

}  // namespace tessera::accuracy
