#include "core/methods/visits/resampling.hpp"

namespace tessera::visits {
namespace {

/// The squared length of the other grid's voxel along a direction, given its axes in the same world.
double squared_width(Vec3 direction, const Affine& other) {
  double sum = 0;
  for (const Vec3& axis : other.axes) sum += dot(direction, axis) * dot(direction, axis);
  return sum;
}

}  // namespace

std::array<Vec3, 2> matching_blurs(const Problem& problem) {
  constexpr double against_noise_mm2 = 0.9;
  const Affine first = problem.first.geometry().to_world;
  const Affine second = problem.transform.linear.inverse() * problem.second.geometry().to_world;
  std::array<Vec3, 2> variances{};
  for (int visit = 0; visit < 2; ++visit) {
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 direction = unit((visit == 0 ? first : second).axes.at(axis));
      const double own = squared_width(direction, visit == 0 ? first : second);
      const double other = squared_width(direction, visit == 0 ? second : first);
      // A voxel is the mean over its width, which has a variance of a twelfth of that squared.
      const double for_width = std::max(0.0, other - own) / 12;
      const double for_spline = (visit == 0 ? other : own) / 4;
      const double for_noise = std::max(0.0, against_noise_mm2 + 0.125 - for_spline);
      variances.at(visit)[axis] = for_width + for_noise + (visit == 0 ? for_spline : 0);
    }
  }
  return variances;
}

}  // namespace tessera::visits
