#pragma once

#include <map>
#include <vector>

#include "core/labels/label_image.hpp"

namespace tessera {

/// A value for each label, in memory that follows the labels in use and not their numbers: an atlas may have a few
/// hundred ids that run into the billions, and a segmentation millions that follow one another.
template <class T>
class ByLabel {
 public:
  ByLabel() = default;
  /// With a value for every label below `count`.
  explicit ByLabel(std::size_t count) : near_(count) {}

  /// The default value for a label that has none.
  const T& of(Label label) const {
    static const T none{};
    if (label < near_.size()) return near_[label];
    const auto found = far_.find(label);
    return found == far_.end() ? none : found->second;
  }

  /// Makes the value if need be, which may move the others.
  T& operator[](Label label) { return label < near_.size() ? near_[label] : make(label); }

  /// Calls `body(label, value)` in ascending order, for all that were made and for some default ones between them.
  template <class Body>
  void for_each(Body body) const {
    for (std::size_t label = 0; label < near_.size(); ++label) body(static_cast<Label>(label), near_[label]);
    for (const auto& [label, value] : far_) body(label, value);
  }

  /// The labels whose value passes a test, ascending and without 0.
  template <class Test>
  std::vector<Label> labels_where(Test test) const {
    std::vector<Label> labels;
    for_each([&](Label label, const T& value) {
      if (label != 0 && test(value)) labels.push_back(label);
    });
    return labels;
  }

  std::size_t bytes() const { return (near_.size() + far_.size()) * sizeof(T); }

 private:
  T& make(Label label) {
    // The array grows while a fair share of it would be in use.
    if (label > 4096 + 2 * near_.size() + 8 * far_.size()) return far_[label];
    near_.resize(label + std::size_t{1});
    while (!far_.empty() && far_.begin()->first <= label) {
      auto node = far_.extract(far_.begin());
      near_[node.key()] = std::move(node.mapped());
    }
    return near_[label];
  }

  std::vector<T> near_;
  std::map<Label, T> far_;
};

}  // namespace tessera
