#include "ui/tools/editing.hpp"

#include <ranges>

#include "core/base/error.hpp"
#include "core/document/candidates.hpp"
#include "core/document/stroke_edits.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int layer_role = Qt::UserRole + 1, colour_role = Qt::UserRole + 2;

std::int64_t labelled_voxels(const Layer* layer) {
  std::int64_t voxels = 0;
  if (layer) layer->statistics().sums.for_each([&](Label, const LabelSums& sums) { voxels += sums.voxels; });
  return voxels;
}

}  // namespace

Editing::Editing(Model& model) : model_(model) {
  const auto action = [this](const QString& title, const QString& key, const QString& help,
                             const std::function<void()>& work) { return make_action(this, title, key, help, work); };
  merge = action("Merge", "M", "Join the selection into one label.", [this] { merge_selection(false); });
  assign = action("Assign", "A", "Give the selection to the current label.", [this] { merge_selection(true); });
  split = action("Split", "S", "Take a merged label apart, or break a region into its basins.", [this] {
    edit("Split", [this](HandEdits& edits) {
      if (!edits.split(Selection(model_.highlight().selected)))
        return model_.said(Severity::hint, "The selection cannot be split further.");
      model_.select({});
    });
  });
  new_label = action("New label", "N", "Start a label to assign or paint with.",
                     [this] { edit("New label", [this](HandEdits& edits) { show_label(edits.new_label()); }); });
  keep_island = action("Keep largest island", "K", "Remove all but the largest connected part of each selected label.",
                       [this] { keep_largest_islands(); });
  edit_copy =
      action("Copy to my labels", {}, "Copy the labels in the table to those that can be edited by hand.", [this] {
        edit("Edit by hand", [this](HandEdits& edits) {
          const auto copied = edits.adopt(model_.labels()->id);
          if (!copied.empty()) show_label(copied.begin()->second);
        });
      });
  remove =
      action("Delete label", "Del", "Delete the selected labels with their strokes.", [this] { remove_selection(); });
  accept = action("Accept", {}, "Take what the strokes give into My labels (Return, in a view).",
                  [this] { result_wanted(); });
  clear_selection = action("Select nothing", "Esc", "Clear the selection.", [this] { model_.select({}); });
  hide_labels = action("&Hide the labels", "H", "Take all labels out of sight, or bring them back.",
                       [this] { model_.hide_labels(!model_.labels_hidden()); });
  hide_labels->setCheckable(true);
  next_label = action("&Next label", ".", "Choose the next label in the table, and go to it.",
                      [this] { step_through_labels(1); });
  previous_label =
      action("Pre&vious label", ",", "Choose the label before, and go to it.", [this] { step_through_labels(-1); });
  model.report_failures(jobs_, "Nothing was changed: ");
  model.follow(Change::selection | Change::current | Change::display | Change::labels, this, [this] { refresh(); });
}

void Editing::refresh() {
  follow_tracked_labels();
  const Selection& selection = model_.highlight().selected;
  for (QAction* action : {merge, assign, split, keep_island, remove, clear_selection})
    action->setEnabled(!selection.empty());
  hide_labels->setChecked(model_.labels_hidden());
  for (QAction* action : {hide_labels, next_label, previous_label}) action->setEnabled(model_.labels() != nullptr);
  new_label->setEnabled(model_.source() != nullptr);
  accept->setEnabled(model_.source() != nullptr);
  edit_copy->setEnabled(model_.labels() && !model_.labels()->is<HandLabels>());
  if (std::exchange(seen_selection_, selection) == selection || selection.size() != 1) return;
  const Layer* layer = model_.document.find(selection.begin()->layer);
  if (layer && layer->is<HandLabels>()) current_ = *selection.begin();
}

void Editing::follow_tracked_labels() {
  const Layer* own = model_.assigned();
  const bool is_another = std::exchange(seen_by_hand_, own ? own->id : 0) != (own ? own->id : 0);
  // An undo of the tracking goes back to the labels that it started from.
  const bool were_tracked = own && current_.label != 0 && !model_.document.find(current_.layer);
  if (!own || !is_another || has_current() || own->styles().empty() || !(own->label_frames() || were_tracked)) return;
  choose_label(own->styles().contains(current_.label) ? current_.label : own->styles().begin()->first);
}

void Editing::step_through_labels(int by) {
  const Layer& layer = *model_.labels();
  const std::vector<Label> present = labels_present(layer_sums(layer));
  if (present.empty()) return model_.said(Severity::hint, "There are no labels yet.");
  const Selection& selected = model_.highlight().selected;
  const Label from = !selected.empty() && selected.begin()->layer == layer.id ? selected.begin()->label : 0;
  const auto beyond = by > 0 ? std::ranges::upper_bound(present, from) : std::ranges::lower_bound(present, from);
  const auto place = (beyond - present.begin() - (by < 0 ? 1 : 0) + std::ssize(present)) % std::ssize(present);
  const Label label = present[place];
  model_.hide_labels(false);
  model_.select({{layer.id, label}});
  model_.navigation.go_to(place_inside(layer, label).value_or(model_.navigation.cursor_world()));
  model_.said(Severity::hint,
              QString("%1, %2 of %3").arg(qt(layer.style(label).name)).arg(place + 1).arg(present.size()));
}

void Editing::choose_label(Label label) {
  current_ = {model_.assigned()->id, label};
  wants_new_ = false;
  model_.tell(Change::selection);
}

bool Editing::has_current() const {
  const Layer* layer = model_.assigned();
  return layer && layer->id == current_.layer && layer->styles().contains(current_.label);
}

const Layer* Editing::adoptable() const {
  const Layer* layer = model_.labels();
  return layer && layer->is_plain_labels() && layer->display.visible && !holds_candidates(*layer) ? layer : nullptr;
}

Pick Editing::target(Adopts adopts) const {
  const Layer* shown = adopts == Adopts::yes ? adoptable() : nullptr;
  const Selection& selection = model_.highlight().selected;
  if (shown && selection.size() == 1 && selection.begin()->layer == shown->id) return *selection.begin();
  // Labels of another file are edited in place, where the current label means nothing.
  const bool changes_file =
      shown && !shown->label_file().empty() && has_current() && !model_.assigned()->label_file().empty();
  if ((has_current() && !changes_file) || (shown && current_.layer == shown->id)) return current_;
  if (!shown || wants_new_) return {};
  const std::vector<Label> present = labels_present(shown->statistics().sums);
  return present.empty() ? Pick() : Pick{shown->id, present[0]};
}

std::optional<QColor> Editing::current_colour() const {
  const Pick pick = target(Adopts::yes);
  if (pick.label == 0) return {};
  return QColor(model_.document.find(pick.layer)->style(pick.label).colour);
}

void Editing::list_labels(QComboBox& box, Adopts adopts) const {
  constexpr std::size_t most_adoptable = 300;
  const Pick chosen = target(adopts);
  Selection picks{Pick(), chosen};
  if (const Layer* own = model_.assigned()) {
    for (const auto& [label, style] : own->styles()) picks.insert({own->id, label});
  }
  if (const Layer* shown = adopts == Adopts::yes ? adoptable() : nullptr) {
    const std::vector<Label> present = labels_present(shown->statistics().sums);
    for (const Label label : present | std::views::take(most_adoptable)) picks.insert({shown->id, label});
  }
  int row = 0;
  for (const Pick& pick : picks) {
    if (row == box.count()) box.addItem({});
    const Layer* layer = model_.document.find(pick.layer);
    const LabelStyle style = layer ? layer->style(pick.label) : LabelStyle{"New label"};
    // This follows every stroke of the brush, and icons are slow to make.
    if (box.itemText(row) != qt(style.name) || box.itemData(row, colour_role) != style.colour) {
      box.setItemText(row, qt(style.name));
      box.setItemIcon(row, layer ? swatch(QColor(style.colour)) : QIcon());
      box.setItemData(row, style.colour, colour_role);
    }
    box.setItemData(row, pick.label);
    box.setItemData(row, pick.layer, layer_role);
    if (pick == chosen) box.setCurrentIndex(row);
    ++row;
  }
  while (box.count() > row) box.removeItem(box.count() - 1);
}

QWidget* Editing::make_label_chooser(Adopts adopts) {
  auto* box = new QComboBox;
  box->setObjectName("current label");
  box->setToolTip("The label that Assign and the brush give voxels to.");
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(16);
  box->setFocusPolicy(Qt::TabFocus);
  connect(box, &QComboBox::activated, this, [this, box, adopts] {
    current_ = {box->currentData(layer_role).toInt(), box->currentData().toUInt()};
    wants_new_ = current_.label == 0;
    if (target(adopts) != current_) model_.select({});
    model_.tell(Change::selection);
  });
  model_.follow(Change::labels | Change::current | Change::selection | Change::display, box,
                [this, box, adopts] { list_labels(*box, adopts); });
  return box;
}

void Editing::edit(const char* step_name, const std::function<void(HandEdits&)>& work) {
  if (!model_.source()) return;
  const Document::Gesture gesture(model_.document, step_name);
  HandEdits edits(model_.document, model_.source_id());
  try {
    work(edits);
  } catch (const std::exception& error) {
    model_.said(Severity::error, QString("%1 failed: %2").arg(step_name, user_message(error)));
  }
}

void Editing::show_label(Label label) {
  choose_label(label);
  model_.set_visible(current_.layer, true);
  model_.make_current(current_.layer);
}

void Editing::adopt_shown(HandEdits& edits) {
  if (!adoptable()) return;
  const LayerId original = adoptable()->id;
  const Pick wanted = target(Adopts::yes);
  const Selection before = model_.highlight().selected;
  const std::int64_t whole = labelled_voxels(adoptable()) + labelled_voxels(model_.assigned());
  const std::map<Label, Label> copied = edits.adopt(original);
  if (copied.empty()) return;
  const auto in_copy = [&, own = model_.assigned()->id](const Pick& pick) {
    return pick.layer == original && copied.contains(pick.label) ? Pick{own, copied.at(pick.label)} : pick;
  };
  show_label(in_copy(wanted).label);
  Selection after;
  for (const Pick& pick : before) after.insert(in_copy(pick));
  model_.select(after);
  if (model_.current()->id == original) return;
  if (labelled_voxels(model_.current()) == whole)
    return model_.said(Severity::hint, "The result was copied to My labels, where it can be edited.");
  model_.said(Severity::warning,
              "Only the part of the result that My labels did not cover was copied. For all of it, undo and remove My "
              "labels first.");
}

Label Editing::label_to_paint(HandEdits& edits) {
  show_label(has_current() ? current_.label : edits.new_label());
  return current_.label;
}

namespace {

/// Unlike regions, which labels are picked from, instances are all wanted. So they all become labels by hand, and the
/// picks among them are returned as such.
Selection adopted_instances(HandEdits& edits, const Layer* shown, const Selection& picks, const Model& model) {
  if (!shown || shown->origin.task != "instances") return picks;
  const LayerId id = shown->id;
  if (std::ranges::count(picks, id, &Pick::layer) < std::ssize(picks)) return picks;
  const std::map<Label, Label> becomes = edits.adopt(id);
  Selection adopted;
  for (const Pick& pick : picks) adopted.insert({model.assigned()->id, becomes.at(pick.label)});
  return adopted;
}

}  // namespace

void Editing::merge_selection(bool into_current) {
  edit(into_current ? "Assign" : "Merge", [&](HandEdits& edits) {
    const Selection picks = model_.highlight().selected;
    const LayerId chosen = model_.current()->id;
    const std::int64_t before = labelled_voxels(model_.assigned());
    if (into_current) {
      if (!edits.assign(picks, label_to_paint(edits))) {
        model_.make_current(chosen);
        return model_.said(Severity::hint,
                           "Nothing was changed: the selection has that label already, or one of them is locked.");
      }
    } else {
      show_label(edits.merge(adopted_instances(edits, adoptable(), picks, model_)));
    }
    model_.select({});
    model_.hover({});
    model_.said(Severity::hint,
                qt("Merged into " + model_.current()->style(current_.label).name + ". A assigns more regions to it."));
    // Regions under other labels can be picked only while they are current.
    if (labelled_voxels(model_.current()) == before) model_.make_current(chosen);
  });
}

void Editing::keep_largest_islands() {
  edit("Keep largest island", [this](HandEdits& edits) {
    adopt_shown(edits);
    for (const Pick& pick : Selection(model_.highlight().selected)) {
      if (model_.document.find(pick.layer)->is<HandLabels>()) edits.keep_largest_island(pick.label);
    }
  });
}

std::optional<std::set<Label>> Editing::labels_to_edit() const {
  const Layer* layer = model_.assigned();
  std::set<Label> labels;
  for (const Pick& pick : model_.highlight().selected) {
    if (layer && pick.layer == layer->id) labels.insert(pick.label);
  }
  if (layer && (!labels.empty() || model_.highlight().selected.empty())) return labels;
  model_.said(Severity::hint, "This works on My labels. Merge regions into a label (M), or draw one first.");
  return {};
}

void Editing::remove_selection() {
  edit("Delete label", [this](HandEdits& edits) {
    adopt_shown(edits);
    const auto labels = labels_to_edit();
    if (!labels) return;
    edits.remove(*labels);
    const LabelStyles& left = model_.assigned()->styles();
    if (std::ranges::any_of(*labels, [&](Label label) { return left.contains(label); }))
      model_.said(Severity::hint, "A locked label is not deleted.");
    model_.select({});
    model_.hover({});
  });
}

void Editing::tell_of_kept_frame(int frame) {
  model_.said(Severity::hint,
              QString("Each frame now has its own labels and strokes. What was accepted in frame %1 stays there.")
                  .arg(frame + 1));
}

void Editing::take_result(const Labels& result) {
  edit("Accept", [&](HandEdits& /*edits*/) {
    const LayerId source = model_.source_id();
    const std::optional<int> earlier = frame_accepted_earlier(model_.document, source);
    const std::int64_t changed = accept_result(model_.document, source, result);
    model_.set_preview({});
    model_.set_visible(model_.document.strokes(source)->id, false);
    show_label(current_.label);
    if (earlier) return tell_of_kept_frame(*earlier);
    model_.said(Severity::hint, changed > 0
                                    ? "Accepted into My labels. More strokes correct it, and Clean up finishes it."
                                    : "My labels have this result already.");
  });
}

}  // namespace tessera::ui
