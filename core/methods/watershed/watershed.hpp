#pragma once

// The watershed (Pan et al. 2008), with the hierarchy of its basins.
//
// The paper's parallel flooding shatters flat minima and depends on the order of threads. Here each voxel drains to
// its lowest lower face neighbour, and on a plateau towards the nearest exit, with ties going to the lowest offset.
// Every connected flat minimum is one basin, and basins are numbered by the first voxel of their minimum.
// The pass between two touching voxels is the higher of them; equal passes are ordered by voxel and axis.

#include <memory>

#include "core/labels/hierarchy.hpp"
#include "core/task/context.hpp"

namespace tessera::watershed {

enum class Gradient : std::uint8_t {
  gaussian,       ///< Central differences after a blur, in units for each mm; the root sum of squares over channels.
  morphological,  ///< Largest minus smallest over a voxel and its face neighbours; the largest over channels.
  none,
};

struct Params {
  Gradient gradient = Gradient::gaussian;
  double sigma = 1;  ///< In the image's world units.
  /// The paper's multi-degree immersion: the water rises in steps, each the mean difference between the front and
  /// its flooded neighbours and at least one grey level, and what one step floods counts as level.
  bool multi_degree = false;
  bool keep_relief = false;
};

struct Result {
  Image basins;  ///< uint32, and 0 where there is no data.
  Hierarchy hierarchy;
  Image relief;  ///< float32: what was flooded, if asked for.
};

/// The regions of one cut, without the basins and the tree that they came from.
struct Division {
  Image regions;  ///< uint32, and 0 where there is no data.
  Label count = 0;
  Label basins = 0, fewest_regions = 0;  ///< The counts that other cuts could have reached.
};

class Backend;
using BackendFactory = std::unique_ptr<Backend> (*)(Context&);

std::unique_ptr<Backend> cpu_backend(Context& context);

/// The result is the same on every device and for any number of threads.
Result flood(const Image& image, const Params& params, Context& context, BackendFactory backend = cpu_backend);

/// The same regions as `flood` and `cut_by` give. On a GPU the tree is cut there, so nothing but counts leaves the
/// GPU.
Division divide(const Image& image, const Params& params, const CutRule& rule, Context& context,
                BackendFactory backend = cpu_backend);

}  // namespace tessera::watershed
