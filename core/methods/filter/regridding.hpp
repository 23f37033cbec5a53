// Resampling between grids with parallel axes: the mean over each new voxel's area, which is linear interpolation
// where the new voxels are the smaller ones.
#pragma once

#include <vector>

#include "core/compute/volume.hpp"
#include "core/image/image.hpp"

namespace tessera::filter {

/// The old voxels along one axis that a new one takes. Those between the ends count whole.
struct Cover {
  int first = 0, last = 0;
  float first_share = 1, last_share = 1;

  TESSERA_HD float share(int index) const { return index == first ? first_share : index == last ? last_share : 1; }
};

/// One for each voxel of `to` along an axis.
std::vector<Cover> covers_along(const Image& from, const Image& to, int axis, bool nearest);

struct AreaMean {
  compute::VolumeView<float> values;
  const Cover *along_x, *along_y, *along_z;

  TESSERA_BODY float operator()(Voxel at) const {
    const Cover columns = along_x[at.x];
    const Cover rows = along_y[at.y];
    const Cover slices = along_z[at.z];
    float sum = 0;
    float with_data = 0;
    float without = 0;
    for (int z = slices.first; z <= slices.last; ++z) {
      for (int y = rows.first; y <= rows.last; ++y) {
        const float row_share = slices.share(z) * rows.share(y);
        const float* row = &values[{0, y, z}];
        for (int x = columns.first; x <= columns.last; ++x) {
          const float share = row_share * columns.share(x);
          sum += has_value(row[x]) ? share * row[x] : 0;
          (has_value(row[x]) ? with_data : without) += share;
        }
      }
    }
    return with_data >= without ? sum / with_data : no_value;
  }
};

/// `values` lie on the grid of `from`. A new voxel has data if at least half of its area has.
template <class Loops>
compute::Volume<Loops, float> regridded(Loops& loops, compute::VolumeView<float> values, const Image& from,
                                        const Image& to, bool nearest) {
  const auto columns = compute::copy_of(loops, covers_along(from, to, 0, nearest));
  const auto rows = compute::copy_of(loops, covers_along(from, to, 1, nearest));
  const auto slices = compute::copy_of(loops, covers_along(from, to, 2, nearest));
  return compute::generate<float>(loops, to.size(), AreaMean{values, columns.data, rows.data, slices.data});
}

}  // namespace tessera::filter
