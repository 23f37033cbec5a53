#include "core/methods/soundspeed/peak.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::soundspeed {
namespace {

void add_times(Mean& mean, const Mean& part, double factor) {
  mean.sums.resize(part.sums.size());
  mean.weights.resize(part.sums.size());
  for (std::size_t i = 0; i < part.sums.size(); ++i) {
    mean.sums[i] += factor * part.sums[i];
    mean.weights[i] += factor * part.weights[i];
  }
}

/// The 97.5th percentile of Student's t, within 1% from two degrees of freedom on.
double student_factor(double freedom) { return 1.96 + 2.31 / freedom + 4.75 / (freedom * freedom); }

}  // namespace

std::vector<double> Mean::scores() const {
  std::vector<double> all(sums.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = weights[i] > 0 ? sums[i] / weights[i] : 0;
  return all;
}

Mean total_of(std::span<const Mean> parts) {
  Mean total;
  for (const Mean& part : parts) add_times(total, part, 1);
  return total;
}

std::optional<double> peak_of(const std::vector<double>& speeds, const std::vector<double>& scores) {
  const auto at = std::ranges::max_element(scores) - scores.begin();
  if (at == 0 || at + 1 == std::ssize(scores)) return {};
  const double before = (scores[at] - scores[at - 1]) / (speeds[at] - speeds[at - 1]);
  const double after = (scores[at + 1] - scores[at]) / (speeds[at + 1] - speeds[at]);
  if (before == after) return speeds[at];
  return (speeds[at - 1] + speeds[at]) / 2 + (speeds[at + 1] - speeds[at - 1]) / 2 * before / (before - after);
}

double share_agreeing(std::span<const Mean> parts) {
  const std::vector<double> total = total_of(parts).scores();
  const auto top = std::ranges::max_element(total) - total.begin();
  const auto agrees = [&](const Mean& part) {
    const std::vector<double> scores = part.scores();
    double lead = 0;
    for (int i = 0; i < std::ssize(scores); ++i)
      lead += 7 * std::abs(i - top) > std::ssize(scores) ? scores[top] - scores[i] : 0;
    return lead > 0;
  };
  return static_cast<double>(std::ranges::count_if(parts, agrees)) / static_cast<double>(parts.size());
}

std::optional<double> peak_error(const std::vector<double>& speeds, std::span<const Mean> parts) {
  if (parts.size() < 3) return {};
  const Mean total = total_of(parts);
  const auto count = static_cast<double>(parts.size());
  double sum = 0;
  double squares = 0;
  for (const Mean& part : parts) {
    Mean rest = total;
    add_times(rest, part, -1);
    const auto peak = peak_of(speeds, rest.scores());
    if (!peak) return {};
    sum += *peak;
    squares += *peak * *peak;
  }
  return std::sqrt(std::max(0.0, squares - sum * sum / count) * (count - 1) / count);
}

std::optional<Interval> peak_interval(const std::vector<double>& speeds, std::span<const Mean> parts, double floor) {
  const auto error = peak_error(speeds, parts);
  const auto peak = error ? peak_of(speeds, total_of(parts).scores()) : std::nullopt;
  if (!peak) return {};
  const double margin = std::hypot(student_factor(static_cast<double>(parts.size()) - 1) * *error, 1.96 * floor);
  return Interval{*peak - margin, *peak + margin};
}

}  // namespace tessera::soundspeed
