#pragma once

#include <memory>
#include <vector>

#include "core/labels/hierarchy.hpp"
#include "core/labels/label_style.hpp"

namespace tessera {

/// A label for each voxel, and what the labels are called.
struct Labels {
  Image image;  ///< uint8, uint16 or uint32, with one frame for all of an image's or one for each.
  LabelStyles styles{};
  const char* noun = "Label";    ///< For those without a style.
  std::vector<Label> parents{};  ///< For a level of nested segments: each label's segment in the next, if there is one.
  bool by_hand = false;
  SegmentAlgorithm making{};      ///< Of those whose style does not say.
  std::vector<int> key_frames{};  ///< For labels that were tracked: the frames that they were tracked from.

  LabelStyle style(Label label) const { return style_of(styles, label, noun); }
};

/// The finest regions of an image, the tree that joins them, and the cut through it that is in use.
struct Regions {
  Image basins;  ///< uint32.
  std::shared_ptr<const Hierarchy> hierarchy;
  std::shared_ptr<const Cut> cut;
  Image relief{};  ///< Only if lines are to be drawn between the regions.
};

/// What one of a hierarchy's regions is called.
inline const char* region_noun(const Hierarchy& hierarchy) { return hierarchy.levels.empty() ? "Region" : "Segment"; }

/// The segment of the level after `level` for each region of `cut`, which is that level or finer. Empty if `level` is
/// the last or none of the hierarchy's.
std::vector<Label> parents_in(const Hierarchy& hierarchy, const Cut* level, const Cut& cut);

/// The fields that the basins have, if any, for the regions of a cut. All basins of a region are taken to agree.
std::shared_ptr<const AttributeTable> attributes_of(const Image& basins, const Cut& cut);

/// The regions of the cut as plain labels.
Labels flattened(const Regions& regions);

/// The same regions cut at each of their nested levels; just themselves if they have none.
std::vector<Regions> levels_of(const Regions& regions);

}  // namespace tessera
