#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "core/labels/runs.hpp"

namespace tessera {

/// The runs of every label of an image in one array. Unlike `RunsByLabel` it suits millions of labels, which can then
/// be measured and traced side by side.
class GroupedRuns {
 public:
  explicit GroupedRuns(const Image& labels, const std::stop_token& stop = {});

  /// Those that have voxels, ascending.
  const std::vector<Label>& labels() const { return labels_; }
  /// Of the label at this place among those, in rising order.
  std::span<const LabelRun> runs(std::size_t index) const {
    return runs_.span().subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

  /// Calls `body(place among the labels)` for each label, in parallel.
  void for_each(const std::function<void(std::int64_t)>& body, const std::stop_token& stop = {}) const;

 private:
  std::vector<Label> labels_;
  std::vector<std::int64_t> starts_;
  Scratch<LabelRun> runs_;
};

}  // namespace tessera
