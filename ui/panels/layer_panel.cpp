#include "ui/panels/layer_panel.hpp"

#include <ranges>

#include <QVBoxLayout>
#include "core/base/text.hpp"
#include "ui/panels/display_controls.hpp"

namespace tessera::ui {
namespace {

LayerId id_of(const QTreeWidgetItem* item) { return item->data(0, Qt::UserRole).toInt(); }

QString tooltip_facts(const Layer& layer) {
  const Image& image = layer.image;
  std::string facts = text("{}\n{}, {}", layer.name, size_text(image.size()), sample_name(image.type()));
  if (const Vec3 step = image.geometry().spacing(); image.geometry().space == Space::patient) {
    facts += text("\n{:.3g} x {:.3g} x {:.3g} mm", step.x, step.y, step.z);
  }
  return qt(facts);
}

}  // namespace

LayerPanel::LayerPanel(Model& model, const QList<QAction*>& actions) : model_(model), list_(new QTreeWidget) {
  list_->setObjectName("layers");
  list_->setHeaderHidden(true);
  list_->setRootIsDecorated(false);
  list_->setItemsExpandable(false);
  list_->setIndentation(16);
  list_->setContextMenuPolicy(Qt::ActionsContextMenu);
  list_->addActions(actions);
  connect(list_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    if (item) model_.make_current(id_of(item));
  });
  connect(list_, &QTreeWidget::itemChanged, this,
          [this](const QTreeWidgetItem* item) { model_.set_visible(id_of(item), item->checkState(0) == Qt::Checked); });

  auto* layout = new QVBoxLayout(this);
  layout->addWidget(make_label("LAYERS", "heading"));
  layout->addWidget(list_, 1);
  layout->addWidget(new DisplayControls(model));
  model.follow(Change::current | Change::display, this, [this] { refresh_list(); });
}

void LayerPanel::refresh_list() {
  const QSignalBlocker quiet(list_);
  const auto& layers = model_.document.layers();
  if (layers.size() != items_.size() ||
      !std::ranges::all_of(layers, [&](const Layer& layer) { return items_.contains(layer.id); })) {
    list_->clear();
    items_.clear();
    for (const Layer& source : layers) {
      if (source.source != 0) continue;
      items_[source.id] = new QTreeWidgetItem(list_);
      for (const Layer* layer : model_.document.family(source.id)) {
        if (layer != &source) items_[layer->id] = new QTreeWidgetItem(items_[source.id]);
      }
    }
    list_->expandAll();
  }
  for (const Layer& layer : layers) {
    QTreeWidgetItem& item = *items_.at(layer.id);
    QFont weight = font();
    weight.setBold(layer.id == model_.source_id());
    item.setFont(0, weight);
    item.setData(0, Qt::UserRole, layer.id);
    item.setText(0, qt(layer.name));
    item.setToolTip(0, tooltip(tooltip_facts(layer)));
    item.setCheckState(0, layer.display.visible ? Qt::Checked : Qt::Unchecked);
  }
  if (model_.current()) list_->setCurrentItem(items_.at(model_.current()->id));
}

}  // namespace tessera::ui
