#pragma once

#include "core/document/document.hpp"
#include "core/document/pick.hpp"
#include "core/document/repaint.hpp"

namespace tessera {

/// A round brush moved along a line, in world coordinates.
struct Stroke {
  Vec3 from, to;
  double diameter = 1;
  std::optional<int> flat_axis{};  ///< Keeps it to the slice of `from` across this axis.
};

/// Edits the labels that a user makes by hand on one opened image. They live in a layer of their own, so no task and
/// no slider changes them. Each call is one step of the history, and none takes voxels from a locked label.
class HandEdits {
 public:
  HandEdits(Document& document, LayerId source) : document_(document), source_(source) {}

  /// Adds an empty label. Throws Error if there are 65,535 already.
  Label new_label();

  /// Gives the picks to a label. Of a task's region it takes what is visible: the voxels that have no label by hand.
  void assign(const Selection& picks, Label label);
  /// Assigns the picks to the first label by hand among them, or else to a new one, and returns that.
  Label merge(const Selection& picks);
  /// Dissolves picked labels by hand, which shows the regions under them again, and breaks picked regions into basins.
  /// Returns whether there was anything to split.
  bool split(const Selection& picks);

  /// Label 0 erases.
  void paint(const Stroke& stroke, Label label);
  void keep_largest_island(Label label);

  /// Copies the labels of another layer, with their numbers if those are free, and hides that layer.
  /// Returns each one's new number.
  std::map<Label, Label> adopt(LayerId id);

 private:
  const Layer& assigned();
  Label unused_label(const LabelStyles& styles, Label wanted) const;
  void apply(const std::vector<Stretch>& stretches, bool only_free = false);
  void forget_emptied(const Selection& picks, Label except);

  Document& document_;
  LayerId source_;
};

/// A regions layer as plain labels, with each label by hand as one more region, numbered after the others.
Layer with_hand_merges(const Layer& regions, const Layer& assigned);

}  // namespace tessera
