#pragma once

#include <vector>

#include "core/methods/grow/grow.hpp"

namespace tessera::reference {

/// Region growing by whole-volume sweeps, one for each step. Every seed has its label and range.
std::vector<double> grow(const std::vector<double>& image, Extent size, const grow::Params& params);

/// Each voxel's basin, by walking downhill from it. NaN is no data.
std::vector<double> basins(const std::vector<double>& relief, Extent size);

struct Joining {
  double pass, depth, size;

  bool operator==(const Joining&) const = default;
};

/// Kruskal's algorithm over every pair of touching voxels.
std::vector<Joining> joinings(const std::vector<double>& relief, const std::vector<double>& basins, Extent size);

}  // namespace tessera::reference
