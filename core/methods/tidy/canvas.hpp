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
  /// Both in turn.
  void replace(Label label, const Runs& runs);

 private:
  Image image_;
  RunsByLabel shapes_;
};

}  // namespace tessera::tidy
