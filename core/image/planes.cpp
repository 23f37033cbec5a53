#include "core/image/planes.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/provenance.hpp"

namespace tessera {
namespace {

/// Rodrigues' formula.
Vec3 rotated(Vec3 vector, Vec3 axis, double radians) {
  const Vec3 along = axis * dot(axis, vector);
  return along + (vector - along) * std::cos(radians) + cross(axis, vector) * std::sin(radians);
}

/// A grid along the axes of `view` that just holds `image`. It takes no memory.
Image grid_along(const Image& image, const ViewAxes& view) {
  const Geometry& from = image.geometry();
  const double pixel = std::min(step_along(from, view.right), step_along(from, view.down));
  Affine to_world{{view.right * pixel, view.down * pixel, view.normal() * step_along(from, view.normal())}, {}};
  const Affine to_index = to_world.inverse() * from.to_world;
  const Vec3 last = centre_of({image.size().x - 1, image.size().y - 1, image.size().z - 1});
  Extent size;
  Vec3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    double span = 0;
    for (int own = 0; own < 3; ++own) span += last[own] * std::abs(to_index.axes[own][axis]);
    size[axis] = static_cast<int>(std::ceil(span - 1e-3)) + 1;
    middle[axis] = (size[axis] - 1) / 2.0;
  }
  to_world.origin = from.to_world(last * 0.5) - to_world.direction(middle);
  return Image::deferred(SampleType::uint8, size, {to_world, Space::patient});
}

/// The header of the series, for slices that are none of its images.
Provenance without_sources(const Provenance& series, const Image& grid) {
  Provenance provenance{series.header, {}};
  for (int slice = 0; slice < grid.size().z * grid.frames(); ++slice)
    provenance.sources.push_back({{}, {}, 0, grid.geometry().to_world(centre_of({0, 0, slice % grid.size().z}))});
  return provenance;
}

}  // namespace

ObliqueAxes upright_axes(Vec3 left, Vec3 back) {
  const Vec3 feet = cross(back, left);
  return {{{left, back}, {left, feet}, {back, feet}}};
}

ObliqueAxes straightened(const ObliqueAxes& turn) { return upright_axes(turn[2].normal() * -1, turn[1].normal()); }

ObliqueAxes turned_about(ObliqueAxes turn, int view, double radians) {
  const Vec3 axis = turn[view].normal();
  for (int other = 0; other < 3; ++other) {
    if (other != view)
      turn[other] = {rotated(turn[other].right, axis, radians), rotated(turn[other].down, axis, radians)};
  }
  return turn;
}

double step_along(const Geometry& geometry, Vec3 direction) {
  return 1 / length(geometry.to_world.inverse().direction(direction));
}

Slab::Slab(const Geometry& geometry, Vec3 point, Vec3 normal) : point_(point), normal_(normal) {
  // A hair less, so that a plane along the faces of voxels does not take those on both sides.
  for (const Vec3& axis : geometry.to_world.axes) reach_ += 0.4999 * std::abs(dot(axis, normal));
}

Image reformatted(const Image& image, const ObliqueAxes& turn, Interpolation interpolation) {
  if (image.size().z == 1 || image.geometry().space != Space::patient)
    throw Error("only a volume in millimetres can be resampled along other planes");
  const Image grid = grid_along(image, straightened(turn)[0]);
  require_memory(4 * grid.size().count() * image.channels() * image.frames(), "take one frame, or a part");
  const Affine& to_world = grid.geometry().to_world;
  Image result = resampled(image, grid, [&](Voxel at) { return to_world(centre_of(at)); }, interpolation);
  result.metadata().identity = image.metadata().identity;
  if (const auto& series = image.metadata().provenance)
    result.metadata().provenance = std::make_shared<const Provenance>(without_sources(*series, result));
  return result;
}

}  // namespace tessera
