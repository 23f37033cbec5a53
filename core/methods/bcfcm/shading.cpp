#include "core/methods/bcfcm/shading.hpp"

#include <Eigen/Dense>
#include <algorithm>

#include "core/base/hash.hpp"
#include "core/compute/gaussian.hpp"

namespace tessera::bcfcm {
namespace {

using Terms = Eigen::Matrix<double, field_terms, 1>;
using Form = Eigen::Matrix<double, field_terms, field_terms>;

/// Root mean squares of a field's logarithm: what anatomy alone can give, and what it cannot.
constexpr double like_anatomy = 0.08, beyond_anatomy = 0.14;
/// Even then, some of what is found is anatomy.
constexpr double most_believed = 0.75;

struct Spot {
  Voxel node;
  float value, roughness;
};

/// The flatter half of some thousand samples, since those on borders are of no one tissue.
std::vector<Spot> flat_spots(Extent lattice, const std::vector<float>& samples) {
  constexpr std::int64_t wanted = 5000;
  const std::int64_t stride = 1 + std::ranges::count_if(samples, [](float sample) { return sample > 0; }) / wanted;
  std::vector<Spot> spots;
  // One from each stretch, which covers the image evenly and reads it in order.
  for (std::int64_t first = 0; first + stride <= std::ssize(samples); first += stride) {
    const std::int64_t offset = first + static_cast<std::int64_t>(scramble(first) % stride);
    if (!(samples[offset] > 0)) continue;
    Spot spot{lattice.voxel(offset), samples[offset], 0};
    for (int face = 0; face < face_count; ++face) {
      const Voxel beside = across_face(spot.node, face);
      if (lattice.contains(beside)) spot.roughness += std::abs(samples[lattice.offset(beside)] / spot.value - 1);
    }
    if (has_value(spot.roughness)) spots.push_back(spot);
  }
  const auto middle = spots.begin() + std::ssize(spots) / 2;
  std::ranges::nth_element(spots, middle, {}, &Spot::roughness);
  spots.erase(middle, spots.end());
  return spots;
}

/// A row for each spot, with 0 for the terms that are not used.
Eigen::MatrixXf monomials_at(const Layout& layout, const std::vector<Spot>& spots, const Penalty& penalty) {
  Eigen::MatrixXf rows(std::ssize(spots), field_terms);
  rows.col(0).setOnes();
  for (int i = 0; i < rows.rows(); ++i) {
    const Voxel at = layout.lattice_voxel(spots[i].node);
    for (int axis = 0; axis < 3; ++axis) rows(i, 1 + axis) = layout.coordinate(axis, at[axis]);
  }
  for (int term = 4; term < field_terms; ++term) {
    Voxel powers = term_powers(term);
    const int axis = powers.x > 0 ? 0 : powers.y > 0 ? 1 : 2;
    --powers[axis];
    rows.col(term) = rows.col(term_index(powers.x, powers.y, powers.z)).cwiseProduct(rows.col(1 + axis));
  }
  for (int term = 0; term < field_terms; ++term) {
    if (!penalty.used[term]) rows.col(term).setZero();
  }
  return rows;
}

/// A Gaussian blur of `sigma` bins.
Eigen::ArrayXf blurred_bins(const Eigen::ArrayXf& bins, float sigma) {
  const int reach = static_cast<int>(3 * sigma + 1);
  const std::vector<float> kernel = compute::half_gaussian<float>(sigma, reach);
  Eigen::ArrayXf sums = kernel[0] * bins;
  Eigen::ArrayXf weights = Eigen::ArrayXf::Constant(bins.size(), kernel[0]);
  for (int step = 1; step <= reach; ++step) {
    const float weight = kernel[step];
    const Eigen::Index count = bins.size() - step;
    sums.head(count) += weight * bins.tail(count);
    sums.tail(count) += weight * bins.head(count);
    weights.head(count) += weight;
    weights.tail(count) += weight;
  }
  return sums / weights;
}

/// For each logarithm, which is about 0 on average, the slope there of minus the logarithm of their density.
Eigen::VectorXf entropy_slopes(const Eigen::VectorXf& logarithms) {
  constexpr int bins = 400;
  constexpr float width = 0.01F;
  constexpr float lowest = -2.5F;
  const Eigen::ArrayXf places = ((logarithms.array() - lowest) / width).max(1).min(bins - 2.01F);
  Eigen::ArrayXf counts = Eigen::ArrayXf::Zero(bins);
  for (const float place : places) {
    const int bin = static_cast<int>(place);
    counts[bin] += static_cast<float>(bin + 1) - place;
    counts[bin + 1] += place - static_cast<float>(bin);
  }
  const float floor = 1e-3F * counts.mean();
  const Eigen::ArrayXf costs = blurred_bins(-(blurred_bins(counts, 3) + floor).log(), 1.5F);
  const Eigen::ArrayXf slopes = (costs.tail(bins - 2) - costs.head(bins - 2)) / (2 * width);
  return places.unaryExpr([&](float place) {
    const int bin = static_cast<int>(place);
    return slopes[bin - 1] + (place - static_cast<float>(bin)) * (slopes[bin] - slopes[bin - 1]);
  });
}

/// The penalised field of least entropy, by Fisher scoring with momentum. `covariance` is that of the `basis`.
Terms sharpest_field(const Eigen::MatrixXf& basis, const Form& covariance, const Eigen::VectorXf& logarithms,
                     const Penalty& penalty) {
  Form cost = Form::Zero();
  Form curvature = Form::Identity();
  for (int i = 0; i < field_terms; ++i) {
    for (int j = 0; j < field_terms; ++j) {
      if (!penalty.used[i] || !penalty.used[j]) continue;
      cost(i, j) = penalty.form[i][j];
      curvature(i, j) = covariance(i, j) + cost(i, j);
    }
  }
  const Eigen::LLT<Form> solver(curvature);
  Terms field = Terms::Zero();
  Terms step = Terms::Zero();
  for (int iteration = 0; iteration < 20; ++iteration) {
    const Eigen::VectorXf slopes = entropy_slopes(logarithms - basis * field.cast<float>());
    const double information = slopes.squaredNorm();
    if (!(information > 0)) break;
    step = 0.6 * step + solver.solve((basis.transpose() * slopes).cast<double>() / information - cost * field);
    field += step;
    if (step.dot(covariance * step) < 0.002 * 0.002) break;
  }
  return field;
}

}  // namespace

Shading strong_shading(const Layout& layout, const std::vector<float>& samples, const Penalty& penalty) {
  constexpr std::size_t too_few = 1000;
  const std::vector<Spot> spots = flat_spots(layout.lattice, samples);
  if (spots.size() < too_few) return {};
  Eigen::VectorXf logarithms(std::ssize(spots));
  std::ranges::transform(spots, logarithms.begin(), [](const Spot& spot) { return std::log(spot.value); });
  logarithms.array() -= logarithms.mean();
  Eigen::MatrixXf basis = monomials_at(layout, spots, penalty);
  const Eigen::RowVectorXf means = basis.colwise().mean();
  basis.rowwise() -= means;
  Form covariance;
  for (int i = 0; i < field_terms; ++i) {
    for (int j = 0; j <= i; ++j) covariance(i, j) = basis.col(i).dot(basis.col(j)) / static_cast<double>(spots.size());
  }
  covariance = covariance.selfadjointView<Eigen::Lower>();

  Terms field = sharpest_field(basis, covariance, logarithms, penalty);
  const double strength = std::sqrt(field.dot(covariance * field));
  if (!(strength > like_anatomy)) return {};
  field *= most_believed * std::min(1.0, (strength - like_anatomy) / (beyond_anatomy - like_anatomy));
  field[0] = -means.cast<double>().dot(field);
  Shading shading{};
  Eigen::Matrix<float, field_terms, 1>::Map(shading.data()) = field.cast<float>();
  return shading;
}

}  // namespace tessera::bcfcm
