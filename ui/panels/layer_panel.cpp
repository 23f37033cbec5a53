#include "ui/panels/layer_panel.hpp"

#include <ranges>

#include "core/base/text.hpp"

namespace tessera::ui {
namespace {

LayerId id_of(const QTreeWidgetItem* item) { return item->data(0, Qt::UserRole).toInt(); }

QString facts_about(const Layer& layer) {
  const Image& image = layer.image;
  std::string facts = text("{}\n{}, {}", layer.name, size_text(image.size()), sample_name(image.type()));
  if (const Vec3 step = image.geometry().spacing(); image.geometry().space == Space::patient) {
    facts += text("\n{:.3g} x {:.3g} x {:.3g} mm", step.x, step.y, step.z);
  }
  return qt(facts);
}

}  // namespace

LayerPanel::LayerPanel(Model& model, const QList<QAction*>& actions)
    : model_(model), list_(new QTreeWidget), form_(new QFormLayout) {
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
  connect(list_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
    model_.change_display(id_of(item), [&](Display& display) { display.visible = item->checkState(0) == Qt::Checked; });
  });
  add_display_controls();

  auto* layout = new QVBoxLayout(this);
  layout->addWidget(make_label("LAYERS", "heading"));
  layout->addWidget(list_, 1);
  layout->addLayout(form_);
  model.changed.listen(this, [this] {
    refresh_list();
    refresh_display();
  });
}

void LayerPanel::add_display_controls() {
  opacity_ = make_slider(100, "How much this layer covers those under it, in percent.",
                         [this](int percent) { change([&](Display& display) { display.opacity = percent / 100.0; }); });
  opacity_->setObjectName("opacity");
  black_ = new NumberBox(-1e15, 1e15, "The value that is drawn black.",
                         [this](double value) { change([&](Display& display) { display.window.low = value; }); });
  white_ = new NumberBox(-1e15, 1e15, "The value that is drawn white.",
                         [this](double value) { change([&](Display& display) { display.window.high = value; }); });
  QPushButton* automatic = make_button("Auto", "Go back to the window that the image opened with.", [this] {
    change([&](Display& display) { display.window = default_window(model_.current()->shown_frame()); });
  });
  outline_ = make_check("Outline", "Draw only the borders of the labels.",
                        [this](bool on) { change([&](Display& display) { display.outline = on; }); });
  surface_ = make_check("Surface in 3D", "Show the labels, at most the 64 largest, as surfaces in the 3D view.",
                        [this](bool on) { change([&](Display& display) { display.surface = on; }); });
  form_->addRow("Opacity", opacity_);
  form_->addRow("Window", window_row_ = make_row({black_, white_, automatic}));
  form_->addRow("Draw", style_row_ = make_row({outline_, surface_, nullptr}));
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
    item.setToolTip(0, tooltip(facts_about(layer)));
    item.setCheckState(0, layer.display.visible ? Qt::Checked : Qt::Unchecked);
  }
  if (model_.current()) list_->setCurrentItem(items_.at(model_.current()->id));
}

void LayerPanel::refresh_display() {
  const Layer* layer = model_.current();
  if (!layer) return;
  const Display& display = layer->display;
  set_quietly(opacity_, qRound(100 * display.opacity));
  set_quietly(black_, rounded_within(display.window.low, display.window));
  set_quietly(white_, rounded_within(display.window.high, display.window));
  outline_->setChecked(display.outline);
  surface_->setChecked(display.surface);
  surface_->setVisible(layer->image.size().z > 1);
  form_->setRowVisible(window_row_, !layer->is_labels());
  form_->setRowVisible(style_row_, layer->is_labels());
}

void LayerPanel::change(const std::function<void(Display&)>& change) {
  if (model_.current()) model_.change_display(model_.current()->id, change);
}

}  // namespace tessera::ui
