// Cleaning labels up.
#pragma once

#include "core/labels/labels.hpp"
#include "core/methods/tidy/gaps.hpp"
#include "core/task/context.hpp"

namespace tessera::tidy {

/// The steps are taken in this order. Lengths are in the unit of `voxel_sides`.
struct Params {
  std::vector<Label> only{};    ///< The labels to change; with none, all. Locked ones stay as they are.
  std::vector<Label> locked{};  ///< Beside those whose style says so.
  std::optional<Box> box{};     ///< Nothing outside it changes.

  Runs claim{};  ///< The first of `only` takes those of these voxels that have no label.
  Runs add{};    ///< And of these, all that are not locked.
  Runs subtract{};
  std::optional<Runs> intersect{};
  bool interpolate = false;
  bool fill_holes = false;   ///< What cannot be reached from outside over faces.
  bool fill_slices = false;  ///< The same within each slice along z.
  double smooth = 0;         ///< The deviation of a Gaussian.
  double margin = 0;         ///< Shrinks when negative. Where two labels reach a voxel, the nearer gets it.
  double least_voxels = 0;   ///< Smaller islands go.
  bool keep_largest = false;
  bool split = false;  ///< Each island but the largest becomes a new label.
};

/// The grid that shapes lie on.
struct Lattice {
  Extent size;
  Vec3 sides;
};

/// The steps that work on whole volumes, on one device. Those that follow connections work on runs, on the host.
struct Steps {
  RunsByLabel (*grown)(const RunsByLabel&, const Lattice&, double distance, Context&);
  RunsByLabel (*shrunk)(const RunsByLabel&, const Lattice&, double distance, Context&);
  /// A voxel is labelled where the blurred labels together pass a half, with the one that has most.
  RunsByLabel (*smoothed)(const RunsByLabel&, const Lattice&, double sigma, Context&);
  /// The voxels that fill the gaps, by the shape-based interpolation of Raya and Udupa (1990).
  Runs (*between)(const Runs&, const Gaps&, const Lattice&, Context&);
};

Steps cpu_steps();

/// The labels after the steps, the same on every device. Only `add`, and `smooth` among the labels that it works on,
/// take a voxel from another label. One that lies under others is cleaned whole, unless there is a `split`. Warns of
/// labels that vanish or are locked, and of a step that had nothing to work on.
Labels tidied(const Labels& labels, const Params& params, const Steps& steps, Context& context,
              std::vector<std::string>& warnings);

}  // namespace tessera::tidy
