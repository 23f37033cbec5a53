// Both scans on the first's grid, at one sharpness.
#pragma once

#include "core/image/device_image.hpp"
#include "core/methods/brain/filtering.hpp"
#include "core/methods/registration/field.hpp"
#include "core/methods/visits/visits.hpp"

namespace tessera::visits {

using namespace compute;
using registration::Float3;
using registration::FloatAffine;
using registration::position_of;

template <class Loops>
Image shrink(const Image& scan, Voxel factor, Context& context) {
  Loops loops(context);
  Loops::require(6 * scan.size().count() / factor.x, stored_bytes(scan));
  Separable matrices;
  Geometry geometry = scan.geometry();
  for (int axis = 0; axis < 3; ++axis) {
    const double sigma = std::sqrt((factor[axis] * factor[axis] - 1) / 8.0);
    matrices.at(axis) = gaussian(scan.size()[axis], sigma, Edge::repeated, factor[axis]);
    geometry.to_world.axes.at(axis) = geometry.to_world.axes.at(axis) * factor[axis];
  }
  const SampleView view = loops.upload(scan);
  const auto read = [=] TESSERA_BODY(std::int64_t offset) { return view.at(offset); };
  return to_image(loops, brain::filtered(loops, scan.size(), matrices, read), geometry);
}

/// Where each voxel of the first scan lies in the second, as an index.
struct Correspondence {
  FloatAffine linear;
  registration::Field residual;  ///< On a coarse grid; it may have no data.
  FloatAffine to_coarse;
  Extent second_size;

  TESSERA_HD Float3 operator()(Voxel at) const {
    const Float3 place = linear(position_of(at));
    return residual.data ? place + residual.sample(to_coarse(position_of(at))) : place;
  }
  TESSERA_HD bool is_inside(Float3 place) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!(place[axis] > -0.5F && place[axis] < static_cast<float>(second_size[axis]) - 0.5F)) return false;
    }
    return true;
  }
  /// For a place that is inside.
  TESSERA_HD std::int64_t nearest(Float3 place) const {
    return second_size.offset(
        {static_cast<int>(roundf(place.x)), static_cast<int>(roundf(place.y)), static_cast<int>(roundf(place.z))});
  }
};

inline FloatAffine in_floats(const Affine& map) {
  using registration::narrow;
  return {narrow(map.axes[0]), narrow(map.axes[1]), narrow(map.axes[2]), narrow(map.origin)};
}

/// `storage` gets the residual, and must outlive the result.
template <class Loops>
Correspondence correspondence_of(Loops& loops, const Problem& problem, Volume<Loops, float>& storage) {
  const Affine from_first = problem.first.geometry().to_world;
  const Affine to_second = problem.second.geometry().to_world.inverse();
  const Image& field = problem.transform.displacement;
  if (field.empty())
    return {in_floats(to_second * problem.transform.linear * from_first), {}, {}, problem.second.size()};
  const Extent size = field.size();
  storage = Volume<Loops, float>({size.x, size.y, 3 * size.z});
  const registration::Field residual{storage.data, size, {}};
  const SampleView vectors = loops.upload(field);
  const FloatAffine in_second = in_floats(to_second);
  // Beyond the last of the coarse voxels the linear map goes on, so only what the flow adds to it is interpolated.
  Affine moved = problem.transform.linear * field.geometry().to_world;
  for (int axis = 0; axis < 3; ++axis)
    moved.axes.at(axis) = moved.axes.at(axis) - field.geometry().to_world.axes.at(axis);
  moved.origin = moved.origin - field.geometry().to_world.origin;
  const FloatAffine linear_part = in_floats(moved);
  loops.each(size, [=] TESSERA_BODY(Voxel at) {
    const std::int64_t i = size.offset(at);
    const Float3 vector{vectors.at(i, 0), vectors.at(i, 1), vectors.at(i, 2)};
    residual.set(at, in_second.direction(vector - linear_part(position_of(at))));
  });
  return {in_floats(to_second * problem.transform.linear * from_first), residual,
          in_floats(field.geometry().to_world.inverse() * from_first), problem.second.size()};
}

/// The first band less `zero`, with 0 where there is no data.
template <class Loops>
Volume<Loops, float> values_above(Loops& loops, SampleView scan, Extent size, float zero) {
  return generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) {
    const float value = scan.at(size.offset(at));
    return has_value(value) ? value - zero : 0;
  });
}

/// Blurs by these variances, in mm² along each axis. They are met exactly even below a voxel.
template <class Loops>
Volume<Loops, float> spread(Loops& loops, Volume<Loops, float> values, Vec3 variances, Vec3 spacing) {
  for (int axis = 0; axis < 3; ++axis) {
    const double variance = variances[axis] / (spacing[axis] * spacing[axis]);
    const auto side = static_cast<float>(variance / 2);
    const auto table = variance < 0.5 ? std::vector{1 - 2 * side, side} : half_gaussian<float>(std::sqrt(variance));
    if (variance > 0.01) values = filter_axis(loops, values, axis, AxisFilter::convolution, table);
  }
  return values;
}

/// By a quadratic B-spline, which blurs by a quarter of a voxel squared wherever it is read. Linear interpolation
/// would blur most between two slices and not at all on one.
TESSERA_HD float spline_sample(VolumeView<float> values, Float3 place) {
  int taps[3][3];
  float weights[3][3];
  for (int axis = 0; axis < 3; ++axis) {
    const int middle = static_cast<int>(roundf(place[axis]));
    const float t = place[axis] - static_cast<float>(middle);
    weights[axis][0] = (0.5F - t) * (0.5F - t) / 2;
    weights[axis][1] = 0.75F - t * t;
    weights[axis][2] = (0.5F + t) * (0.5F + t) / 2;
    taps[axis][0] = middle > 0 ? middle - 1 : 0;
    taps[axis][1] = middle;
    taps[axis][2] = middle + 1 < values.size[axis] ? middle + 1 : middle;
  }
  float sum = 0;
  TESSERA_UNROLL
  for (int line = 0; line < 9; ++line) {
    const float* row = &values[{0, taps[1][line % 3], taps[2][line / 3]}];
    const float along =
        weights[0][0] * row[taps[0][0]] + weights[0][1] * row[taps[0][1]] + weights[0][2] * row[taps[0][2]];
    sum += weights[1][line % 3] * weights[2][line / 3] * along;
  }
  return sum;
}

/// The variances in mm², along each scan's own axes, that leave both equally sharp once the second has been read by
/// `spline_sample`: against noise, and for the thicker voxels of the other.
std::array<Vec3, 2> matching_blurs(const Problem& problem);

}  // namespace tessera::visits
