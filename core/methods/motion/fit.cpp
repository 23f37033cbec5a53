#include "core/methods/motion/fit.hpp"

#include <Eigen/Dense>

namespace tessera::motion {
namespace {

Affine rigid_map(Vec3 shift, Vec3 turn, Vec3 centre) {
  const Eigen::Vector3d axis(turn.x, turn.y, turn.z);
  const Eigen::Matrix3d matrix = Eigen::AngleAxisd(axis.norm(), axis.normalized()).matrix();
  Affine map;
  for (int i = 0; i < 3; ++i) map.axes.at(i) = {matrix(0, i), matrix(1, i), matrix(2, i)};
  map.origin = centre + shift - map.direction(centre);
  return map;
}

/// With a little damping, so that what the sums say nothing of stays at 0.
template <int Size>
Eigen::Vector<double, Size> solved(Eigen::Matrix<double, Size, Size> lower, const Eigen::Vector<double, Size>& right) {
  lower.diagonal().array() += 1e-7 * lower.trace() + 1e-30;
  return lower.template selfadjointView<Eigen::Lower>().llt().solve(right);
}

double total(std::span<const Sums> sums, float Sums::* member) {
  double sum = 0;
  for (const Sums& own : sums) sum += own.*member;
  return sum;
}

}  // namespace

void Fit::start(const Grid& grid, double probe_weight, bool finest) {
  to_world_ = grid.to_world;
  probe_weight_ = probe_weight;
  shortest_step_ = (finest ? 0.002 : 0.02) * std::min(length(to_world_.axes[0]), length(to_world_.axes[1]));
  passes_ = 0;
  motion_.settled = false;
  std::ranges::fill(contrast_.spreads, 0);
}

Trial Fit::trial(int frame) const { return {frame, between_indices(motion_.map, to_world_), contrast_}; }

void Fit::take(std::span<const Sums> sums) {
  // The values come first, then the spreads about them, and only with both is a step sound.
  if (contrast_.spreads[0] > 0) step(sums);
  if (has_values_) fit_spreads(sums);
  fit_values(sums);
  judge(sums);
  has_values_ = true;
  ++passes_;
}

void Fit::step(std::span<const Sums> sums) {
  Eigen::Matrix<double, freedoms, freedoms> hessian = Eigen::Matrix<double, freedoms, freedoms>::Zero();
  Eigen::Vector<double, freedoms> gradient = Eigen::Vector<double, freedoms>::Zero();
  for (int bin = 0; bin < bins; ++bin) {
    const double rise = contrast_.values[bin + 1] - contrast_.values[bin];
    const float* entry = sums[bin].hessian;
    for (int i = 0; i < freedoms; ++i) {
      gradient[i] += rise * sums[bin].gradient[i];
      for (int j = 0; j <= i; ++j) hessian(i, j) += rise * rise * *entry++;
    }
  }
  Eigen::Vector<double, freedoms> change = -solved(hessian, gradient);
  if (!change.allFinite()) change.setZero();
  // The derivatives hold for no more than a voxel or two.
  const double longest = 2 * length(to_world_.axes[0]);
  if (change.norm() > longest) change *= longest / change.norm();
  const Vec3 turn = Vec3{change[3], change[4], change[5]} * (1 / turn_radius);
  motion_.map = motion_.map * rigid_map({change[0], change[1], change[2]}, turn, centre_);
  motion_.settled = change.norm() < shortest_step_ * (passes_ + 1 < most_passes ? 1 : 25);
}

void Fit::fit_values(std::span<const Sums> sums) {
  Eigen::Matrix<double, bins + 1, bins + 1> normal = Eigen::Matrix<double, bins + 1, bins + 1>::Zero();
  Eigen::Vector<double, bins + 1> right = Eigen::Vector<double, bins + 1>::Zero();
  for (int bin = 0; bin < bins; ++bin) {
    // A faint pull between neighbours levels the bins that have hardly any probes.
    const double pull = 1e-6 * total(sums, &Sums::low_low);
    normal(bin, bin) += sums[bin].low_low + pull;
    normal(bin + 1, bin) += sums[bin].low_high - pull;
    normal(bin + 1, bin + 1) += sums[bin].high_high + pull;
    right[bin] += sums[bin].low_value;
    right[bin + 1] += sums[bin].high_value;
  }
  const Eigen::Vector<double, bins + 1> values = solved(normal, right);
  for (int end = 0; end <= bins; ++end) contrast_.values[end] = static_cast<float>(values[end]);
}

void Fit::fit_spreads(std::span<const Sums> sums) {
  const double weight = total(sums, &Sums::low) + total(sums, &Sums::high);
  const double overall = (total(sums, &Sums::low_residual) + total(sums, &Sums::high_residual)) / (weight + 1e-9);
  for (int end = 0; end <= bins; ++end) {
    const Sums below = end > 0 ? sums[end - 1] : Sums();
    const Sums above = end < bins ? sums[end] : Sums();
    const double own = (below.high_residual + above.low_residual + overall) / (below.high + above.low + 1);
    contrast_.spreads[end] = static_cast<float>(own + 0.2 * overall + 1e-5);
  }
}

void Fit::judge(std::span<const Sums> sums) {
  const double weight = total(sums, &Sums::low) + total(sums, &Sums::high);
  const double variation = total(sums, &Sums::value_square) - std::pow(total(sums, &Sums::value), 2) / (weight + 1e-9);
  const bool varies = variation > 1e-5 * total(sums, &Sums::value_square);
  motion_.match = varies ? std::clamp(1 - total(sums, &Sums::residual_square) / variation, 0.0, 1.0) : 0;
  motion_.outside = std::max(0.0, 1 - weight / probe_weight_);
}

std::pair<Vec3, Vec3> shift_and_turn(const Affine& rigid, Vec3 centre) {
  Eigen::Matrix3d matrix;
  for (int i = 0; i < 9; ++i) matrix(i / 3, i % 3) = rigid.axes.at(i % 3)[i / 3];
  const Eigen::AngleAxisd turn(matrix);
  return {rigid(centre) - centre, Vec3{turn.axis().x(), turn.axis().y(), turn.axis().z()} * turn.angle()};
}

FloatAffine between_indices(const Affine& map, const Affine& to_world) {
  const Affine own = map == Affine() ? map : to_world.inverse() * map * to_world;
  using registration::narrow;
  return {narrow(own.axes[0]), narrow(own.axes[1]), narrow(own.axes[2]), narrow(own.origin)};
}

}  // namespace tessera::motion
