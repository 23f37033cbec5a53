#pragma once

#include <QMenu>

#include "core/document/hand_edits.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// The commands for correcting labels by hand, and the label that they and the brush work with.
class Editing : public QObject {
 public:
  explicit Editing(Model& model);

  QAction *merge, *assign, *split, *new_label, *keep_island, *remove, *edit_copy, *accept, *clear_selection;
  QList<QAction*> actions() const {
    return {merge, assign, split, new_label, keep_island, remove, edit_copy, accept, clear_selection};
  }

  /// A stroke is about to be drawn, so a task should follow them.
  Signal<> strokes_wanted;
  /// Likewise for a sample of a class.
  Signal<> samples_wanted;
  /// The user accepts what the strokes give. Whoever has that calls `take_result`.
  Signal<> result_wanted;
  void take_result(const Labels& result);
  /// Says where the work on a frame went when strokes or a result came in another.
  void tell_of_kept_frame(int frame);

  /// A list of the labels made by hand, for choosing the current one.
  QWidget* make_label_chooser();

  /// Runs an edit as one step of the history; a failure becomes a message.
  void edit(const char* step_name, const std::function<void(HandEdits&)>& work);
  /// Makes the labels on show editable, by copying them to those made by hand if they are a task's.
  void adopt_shown(HandEdits& edits);
  /// The current label, which is made first if there is none.
  Label label_to_paint(HandEdits& edits);
  std::optional<QColor> current_colour() const;
  /// The selected labels by hand; an empty set stands for all. With nothing to edit, it says why and gives nothing.
  std::optional<std::set<Label>> labels_to_edit() const;

 private:
  void merge_selection(bool into_current);
  void keep_largest_islands();
  void remove_selection();
  void show_label(Label label);
  void refresh();
  bool has_current() const;

  Model& model_;
  Pick current_;
  Selection seen_selection_;
};

}  // namespace tessera::ui
