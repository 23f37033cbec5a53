#pragma once

// The speed at which a score is highest, and how sure that is.

#include <optional>
#include <span>
#include <vector>

#include "core/image/interval.hpp"

namespace tessera::soundspeed {

/// A weighted mean for each trial speed, kept as sums so that those of several places can be joined.
struct Mean {
  std::vector<double> sums, weights;

  std::vector<double> scores() const;
};

Mean total_of(std::span<const Mean> parts);

/// The top of the parabola through the highest score and its neighbours. None if that is at an end.
std::optional<double> peak_of(const std::vector<double>& speeds, const std::vector<double>& scores);

/// The share of the parts that each score higher at their common peak than they do on average far from it.
double share_agreeing(std::span<const Mean> parts);

/// The standard error of the peak of some parts together, from leaving out each in turn (the jackknife).
/// None if there are fewer than three, or if the peak is lost without one of them.
std::optional<double> peak_error(const std::vector<double>& speeds, std::span<const Mean> parts);

/// The speeds around that peak that hold the true one 95 times in 100. `floor` is the standard error, in m/s, of
/// what all parts have in common, which leaving them out cannot show.
std::optional<Interval> peak_interval(const std::vector<double>& speeds, std::span<const Mean> parts, double floor);

}  // namespace tessera::soundspeed
