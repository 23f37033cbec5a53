// Between windows and a network's own tensors, and from its scores to labels.
#pragma once

#include "core/labels/label_style.hpp"
#include "core/methods/predict/layout.hpp"

namespace tessera::predict {

/// A window of channels x cells, as the network takes it.
network::Tensor as_input(network::Tensor window, const InputForm& form, const network::Shape& sides);

/// Its output as classes x cells. One that holds class numbers needs the classes' names, to know how many there are.
/// Throws Error if it is not as large as the window, or holds values that are no numbers.
network::Tensor as_scores(network::Tensor output, bool holds_classes, const InputForm& form,
                          const network::Shape& sides, const Convention& convention);

/// Picks the class with the highest score, or compares a single score with the threshold.
class Decision {
 public:
  /// `scores` are those of any window. They tell probabilities from logits. Throws Error if the names do not fit them.
  Decision(const network::Tensor& scores, const Convention& convention);

  Label operator()(std::span<const float> scores) const;
  /// Class 0 is the background, unless it has another name. Then all labels are one higher than their classes.
  const LabelStyles& styles() const { return styles_; }
  bool labels_first_class() const { return first_label_ == 1; }

 private:
  float least_ = -HUGE_VALF;
  Label first_label_ = 0;
  LabelStyles styles_;
};

}  // namespace tessera::predict
