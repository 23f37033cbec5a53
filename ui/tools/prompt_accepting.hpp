// Puts what was found from prompts into the labels by hand, also after the user has gone on to another frame or image.
#pragma once

#include "ui/tools/editing.hpp"
#include "ui/tools/prompt_marks.hpp"

namespace tessera::ui {

/// Where an object is to go. Each call is one step of the history, and says what it did.
class PromptAccepting {
 public:
  /// With `as_new` it gets a label of its own, and otherwise the one that is current now.
  PromptAccepting(Model& model, Editing& editing, PromptSlice marked, bool as_new);

  void take_outline(const Runs& outline) const;
  /// For all slices or all frames. An object that has been accepted in its marked slice alone keeps that label.
  void take_followed(const TaskResult& result) const;

 private:
  /// Hands the object to a label on an opened image, and returns how many voxels that gained.
  using Giver = std::function<std::int64_t(LayerId source, Label)>;

  void accept(const Giver& give, const Runs& if_labelled, const QString& remark) const;
  Label label_for(LayerId source, const Runs& if_labelled) const;
  void go_to_frame(int frame) const;

  Model& model_;
  Editing& editing_;
  PromptSlice marked_;
  bool as_new_;
  Label current_;
};

}  // namespace tessera::ui
