// Labels against a reference, by the measures that Taha and Hanbury (2015) describe.
#pragma once

#include "core/labels/runs.hpp"
#include "core/task/context.hpp"

namespace tessera::compare {

/// How well one label matches its namesake. The distances are NaN unless both have voxels.
struct Match {
  Label label = 0;
  std::int64_t voxels = 0, reference_voxels = 0, shared_voxels = 0;
  /// From each surface voxel of either to the nearest of the other, all pooled. A surface voxel has a face to another
  /// label or to the outside of the image.
  double mean_distance = NAN, distance_95 = NAN, largest_distance = NAN;

  double dice() const {
    return 2 * static_cast<double>(shared_voxels) / static_cast<double>(voxels + reference_voxels);
  }
};

/// A label and its namesake in the reference. Both have voxels.
struct Namesakes {
  const Runs &own, &reference;
  Box box;  ///< Around both.
  Extent grid;
  Vec3 sides;
};

/// The squared distance from each surface voxel of either to the nearest of the other, in ascending order.
using Ruler = std::vector<float> (*)(const Namesakes&, Context&);

std::vector<float> measure_on_cpu(const Namesakes& pair, Context& context);

std::vector<float> measure_on_cpu(const std::vector<Voxel>& from, const std::vector<Voxel>& to, Extent size, Vec3 sides,
                                  Context& context);

/// A match for each label of either image, ascending. They lie on one grid; distances are in the unit of `voxel_sides`.
std::vector<Match> matches_of(const Image& labels, const Image& reference, Ruler ruler, Context& context);

enum class Difference : std::uint8_t { none, extra, missed, other_label };

/// The `Difference` of each voxel from the reference, as labels.
Image differences_of(const Image& labels, const Image& reference);

}  // namespace tessera::compare
