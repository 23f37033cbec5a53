#include "ui/tools/prompt_accepting.hpp"

#include "core/base/error.hpp"
#include "core/document/frames.hpp"
#include "core/document/prompt_edits.hpp"
#include "core/image/frames.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

PromptAccepting::PromptAccepting(Model& model, Editing& editing, PromptSlice marked, bool as_new)
    : model_(model), editing_(editing), marked_(marked), as_new_(as_new), current_(editing.current_label()) {}

void PromptAccepting::go_to_frame(int frame) const {
  if (model_.document.find(marked_.layer)->display.frame != frame)
    model_.change_display(marked_.layer, [frame](Display& display) { display.frame = frame; });
}

Label PromptAccepting::label_for(LayerId source, const Runs& if_labelled) const {
  const Layer* by_hand = model_.document.assigned(source);
  const Label under = by_hand ? label_on_most_of(*by_hand, if_labelled) : 0;
  if (under != 0 && by_hand->statistics().sums.of(under).voxels < 2 * voxels_in(if_labelled)) return under;
  // An earlier object may have made the first label since.
  const Label current = current_ == 0 && source == model_.source_id() ? editing_.current_label() : current_;
  const bool is_there = by_hand && by_hand->styles().contains(current);
  return is_there && (!as_new_ || !labels_in_any_frame(*by_hand).contains(current))
             ? current
             : HandEdits(model_.document, source).new_label();
}

void PromptAccepting::accept(const Giver& give, const Runs& if_labelled, const QString& remark) const try {
  const Layer* marked = model_.document.find(marked_.layer);
  if (!marked) return model_.said(Severity::hint, "The image was closed before its object was found.");
  const LayerId source = marked->opened_id();
  const int frame_on_show = marked->display.frame;
  const Document::Gesture gesture(model_.document, "Accept");
  go_to_frame(marked_.frame);
  const Label label = label_for(source, if_labelled);
  const bool gained = give(source, label) > 0;
  go_to_frame(frame_on_show);
  const Layer& by_hand = *model_.document.assigned(source);
  const QString where = source == model_.source_id() ? "" : " of " + qt(model_.document.find(source)->name);
  model_.said(Severity::hint,
              gained ? QString("Accepted into My labels%1 as %2%3.").arg(where, qt(by_hand.style(label).name), remark)
                     : "Nothing was added: the outline is empty, or all of it has labels already.");
  if (source != model_.source_id()) return;
  editing_.show_label(label);
  model_.select({});
} catch (const std::exception& error) {
  model_.said(Severity::error, QString("Accept failed: %1").arg(user_message(error)));
}

void PromptAccepting::take_outline(const Runs& outline) const {
  const Layer* marked = model_.document.find(marked_.layer);
  const bool is_volume = marked && marked->image.size().z > 1;
  accept([&](LayerId source, Label label) { return accept_outline(model_.document, source, outline, label); }, {},
         is_volume ? ", in the one slice that was marked" : "");
}

void PromptAccepting::take_followed(const TaskResult& result) const {
  const Image all = result.voxels("labels");
  const Runs in_frame = runs_of(frame_for(all, marked_.frame));
  Box slice{{}, all.size()};
  slice.corner[marked_.axis] = marked_.slice;
  slice.size[marked_.axis] = 1;
  const auto with_strokes = [&](LayerId source, Label label) {
    const Image strokes = frame_for(result.voxels("strokes"), marked_.frame);
    const std::int64_t gained = accept_with_strokes(model_.document, source, in_frame, strokes, label);
    // They are solid, and would hide the anatomy when they come back into sight.
    model_.change_display(model_.document.strokes(source)->id, [](Display& display) {
      display.visible = false;
      display.opacity = 0.3;
    });
    return gained;
  };
  const auto frame_by_frame = [&](LayerId source, Label label) {
    give_each_frame_its_labels(model_.document, source);
    std::int64_t gained = 0;
    for (int frame = 0; frame < all.frames(); ++frame) {
      go_to_frame(frame);
      gained += accept_outline(model_.document, source, runs_of(all.frame(frame)), label);
    }
    return gained;
  };
  const Runs in_slice = clipped(in_frame, slice, all.size());
  if (result.find("strokes")) return accept(with_strokes, in_slice, ". The Strokes tool (D) corrects it");
  accept(frame_by_frame, in_slice, ", frame by frame");
}

}  // namespace tessera::ui
