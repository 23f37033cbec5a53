#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "core/labels/label_image.hpp"

namespace tessera {

/// An edge of the basins' minimum spanning tree: where two lakes meet as the water rises.
struct Merge {
  Label a = 0, b = 0;      ///< The basins on either side of the pass.
  float pass = 0;          ///< Its height.
  float depth = 0;         ///< The depth of the shallower lake.
  std::uint32_t size = 0;  ///< The voxels in the basins of the smaller lake.

  bool operator==(const Merge&) const = default;
};

/// A grouping of basins into regions.
struct Cut {
  std::vector<Label> region_of;  ///< Indexed by basin; 0 stays 0.
  Label regions = 0;             ///< The largest region number.

  bool operator==(const Cut&) const = default;
};

/// One of a set of nested segmentations.
struct Level {
  double scale = 0;
  std::shared_ptr<const Cut> cut;
};

/// Basins 1 to `basins`, and their merges by rising pass. Parts that no-data separates are never merged.
struct Hierarchy {
  Label basins = 0;
  Scratch<Merge> merges;
  std::vector<Level> levels{};  ///< From fine to coarse. A method that gives levels gives no merges.

  Label fewest_regions() const { return basins - static_cast<Label>(merges.size()); }
};

/// Fills every lake that is `depth` deep or less. Regions are numbered by their lowest basin.
Cut cut_by_depth(const Hierarchy& hierarchy, double depth);

/// Keeps the `count` largest lakes apart, or as near to `count` as there can be. Cuts for different counts are nested.
Cut cut_by_count(const Hierarchy& hierarchy, Label count);

/// Where to cut a tree: by `depth` if that is given, and otherwise by `count`.
struct CutRule {
  std::optional<double> depth{};
  Label count = std::numeric_limits<Label>::max();

  /// How many of a tree's merges a cut by count makes.
  Label merges_made(Label basins, Label merges) const { return basins - std::clamp(count, basins - merges, basins); }
};

/// A cut by count makes the merges in this order: by size, and of two of one size the one with the lower pass first.
TESSERA_HD std::uint64_t rank_by_size(const Merge* merges, std::int64_t i) {
  return std::uint64_t{merges[i].size} << 32 | i;
}

Cut cut_by(const Hierarchy& hierarchy, const CutRule& rule);

/// The cut that leaves each basin a region of its own.
Cut uncut(Label basins);

/// Whether it is such a cut.
bool is_uncut(const Cut& cut);

struct Marker {
  Label basin = 0, label = 0;
};

/// Floods from the markers, and numbers each region by its marker's label. The first marker in a basin counts.
Cut cut_by_markers(const Hierarchy& hierarchy, const std::vector<Marker>& markers);

/// `cut` with each of `basins` as a region of its own, numbered after the others.
Cut split_off(const Cut& cut, const std::vector<Label>& basins);

/// Each voxel's region. Given the relief that was flooded, the higher voxel of each pair that straddles two regions
/// becomes 0, which draws lines along the crests and leaves every region its floor.
Image region_labels(const Image& basins, const Cut& cut, const Image& relief = {});

}  // namespace tessera
