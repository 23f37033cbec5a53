// The voxels that a gesture covers.
#pragma once

#include <array>
#include <optional>

#include "core/image/planes.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// A round brush moved along a line, in world coordinates.
struct Stroke {
  Vec3 from, to;
  double diameter = 1;
  std::optional<int> flat_axis{};  ///< Keeps it to the slice of `from` across this axis.
  std::optional<Slab> sheet{};     ///< Or to a turned plane.
};

std::vector<LabelRun> stretches_under(const Stroke& stroke, const Image& image, Label label);

/// All that is seen inside an outline on a picture, at any depth.
class Stencil {
 public:
  using Point = std::array<double, 2>;

  /// `to_picture` gives (x w, y w, w) for a world position that is seen at the pixel (x, y), so that a view may have
  /// perspective. The outline is closed from its last point to its first.
  Stencil(const std::vector<Point>& outline, const Affine& to_picture);

  bool holds(Vec3 world) const;

 private:
  Affine to_picture_;
  int top_ = 0;
  std::vector<std::vector<double>> crossings_;  ///< Where the outline crosses each row of pixels, from left to right.
};

/// Every voxel of a box.
Runs runs_filling(Box box, Extent grid, Label label);

/// The voxels of some runs that pass a test, which is called in parallel.
Runs runs_passing(const Runs& runs, Extent grid, const std::function<bool(Voxel)>& test);

}  // namespace tessera
