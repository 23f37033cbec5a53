#include "ui/transfers.hpp"

#include "core/image/resample.hpp"
#include "ui/dialogs/dialogs.hpp"

#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

const Layer* displacement_on_show(const Model& model) {
  for (const Layer* layer : model.document.family(model.source_id())) {
    if (layer->image.metadata().displacement) return layer;
  }
  return nullptr;
}

std::vector<Layer> layers_elsewhere(const Model& model) {
  std::vector<Layer> layers;
  for (Layer layer : model.document.layers()) {
    if (layer.id == model.source_id() || layer.source == model.source_id() || layer.image.metadata().displacement)
      continue;
    if (layer.source != 0) layer.name += " of " + model.document.find(layer.source)->name;
    layers.push_back(std::move(layer));
  }
  return layers;
}

/// `field` is empty to leave the layer where it lies.
Layer transferred(const Layer& from, const Layer& onto, const Image& field, Overlay overlay) {
  Layer layer{.name = from.name + (field.empty() ? "" : ", warped"),
              .image = {},
              .display = {.opacity = 0.5},
              .source = onto.id,
              .styles = from.styles};
  if (from.is_labels()) {
    layer.kind = LayerKind::labels;
    layer.image = field.empty() ? on_grid_of(onto.image, layer_voxels(from))
                                : displaced(layer_voxels(from), field, Interpolation::nearest);
  } else {
    layer.image = field.empty() ? from.shown_frame() : displaced(from.shown_frame(), field, Interpolation::linear);
    layer.display.colour_map = field.empty() && overlay == Overlay::blend ? ColourMap::hot : from.display.colour_map;
    layer.display.overlay = overlay;
    if (overlay == Overlay::beside) layer.display.opacity = 1;
  }
  prepare_layer(layer, onto.shown_frame());
  return layer;
}

void ask_to_transfer(Model& model, Jobs& jobs, QWidget* window, const QString& title, const Image& field,
                     Overlay overlay = Overlay::blend) {
  const std::vector<Layer> offered = layers_elsewhere(model);
  QComboBox* box = make_choice({}, "A layer of another opened image.", [](int) {});
  box->setObjectName("layer to bring");
  for (const Layer& layer : offered) box->addItem(qt(layer.name));
  ask_with(window, title, {make_paragraph("Which layer? Labels are read at the nearest voxel."), box},
           [=, &model, &jobs, onto = *model.source()] {
             jobs.start([=, &model, from = offered[box->currentIndex()]](Context&) {
               return [&model, layer = transferred(from, onto, field, overlay)] {
                 if (model.document.find(layer.source)) model.make_current(model.document.add(layer));
               };
             });
           });
}

}  // namespace

QList<QAction*> transfer_actions(Model& model, Jobs& jobs, QWidget* window) {
  auto *fuse = new QAction("&Overlay another layer...", window),
       *warp = new QAction("&Apply the registration to a layer...", window);
  QObject::connect(fuse, &QAction::triggered, window,
                   [=, &model, &jobs] { ask_to_transfer(model, jobs, window, "Overlay", {}); });
  QObject::connect(warp, &QAction::triggered, window, [=, &model, &jobs] {
    ask_to_transfer(model, jobs, window, "Apply the registration", displacement_on_show(model)->image);
  });
  auto* beside = new QAction("Show another image &beside...", window);
  QObject::connect(beside, &QAction::triggered, window,
                   [=, &model, &jobs] { ask_to_transfer(model, jobs, window, "Side by side", {}, Overlay::beside); });
  model.changed.listen(fuse, [=, &model] {
    fuse->setEnabled(std::ranges::count(model.document.layers(), 0, &Layer::source) > 1);
    beside->setEnabled(fuse->isEnabled());
    warp->setEnabled(fuse->isEnabled() && displacement_on_show(model));
  });
  return {fuse, beside, warp};
}

}  // namespace tessera::ui
