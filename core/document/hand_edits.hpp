#pragma once

#include "core/document/document.hpp"
#include "core/document/pick.hpp"
#include "core/document/rasterise.hpp"
#include "core/document/repaint.hpp"

namespace tessera {

/// Where paint may go.
struct Limits {
  std::optional<Interval> range{};  ///< Of the first channel of `values`.
  std::optional<Label> over{};      ///< Only over this label; 0 is where there is none.
  LayerId values = 0;               ///< A layer on the opened image's grid; otherwise that image itself counts.
};

/// Edits the labels that a user makes by hand on one opened image. They live in a layer of their own, so no task and
/// no slider changes them. Each call is one step of the history, and none takes voxels from a locked label.
/// If they have their own in each frame, it is the frame on show that is edited.
class HandEdits {
 public:
  HandEdits(Document& document, LayerId source) : document_(document), source_(source) {}

  /// Adds an empty label. Throws Error if there are 65,535 already.
  Label new_label();

  /// Gives the picks to a label. Of a task's region it takes what is visible: the voxels that have no label by hand.
  /// One that lies wholly under such labels is taken whole. Returns whether the label gained anything.
  bool assign(const Selection& picks, Label label);
  /// Assigns the picks to the first label by hand among them, or else to a new one, and returns that.
  Label merge(const Selection& picks);
  /// Dissolves picked labels by hand, which shows the regions under them again, and breaks picked regions into basins.
  /// Returns whether there was anything to split.
  bool split(const Selection& picks);

  /// Label 0 erases.
  void paint(const Stroke& stroke, Label label, const Limits& limits = {});
  /// The same for the voxels of a box that lie inside a stencil, and in the sheet if there is one.
  void fill(const Stencil& stencil, Box box, Label label, const Limits& limits = {},
            const std::optional<Slab>& sheet = {});
  /// Erases what lies inside a stencil, or outside it, from `only` or else from all labels. Hidden ones stay.
  void cut(const Stencil& stencil, bool outside, const std::set<Label>& only = {});
  /// Gives a label those voxels of some runs that have none.
  void claim(Runs runs, Label label);
  /// Makes changes that were worked out elsewhere. Labels that are new take their style from `styles`.
  void take(const Runs& changes, const LabelStyles& styles);
  /// Notes what the labels now rest on. A clean-up also becomes their origin, and so a step of the history's recipe.
  void rest_on(const HandLabels::Basis& basis, bool is_clean_up);
  /// Notes that a method has helped to make these labels, unless another is noted already.
  void credit(const std::set<Label>& labels, const std::string& method);
  /// Deletes labels with their voxels and strokes, in all frames.
  void remove(const std::set<Label>& labels);
  void keep_largest_island(Label label);

  /// Copies the labels of another layer, with their numbers if those are free, and hides that layer.
  /// Returns each one's new number. Labels of two files are never mixed: those of the other layer are then edited in
  /// place, and the present ones become an ordinary layer. So are labels with frames.
  std::map<Label, Label> adopt(LayerId id);

 private:
  const Layer& assigned();
  std::map<Label, Label> edit_in_place(LayerId id);
  Label unused_label(const LabelStyles& styles, Label wanted) const;
  void apply(const std::vector<LabelRun>& stretches, bool only_free = false);
  void apply_within(const Runs& runs, const Limits& limits);
  bool split_regions(const Layer& layer, const std::map<Label, Label>& picked);
  void forget_emptied(const Selection& picks, Label except);
  /// Or the next label with such a number would pass for that candidate.
  void reject_deleted_candidates();

  Document& document_;
  LayerId source_;
};

/// The same labels as a layer that can be edited by hand. Throws Error if a number is above 65,535.
Layer as_hand_labels(Layer labels);

/// A regions layer as plain labels, with each label by hand as one more region, numbered after the others.
Labels with_hand_merges(const Layer& regions, const Layer& assigned);

}  // namespace tessera
