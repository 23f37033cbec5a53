// Gaussian means of some of the voxels over many mm, which are worked out and kept on a coarse lattice.
#pragma once

#include "core/methods/visits/resampling.hpp"

namespace tessera::visits {

/// Blocks of voxels about 4 mm wide.
struct Lattice {
  Extent voxels, block, size;
  Vec3 spacing;  ///< Of the blocks.

  explicit Lattice(const Image& grid) : voxels(grid.size()), spacing(grid.geometry().spacing()) {
    for (int axis = 0; axis < 3; ++axis) {
      block[axis] = static_cast<int>(std::clamp(std::round(4 / spacing[axis]), 1.0, 1.0 * voxels[axis]));
      size[axis] = ceil_div(voxels[axis], block[axis]);
      spacing[axis] *= block[axis];
    }
  }
};

/// Values on a lattice, to be read at its voxels.
struct SmoothField {
  registration::Volume nodes;
  Float3 per_voxel;

  TESSERA_HD float operator()(Voxel at) const {
    constexpr Float3 half{0.5F, 0.5F, 0.5F};
    return nodes.interpolated<false>((position_of(at) + half) * per_voxel - half);
  }
};

template <class Loops>
struct LocalMean : SmoothField {
  Volume<Loops, float> storage;

  LocalMean(const Lattice& lattice, Volume<Loops, float> values) : storage(std::move(values)) {
    const Extent block = lattice.block;
    nodes = {storage.data, storage.size};
    per_voxel = registration::narrow({1.0 / block.x, 1.0 / block.y, 1.0 / block.z});
  }
};

/// The mean of `value_of(voxel)` over the voxels of `set` that have one, within about `sigma_mm`. Far from all of them
/// it is `otherwise`.
template <class Loops, class Value>
LocalMean<Loops> local_mean(Loops& loops, const Lattice& lattice, MaskView set, double sigma_mm, float otherwise,
                            const Value& value_of) {
  Volume<Loops, float> all_sums(lattice.size);
  Volume<Loops, float> all_weights(lattice.size);
  const VolumeView<float> block_sums = all_sums;
  const VolumeView<float> block_weights = all_weights;
  const Extent block = lattice.block;
  const auto add_up_block = [=] TESSERA_BODY(Voxel node) {
    float sum = 0;
    float weight = 0;
    // The means are so wide that every other voxel of a large block will do.
    for (int z = 0; z < block.z; z += block.z > 3 ? 2 : 1) {
      for (int y = 0; y < block.y; y += block.y > 3 ? 2 : 1) {
        for (int x = 0; x < block.x; x += block.x > 3 ? 2 : 1) {
          const Voxel at{node.x * block.x + x, node.y * block.y + y, node.z * block.z + z};
          const float value = set.size.contains(at) && set[at] != 0 ? value_of(at) : no_value;
          sum += has_value(value) ? value : 0;
          weight += has_value(value) ? 1.0F : 0;
        }
      }
    }
    block_sums[node] = sum;
    block_weights[node] = weight;
  };
  loops.each(lattice.size, add_up_block, 32);
  const Vec3 sigma{sigma_mm / lattice.spacing.x, sigma_mm / lattice.spacing.y, sigma_mm / lattice.spacing.z};
  all_sums = blurred(loops, std::move(all_sums), sigma);
  all_weights = blurred(loops, std::move(all_weights), sigma);
  const VolumeView<float> sums = all_sums;
  const VolumeView<float> weights = all_weights;
  return {lattice, generate<float>(loops, lattice.size, [=] TESSERA_BODY(Voxel node) {
            constexpr float slight = 1e-4F;
            return (sums[node] + slight * otherwise) / (weights[node] + slight);
          })};
}

}  // namespace tessera::visits
