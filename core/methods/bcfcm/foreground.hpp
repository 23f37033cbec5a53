#pragma once

// Finds the voxels to classify. A back end sums the image over coarse cells, in which noise averages out; the host
// decides on those few cells; and only voxels in cells on the outline are then judged one by one.

#include <span>
#include <vector>

#include "core/image/robust_range.hpp"
#include "core/methods/bcfcm/bcfcm.hpp"

namespace tessera::bcfcm {

/// The image and the user's mask, where a back end keeps them.
struct Source {
  SampleView image, mask;
  Extent size;
  RobustRange typical;

  /// With outliers tamed, so that they pull no centre and set no threshold.
  TESSERA_HD float at(std::int64_t voxel) const {
    if (mask.data && !(fabsf(mask.at(voxel)) > 0)) return no_value;
    return winsorised(voxel, image.at(voxel));
  }

  /// An outlier takes the value of the voxel before it, so that a hot one in the background stays background.
  TESSERA_HD float winsorised(std::int64_t voxel, float value) const {
    if (!(value < typical.low || value > typical.high)) return value;
    const float before = image.at(voxel > 0 ? voxel - 1 : voxel + 1);
    return typical.holds(before) ? before : typical.winsorised(value);
  }
};

struct CellGrid {
  Extent cell, cells;

  static CellGrid over(const Image& image);

  TESSERA_HD std::int64_t cell_of(Voxel at) const {
    return cells.offset({at.x / cell.x, at.y / cell.y, at.z / cell.z});
  }
};

/// The voxels of a cell that have a value.
struct CellSums {
  float sum = 0;
  int count = 0, zeros = 0, negatives = 0;

  TESSERA_HD void add(float value) {
    sum += has_value(value) ? value : 0;
    count += has_value(value) ? 1 : 0;
    zeros += value == 0 ? 1 : 0;
    negatives += value < 0 ? 1 : 0;
  }
};

enum class Cell : std::uint8_t { outside, nonzero, outline, inside };

/// What the host decided, as a back end applies it.
struct ForegroundRule {
  CellGrid grid;
  const Cell* cells = nullptr;
  float threshold = 0;

  /// The voxel's value if it is in the foreground, and `no_value` otherwise.
  TESSERA_HD float value(const Source& source, Voxel at) const {
    const Cell cell = cells[grid.cell_of(at)];
    if (cell == Cell::outside) return no_value;
    const std::int64_t here = source.size.offset(at);
    const float own = source.at(here);
    if (cell == Cell::inside) return own;
    if (own == 0) return no_value;
    if (cell == Cell::nonzero) return own;
    CellSums around;
    around.add(own);
    for (int axis = 0; axis < 3; ++axis) {
      if (at[axis] > 0) around.add(source.at(here - source.size.stride(axis)));
      if (at[axis] + 1 < source.size[axis]) around.add(source.at(here + source.size.stride(axis)));
    }
    return around.sum > threshold * static_cast<float>(around.count) ? own : no_value;
  }
};

struct ForegroundPlan {
  MaskKind kind = MaskKind::given;
  CellGrid grid;
  std::vector<Cell> cells;
  float threshold = 0;
  Voxel first;  ///< With `box`, the voxels of all cells that are not outside.
  Extent box;
  std::int64_t voxels = 0;  ///< About how many are in the foreground.
  std::int64_t negatives = 0;
  float brightest = 0;  ///< The largest magnitude among the cells' means.
};

/// Throws Error if nothing is left.
ForegroundPlan plan_foreground(const Image& image, const Params& params, CellGrid grid, std::span<const CellSums> sums);

}  // namespace tessera::bcfcm
