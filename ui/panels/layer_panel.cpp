#include "ui/panels/layer_panel.hpp"

#include <QDropEvent>
#include <QTimer>
#include <ranges>

#include "core/base/text.hpp"
#include "core/document/layer_edits.hpp"
#include "core/document/reports.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

LayerId id_of(const QTreeWidgetItem* item) { return item->data(0, Qt::UserRole).toInt(); }

QString tooltip_facts(const Layer& layer, const Model& model) {
  const Image& image = layer.image;
  std::string facts = text("{}\n{}, {}", layer.name, size_text(image.size()), sample_name(image.type()));
  if (const Vec3 step = image.geometry().spacing(); image.geometry().space == Space::patient)
    facts += text("\n{:.3g} x {:.3g} x {:.3g} mm", step.x, step.y, step.z);
  if (const auto report = layer.origin.report != 0 ? report_for(layer, {}, model.runs, model.document) : nullptr)
    facts += text("\n{}: {}", report->title, report->summary);
  if (!layer.label_file().empty()) facts += "\nIt is saved back to " + layer.label_file();
  if (layer.label_file().empty() && layer.origin.file) facts += "\n" + layer.origin.file->path.string();
  return model.worded(qt(facts));
}

/// An image that is only shown with another has the name of its original.
std::string listed_name(const Layer& layer) {
  if (!layer.is_set_beside()) return layer.name;
  return (layer.display.overlay == Overlay::beside ? "Beside: " : "Over it: ") + layer.name;
}

}  // namespace

LayerPanel::LayerPanel(Model& model) : model_(model) {
  setObjectName("layers");
  setHeaderHidden(true);
  setRootIsDecorated(false);
  setItemsExpandable(false);
  setIndentation(16);
  setTextElideMode(Qt::ElideMiddle);
  setEditTriggers(NoEditTriggers);
  setDragDropMode(DragDrop);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  setMinimumHeight(92);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  const auto duplicate = [this] { model_.make_current(duplicate_layer(model_.document, model_.current()->id)); };
  commands_ = {make_action(this, "&Rename the layer...", "Shift+F2",
                           "A result with a name of yours is replaced by no later run.", [this] { ask_to_rename(); }),
               make_action(this, "&Duplicate the layer", "Ctrl+D", "Keep a copy of it as it is now.", duplicate),
               make_action(this, "Move the layer &up", "Ctrl+Up", "Draw it over the next of its kind.",
                           [this] { move_current(1); }),
               make_action(this, "Move the layer do&wn", "Ctrl+Down", "Draw it under the next of its kind.",
                           [this] { move_current(-1); })};
  addActions(commands_);
  connect(this, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    if (item) model_.make_current(id_of(item));
  });
  connect(this, &QTreeWidget::itemChanged, this,
          [this](const QTreeWidgetItem* item) { model_.set_visible(id_of(item), item->checkState(0) == Qt::Checked); });
  connect(this, &QTreeWidget::itemDoubleClicked, this, &LayerPanel::ask_to_rename);
  model.follow(Change::current | Change::display | Change::labels, this, [this] { refresh(); });
}

void LayerPanel::ask_to_rename() {
  ask_for_text(window(), "Rename the layer", qt(model_.current()->name),
               [this, id = model_.current()->id](const QString& name) {
                 if (model_.document.find(id)) rename_layer(model_.document, id, name.toStdString());
               });
}

void LayerPanel::move_current(int places) {
  if (!model_.document.move(model_.current()->id, places))
    model_.said(Severity::hint,
                "It can go no further: images lie under labels, those under regions, and My labels over all.");
}

void LayerPanel::dropEvent(QDropEvent* event) {
  event->ignore();
  const QTreeWidgetItem* moved = currentItem();
  if (event->source() != this || !moved || !moved->parent()) return;
  const QTreeWidgetItem* target = itemAt(event->position().toPoint());
  const Layer& layer = *model_.document.find(id_of(moved));
  const int from = moved->parent()->indexOfChild(currentItem());
  int to = !target ? moved->parent()->childCount() - 1 : 0;
  for (int row = 0; row < moved->parent()->childCount(); ++row) to = moved->parent()->child(row) == target ? row : to;
  int places = 0;
  for (int row = std::min(from, to); row <= std::max(from, to); ++row) {
    const bool is_alike = model_.document.find(id_of(moved->parent()->child(row)))->kind.index() == layer.kind.index();
    if (is_alike && row != from) places += to < from ? 1 : -1;
  }
  if (to != from) move_current(places);
}

void LayerPanel::refresh() {
  const QSignalBlocker quiet(this);
  std::vector<LayerId> order;
  for (const Layer& source : model_.document.layers()) {
    if (source.source != 0) continue;
    const std::vector<const Layer*> family = model_.document.family(source.id);
    order.push_back(source.id);
    for (const Layer* layer : family | std::views::drop(1) | std::views::reverse) order.push_back(layer->id);
  }
  if (std::exchange(listed_, order) != order) {
    clear();
    items_.clear();
    for (const LayerId id : order) {
      const LayerId source = model_.document.find(id)->source;
      items_[id] = source == 0 ? new QTreeWidgetItem(this) : new QTreeWidgetItem(items_.at(source));
    }
    expandAll();
    constexpr int fewest_rows = 4;
    constexpr int most_rows = 7;
    const int rows = std::clamp(static_cast<int>(order.size()), fewest_rows, most_rows);
    if (!order.empty()) setMinimumHeight(rows * sizeHintForRow(0) + 2 * frameWidth() + 2);
    // Once the controls under the list have taken their room.
    QTimer::singleShot(0, this, [this] { scrollToItem(currentItem()); });
  }
  for (const Layer& layer : model_.document.layers()) {
    QTreeWidgetItem& item = *items_.at(layer.id);
    QFont weight = font();
    weight.setBold(layer.id == model_.source_id());
    item.setFont(0, weight);
    item.setData(0, Qt::UserRole, layer.id);
    item.setText(0, qt(listed_name(layer)));
    item.setToolTip(0, tooltip(tooltip_facts(layer, model_)));
    item.setCheckState(0, layer.display.visible ? Qt::Checked : Qt::Unchecked);
  }
  if (model_.current()) setCurrentItem(items_.at(model_.current()->id));
  for (QAction* action : commands_) action->setEnabled(model_.current() != nullptr);
}

}  // namespace tessera::ui
