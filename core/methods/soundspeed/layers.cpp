#include "core/methods/soundspeed/layers.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>

namespace tessera::soundspeed {
namespace {

using Terms = Eigen::Matrix<double, most_layers, 1>;

/// A smaller step between layers, in m/s, is within what speckle alone gives.
constexpr double least_step = 20;
/// How much a further layer or a lag must lower the misfit, in units of one band's variance.
constexpr double layer_evidence = 25, lag_evidence = 16;

/// From fat to cartilage, with room to spare. A layer outside this has been fitted to stray bands.
constexpr Interval possible_speeds{900, 2200};

/// A band with the weight that it has in a fit.
struct Sample {
  double depth, speed, weight;
};

/// A band's own error comes from few strips and is itself noisy, so it is pooled with those of its neighbours.
/// Speeds and errors are divided by `scale`.
std::vector<Sample> samples_of(const std::vector<Band>& profile, double scale) {
  constexpr double least_variance = 1;
  std::vector<Sample> samples;
  for (int i = 0; i < std::ssize(profile); ++i) {
    const int first = std::max(0, i - 1);
    const int last = std::min(i + 1, static_cast<int>(profile.size()) - 1);
    double pooled = 0;
    for (int j = first; j <= last; ++j) pooled += profile[j].error * profile[j].error / (last - first + 1);
    const double variance = least_variance + std::max(pooled, profile[i].error * profile[i].error) / (scale * scale);
    samples.push_back({profile[i].depth, profile[i].speed / scale, 1 / variance});
  }
  return samples;
}

/// Squared speeds that are a sum of known terms, each by a factor.
struct LinearFit {
  Terms factors = Terms::Zero();
  double misfit = HUGE_VAL;  ///< The weighted sum of squared differences in speed.
};

template <class TermsAt>
LinearFit fit_squares(const std::vector<Sample>& samples, const TermsAt& terms_at) {
  Eigen::Matrix<double, most_layers, most_layers> normal = decltype(normal)::Identity() * 1e-12;
  Terms right = Terms::Zero();
  for (const Sample& sample : samples) {
    const Terms terms = terms_at(sample.depth);
    normal += sample.weight * terms * terms.transpose();
    right += sample.weight * sample.speed * sample.speed * terms;
  }
  LinearFit fit{normal.ldlt().solve(right), 0};
  for (const Sample& sample : samples) {
    const double difference = std::sqrt(std::max(0.0, fit.factors.dot(terms_at(sample.depth)))) - sample.speed;
    fit.misfit += sample.weight * difference * difference;
  }
  return fit;
}

struct LayerFit {
  Medium medium;
  double misfit = HUGE_VAL;
};

/// Every layer needs two bands of its own to have a speed.
bool has_bands_in_each(const std::vector<Sample>& samples, const std::vector<double>& boundaries) {
  std::array<int, most_layers> counts{};
  for (const Sample& sample : samples)
    ++counts[std::ranges::upper_bound(boundaries, sample.depth) - boundaries.begin()];
  return *std::min_element(counts.begin(), counts.begin() + std::ssize(boundaries) + 1) >= 2;
}

LayerFit fit_speeds(const std::vector<Sample>& samples, std::vector<double> boundaries) {
  std::ranges::sort(boundaries);
  if (!has_bands_in_each(samples, boundaries)) return {};
  const int layers = static_cast<int>(boundaries.size()) + 1;
  Medium medium{{}, std::move(boundaries)};
  const LinearFit fit = fit_squares(samples, [&](double depth) {
    Terms shares = Terms::Zero();
    for (int layer = 0; layer < layers; ++layer) shares[layer] = medium.share_of(layer, depth);
    return shares;
  });
  for (int layer = 0; layer < layers; ++layer) medium.speeds.push_back(std::sqrt(std::max(1.0, fit.factors[layer])));
  return {medium, fit.misfit};
}

/// Adds the best boundary to some that stay: first at each band, then ever more finely around the best of those.
LayerFit fit_one_more(const std::vector<Sample>& samples, const std::vector<double>& fixed) {
  LayerFit best;
  double best_depth = 0;
  const auto consider = [&](double depth) {
    std::vector<double> boundaries = fixed;
    boundaries.push_back(depth);
    if (LayerFit fit = fit_speeds(samples, std::move(boundaries)); fit.misfit < best.misfit) {
      best = std::move(fit);
      best_depth = depth;
    }
  };
  for (const Sample& sample : samples) consider(sample.depth);
  double step = (samples.back().depth - samples.front().depth) / static_cast<double>(samples.size());
  for (int halving = 0; halving < 6 && std::isfinite(best.misfit); ++halving) {
    step /= 2;
    const double centre = best_depth;
    consider(centre - step);
    consider(centre + step);
  }
  return best;
}

/// One layer more than `fewer` has, with each boundary placed again in turn.
LayerFit fit_next(const std::vector<Sample>& samples, const LayerFit& fewer) {
  LayerFit best = fit_one_more(samples, fewer.medium.boundaries);
  const auto count = std::ssize(best.medium.boundaries);
  for (int turn = 0; count > 1 && turn < 3 * count; ++turn) {
    std::vector<double> others = best.medium.boundaries;
    others.erase(others.begin() + turn % count);
    if (LayerFit fit = fit_one_more(samples, others); fit.misfit < best.misfit) best = std::move(fit);
  }
  return best;
}

bool has_clear_steps(const Medium& medium) {
  const auto alike = [](double upper, double lower) { return std::abs(upper - lower) < least_step; };
  const auto possible = [](double speed) { return speed > possible_speeds.low && speed < possible_speeds.high; };
  return std::ranges::all_of(medium.speeds, possible) &&
         std::ranges::adjacent_find(medium.speeds, alike) == medium.speeds.end();
}

/// Whether a richer account lowers the misfit by `evidence` variances. Bands that scatter more than their errors say
/// raise the bar.
bool is_better(double misfit, double than, std::size_t bands, double evidence) {
  const double variance = std::max(1.0, misfit / std::max(1.0, static_cast<double>(bands) - 3));
  return than - misfit > evidence * variance;
}

/// The root mean square, in m/s, of the part of a misfit that twice the bands' errors do not explain.
double excess(double misfit, const std::vector<Sample>& samples) {
  double weights = 0;
  for (const Sample& sample : samples) weights += sample.weight;
  return std::sqrt(std::max(0.0, misfit - 4 * static_cast<double>(samples.size())) / weights);
}

}  // namespace

std::optional<Layering> explain(const std::vector<Band>& profile, int layers, double shown_speed) {
  if (profile.size() < 4) return {};
  // The limits above are those of soft tissue, so the fit is made at its speeds.
  const double scale = shown_speed / nominal_speed;
  const std::vector<Sample> samples = samples_of(profile, scale);

  // With a lag, the squared speed falls short by the lag's share of the echo's time.
  const LinearFit lagged = fit_squares(samples, [](double depth) { return Terms(1, -1 / depth, 0, 0); });
  LayerFit chosen = fit_speeds(samples, {});
  LayerFit richer = chosen;
  const bool slopes = is_better(lagged.misfit, chosen.misfit, samples.size(), lag_evidence);
  const Slope lag{2e-3 * lagged.factors[1] / lagged.factors[0] / shown_speed, scale * std::sqrt(lagged.factors[0])};
  double to_beat = std::abs(lag.seconds) < usual_lags.high ? lagged.misfit : chosen.misfit;
  for (int count = 2; count <= std::min(layers, most_layers); ++count) {
    richer = fit_next(samples, richer);
    if (!std::isfinite(richer.misfit)) break;
    if (!is_better(richer.misfit, to_beat, samples.size(), layer_evidence) || !has_clear_steps(richer.medium)) continue;
    chosen = richer;
    to_beat = richer.misfit;
  }
  chosen.medium.shown_speed = shown_speed;
  for (double& speed : chosen.medium.speeds) speed *= scale;
  if (chosen.medium.speeds.size() > 1 || !slopes)
    return Layering{chosen.medium, {}, scale * excess(chosen.misfit, samples)};
  return Layering{chosen.medium, lag, scale * excess(lagged.misfit, samples)};
}

}  // namespace tessera::soundspeed
