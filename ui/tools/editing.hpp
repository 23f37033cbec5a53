#pragma once

#include <QComboBox>
#include <QMenu>

#include "core/document/hand_edits.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// The commands for correcting labels by hand, and the label that they and the brush work with.
class Editing : public QObject {
 public:
  explicit Editing(Model& model);

  QAction *merge, *assign, *split, *new_label, *keep_island, *remove, *edit_copy, *accept, *clear_selection;
  QAction *hide_labels, *next_label, *previous_label;
  QList<QAction*> actions() const {
    return {merge, assign, split, new_label, keep_island, remove, edit_copy, accept, clear_selection};
  }

  /// The tool of this name is about to make something for a task, which should then follow it.
  Signal<QString> feeding;
  /// The user accepts what the strokes give. Whoever has that calls `take_result`.
  Signal<> result_wanted;
  void take_result(const Labels& result);
  /// Says where the work on a frame went when strokes or a result came in another.
  void tell_of_kept_frame(int frame);

  /// Whether a tool first copies the labels on show to those made by hand.
  enum class Adopts : std::uint8_t { no, yes };
  /// A list of the labels that such a tool can give, which shows the one that it would.
  QWidget* make_label_chooser(Adopts adopts = Adopts::no);

  /// For edits that take time to work out.
  Jobs& jobs() { return jobs_; }
  /// Runs an edit as one step of the history; a failure becomes a message.
  void edit(const char* step_name, const std::function<void(HandEdits&)>& work);
  /// Makes the labels on show editable, by copying them to those made by hand if they are a task's.
  void adopt_shown(HandEdits& edits);
  /// The current label, which is made first if there is none.
  Label label_to_paint(HandEdits& edits);
  /// The current one of the labels by hand, or 0.
  Label current_label() const { return has_current() ? current_.label : 0; }
  /// Makes one of those the current one.
  void choose_label(Label label);
  /// The same, and brings their layer into sight.
  void show_label(Label label);
  std::optional<QColor> current_colour() const;
  /// The selected labels by hand; an empty set stands for all. With nothing to edit, it says why and gives nothing.
  std::optional<std::set<Label>> labels_to_edit() const;

 private:
  void merge_selection(bool into_current);
  void keep_largest_islands();
  void remove_selection();
  void refresh();
  /// Labels with frames are there to be corrected, so the tools go on with one of them and not with a new one.
  void follow_tracked_labels();
  void step_through_labels(int by);
  bool has_current() const;
  /// The labels on show, if `adopt_shown` would copy them.
  const Layer* adoptable() const;
  /// The label that a tool would give, in the layer that holds it now; or 0 for a new one.
  Pick target(Adopts adopts) const;
  void list_labels(QComboBox& box, Adopts adopts) const;

  Model& model_;
  Pick current_;
  bool wants_new_ = false;  ///< The user has chosen a new label over those that would be copied.
  Selection seen_selection_;
  LayerId seen_by_hand_ = 0;
  Jobs jobs_;
};

}  // namespace tessera::ui
