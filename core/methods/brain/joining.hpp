#pragma once

// Puts together a brain that the watershed has divided.

#include <utility>

#include "core/labels/label_image.hpp"
#include "core/methods/brain/head.hpp"

namespace tessera::brain {

/// Reads the region of a cut that each cube lies in.
struct RegionView {
  const Label* basins;
  const Label* region_of;
  Extent size;
  int count;  ///< With region 0.

  TESSERA_HD int operator[](Voxel at) const { return static_cast<int>(region_of[basins[size.offset(at)]]); }
};

/// A bright artery or lesion is a deep basin of its own, and takes the lobes around it. So this adds to the `kept`
/// regions those that they meet in white matter, and not in the dark of the skull. One that reaches the skin must meet
/// them more widely than a nerve or a vein would.
template <class Loops>
void join_through_white_matter(Loops& loops, RegionView regions, VolumeView<float> level, MaskView skin,
                               std::vector<std::uint8_t>& kept) {
  // White matter, whose level is 1.
  constexpr float low = 0.8F;
  constexpr float high = 1.3F;
  // In cubes.
  constexpr int least_contact = 30;
  constexpr int wider_than_bridges = 250;
  constexpr int most_in_skin = 250;
  const Extent size = level.size;
  const Counts in_skin =
      histogram(loops, size, regions.count, [=] TESSERA_BODY(Voxel at) { return skin[at] != 0 ? regions[at] : -1; });
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    const auto table = copy_of(loops, kept);
    const std::uint8_t* is_kept = table.data;
    const Counts touching = histogram(loops, size, regions.count, [=] TESSERA_BODY(Voxel at) {
      if (level[at] < low || level[at] > high || is_kept[regions[at]] != 0) return -1;
      for (int face = 0; face < face_count; ++face) {
        const Voxel next = across_face(at, face);
        if (size.contains(next) && level[next] >= low && is_kept[regions[next]] != 0) return regions[at];
      }
      return -1;
    });
    for (int region = 0; region < regions.count; ++region) {
      if (touching[region] < (in_skin[region] > most_in_skin ? wider_than_bridges : least_contact)) continue;
      kept[region] = 1;
      has_grown = true;
    }
  }
}

}  // namespace tessera::brain
