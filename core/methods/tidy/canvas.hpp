#pragma once

#include "core/labels/runs.hpp"

namespace tessera::tidy {

/// A label image that is being changed, and the runs of the labels that may change.
class Canvas {
 public:
  Canvas(Image labels, RunsByLabel changeable) : image_(std::move(labels)), shapes_(std::move(changeable)) {}

  const Image& image() const { return image_; }
  /// Only labels that still have voxels are among them.
  const RunsByLabel& shapes() const { return shapes_; }

  void erase(Label label);
  /// Gives a label those of the voxels that have none, or one that `yields`. No label that yields may be changeable.
  void claim(Label label, const Runs& runs, const std::function<bool(Label)>& yields = {});
  /// Lets each of several different labels in turn claim voxels that have none.
  void claim_in_turn(const std::vector<std::pair<Label, Runs>>& claims);
  /// Erases a label, and lets it claim these.
  void replace(Label label, const Runs& runs);
  /// Starts again with only these shapes, which do not overlap and were all changeable.
  void redraw(RunsByLabel shapes);

 private:
  /// Returns the voxels that it has painted. The label has a shape afterwards if there are any.
  Runs paint(Label label, const Runs& runs, const std::function<bool(Label)>& yields);
  void add_to_shape(Label label, const Runs& painted);

  Image image_;
  RunsByLabel shapes_;
};

}  // namespace tessera::tidy
