#pragma once

#include <QMenu>

#include "core/document/hand_edits.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// The commands for correcting labels by hand, and the label that they and the brush work with.
class Editing : public QObject {
 public:
  explicit Editing(Model& model);

  QAction *merge, *assign, *split, *new_label, *keep_island, *edit_copy, *clear_selection;
  QList<QAction*> actions() const { return {merge, assign, split, new_label, keep_island, edit_copy, clear_selection}; }

  /// A list of the labels made by hand, for choosing the current one.
  QWidget* make_label_chooser();

  /// Runs an edit as one step of the history; a failure becomes a message.
  void edit(const char* step_name, const std::function<void(HandEdits&)>& work);
  /// Makes the labels on show editable, by copying them to those made by hand if they are a task's.
  void adopt_shown(HandEdits& edits);
  /// The current label, which is made first if there is none.
  Label label_to_paint(HandEdits& edits);
  std::optional<QColor> current_colour() const;

 private:
  void merge_selection(bool into_current);
  void keep_largest_islands();
  void show_label(Label label);
  void refresh();
  bool has_current() const;

  Model& model_;
  Pick current_;
  Selection seen_selection_;
};

}  // namespace tessera::ui
