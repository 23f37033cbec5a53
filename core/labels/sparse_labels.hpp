#pragma once

#include "core/labels/runs.hpp"

namespace tessera {

/// Makes a label image from runs that come in any order. While they are few, only the pages that they lie in will take
/// memory: in a new process, clearing the others would take several times as long as finding the runs.
class SparseLabels {
 public:
  /// On the grid of `like`. `type` must hold all the labels.
  SparseLabels(SampleType type, const Image& like) : type_(type), size_(like.size()), geometry_(like.geometry()) {}

  void add(const LabelRun& run);
  Image image() &&;

 private:
  void paint(const LabelRun& run) const;
  /// Paints the runs that wait into zeros, as all later ones will be.
  void start_painting(Image zeros, void* samples);
  void make_dense();

  SampleType type_;
  Extent size_;
  Geometry geometry_;
  Runs waiting_;
  std::int64_t voxels_ = 0;
  Image image_;
  void* samples_ = nullptr;
};

}  // namespace tessera
