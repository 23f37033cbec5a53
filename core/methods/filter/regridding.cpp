#include "core/methods/filter/regridding.hpp"

namespace tessera::filter {

std::vector<Cover> covers_along(const Image& from, const Image& to, int axis, bool nearest) {
  // Rounding must not make a sliver of the next voxel count.
  constexpr double sliver = 1e-6;
  const Affine to_old = from.geometry().to_world.inverse() * to.geometry().to_world;
  const double step = to_old.axes.at(axis)[axis];
  const double width = std::max(1.0, step);
  const double count = from.size()[axis];
  std::vector<Cover> covers;
  for (int index = 0; index < to.size()[axis]; ++index) {
    // Here old voxel i reaches from i to i + 1.
    const double middle = std::clamp(to_old.origin[axis] + step * index + 0.5, 0.5, count - 0.5);
    const double low = nearest ? std::floor(middle + sliver) : std::max(0.0, middle - width / 2);
    const double high = nearest ? low + 1 : std::min(count, middle + width / 2);
    const int first = static_cast<int>(low + sliver);
    const int last = std::max(first, static_cast<int>(high - sliver));
    covers.push_back(
        {first, last, static_cast<float>(std::min(high, first + 1.0) - low), static_cast<float>(high - last)});
  }
  return covers;
}

}  // namespace tessera::filter
