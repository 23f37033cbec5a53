#include "core/methods/change/mad.hpp"

#include <Eigen/Dense>
#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/compute/otsu.hpp"

namespace tessera::change {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// As a share of a band's variance.
constexpr double ridge = 1e-3;
constexpr int most_iterations = 50;
/// The variates are fitted to no more objects than this.
constexpr Eigen::Index most_fitted = 100'000;

/// The chance that a chi-square of these degrees of freedom is larger (Abramowitz and Stegun 1964, 26.4.4 and 26.4.5).
double chi_square_tail(double value, int degrees) {
  const bool odd = degrees % 2 == 1;
  double tail = odd ? std::erfc(std::sqrt(value / 2)) : 0;
  double term = std::exp(-value / 2) * (odd ? std::sqrt(2 * value / std::numbers::pi) : 1);
  for (int next = odd ? 3 : 2; next <= degrees; next += 2) {
    tail += term;
    term *= value / next;
  }
  return tail;
}

/// The map from an object's means to differences of unit variance.
struct Variates {
  VectorXd centre, correlations;
  MatrixXd differences;

  VectorXd chi_squares(const MatrixXd& objects) const {
    return (differences * (objects.colwise() - centre)).colwise().squaredNorm();
  }
};

/// Canonical correlation, as the singular values of the whitened covariance between the dates. An object is a column.
Variates fit_variates(const MatrixXd& objects, const VectorXd& weights, const VectorXd& noise) {
  const Eigen::Index bands = objects.rows() / 2;
  const VectorXd centre = objects * weights / weights.sum();
  const MatrixXd centred = objects.colwise() - centre;
  MatrixXd covariance = centred * weights.asDiagonal() * centred.transpose() / weights.sum();
  covariance.diagonal() += noise;
  const auto whitening = [&](Eigen::Index first) -> MatrixXd {
    return MatrixXd(covariance.block(first, first, bands, bands))
        .llt()
        .matrixL()
        .solve(MatrixXd::Identity(bands, bands));
  };
  const MatrixXd before = whitening(0);
  const MatrixXd after = whitening(bands);
  const Eigen::JacobiSVD<MatrixXd, Eigen::NoQRPreconditioner> pairs(
      before * covariance.topRightCorner(bands, bands) * after.transpose(), Eigen::ComputeFullU | Eigen::ComputeFullV);
  MatrixXd differences(bands, 2 * bands);
  differences << pairs.matrixU().transpose() * before, -pairs.matrixV().transpose() * after;
  for (Eigen::Index i = 0; i < bands; ++i) differences.row(i) /= std::sqrt(2 * (1 - pairs.singularValues()[i]));
  return {centre, pairs.singularValues(), differences};
}

}  // namespace

Alteration alteration_of(const Dates& dates, const std::vector<double>& weights) {
  const int bands = dates.bands;
  const MatrixXd all = MatrixXd::Map(dates.means.data(), Eigen::Index{2} * bands, std::ssize(weights));
  std::vector<Eigen::Index> counted;
  for (Eigen::Index i = 0; i < all.cols(); ++i) {
    if (weights[i] > 0) counted.push_back(i);
  }
  const Eigen::Index step = 1 + std::ssize(counted) / most_fitted;
  const Eigen::Index fitted = (std::ssize(counted) + step - 1) / step;
  MatrixXd some(all.rows(), fitted);
  VectorXd sizes(fitted);
  for (Eigen::Index i = 0; i < fitted; ++i) {
    some.col(i) = all.col(counted[i * step]);
    sizes[i] = weights[counted[i * step]];
  }
  VectorXd noise =
      (some.colwise() - some.rowwise().mean()).rowwise().squaredNorm() * (ridge / static_cast<double>(fitted));
  // A band that is the same everywhere then simply counts for nothing.
  for (double& variance : noise) variance = variance > 0 ? variance : 1;

  Variates variates = fit_variates(some, sizes, noise);
  int iterations = 1;
  for (double moved = 1; moved > 1e-3 && iterations < most_iterations; ++iterations) {
    VectorXd shares = variates.chi_squares(some);
    for (Eigen::Index i = 0; i < fitted; ++i) shares[i] = sizes[i] * std::max(chi_square_tail(shares[i], bands), 1e-30);
    const Variates next = fit_variates(some, shares, noise);
    moved = (next.correlations - variates.correlations).cwiseAbs().maxCoeff();
    variates = next;
  }
  const VectorXd magnitudes = variates.chi_squares(all).cwiseSqrt();
  return {
      {magnitudes.begin(), magnitudes.end()}, {variates.correlations.begin(), variates.correlations.end()}, iterations};
}

double chance_magnitude(int bands) {
  double magnitude = 1;
  while (chi_square_tail(magnitude * magnitude, bands) > 1e-5) magnitude += 0.01;
  return magnitude;
}

double otsu_threshold(const std::vector<double>& values, const std::vector<double>& weights) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  std::vector<double> rising;
  std::vector<double> their_weights;
  for (const std::size_t i : order) {
    rising.push_back(values[i]);
    their_weights.push_back(weights[i]);
  }
  const auto split = compute::otsu_split(rising, their_weights);
  return split ? (rising[*split] + rising[*split + 1]) / 2 : rising.back();
}

}  // namespace tessera::change
