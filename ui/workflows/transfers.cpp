#include "ui/workflows/transfers.hpp"

#include <QFileInfo>

#include "core/document/new_layers.hpp"
#include "core/image/chain.hpp"
#include "io/raster/reproject.hpp"
#include "io/transform/transform.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {
namespace {

/// A way onto the image on show. Its own transforms lead there, and those of other images do when taken backward.
struct Route {
  QString name;
  Transform transform;
  bool backward = false;
};

std::vector<Route> routes_to_source(const Model& model) {
  std::vector<Route> routes;
  for (const Layer& layer : model.document.layers()) {
    if (!layer.is<Deformation>() || !same_grid(layer.image, model.document.find(layer.source)->image)) continue;
    const bool own = layer.source == model.source_id();
    const std::string name =
        own ? layer.name : layer.name + " of " + model.document.find(layer.source)->name + ", backward";
    routes.push_back({qt(name), std::get<Transform>(data_of(layer)), !own});
  }
  std::ranges::stable_sort(routes, {}, &Route::backward);
  return routes;
}

std::vector<Layer> layers_elsewhere(const Model& model) {
  std::vector<Layer> layers;
  for (Layer layer : model.document.layers()) {
    if (layer.id == model.source_id() || layer.source == model.source_id() || layer.is<Deformation>()) continue;
    if (layer.source != 0) layer.name += " of " + model.document.find(layer.source)->name;
    layers.push_back(std::move(layer));
  }
  return layers;
}

/// With no route the layer stays where it lies.
Layer transferred(const Layer& from, const Layer& onto, const std::optional<Route>& route, Overlay overlay) {
  const std::string name = from.name + (route ? ", warped" : "");
  const auto brought = [&](const Image& image, Interpolation how) {
    Image placed = io::in_system_of(onto.image, image, how);
    if (route) return pull_across({route->transform}, route->backward, placed, onto.image, how);
    return how == Interpolation::nearest ? on_grid_of(onto.image, placed) : placed;
  };
  Layer layer;
  if (from.is_labels()) {
    Labels labels = labels_of(from);
    labels.image = brought(labels.image, Interpolation::nearest);
    layer = label_layer(name, labels, measured_on(onto));
  } else {
    const Image image = brought(route ? from.image : from.shown_frame(), Interpolation::linear);
    layer = intensity_layer(name, image, overlay == Overlay::beside ? 1 : 0.5);
    layer.display.colour_map = !route && overlay == Overlay::blend ? ColourMap::hot : from.display.colour_map;
    layer.display.overlay = overlay;
  }
  layer.source = onto.id;
  return layer;
}

void ask_to_transfer(Model& model, Jobs& jobs, QWidget* window, const QString& title, const std::vector<Route>& routes,
                     Overlay overlay = Overlay::blend) {
  const std::vector<Layer> offered = layers_elsewhere(model);
  QComboBox* box = make_choice({}, "A layer of another opened image.", [](int) {});
  box->setObjectName("layer to bring");
  for (const Layer& layer : offered) box->addItem(qt(layer.name));
  QComboBox* through = make_choice({}, "The registration to take it through.", [](int) {});
  through->setObjectName("route");
  for (const Route& route : routes) through->addItem("Through " + route.name);
  const auto start = [=, &model, &jobs, onto = *model.source()] {
    const auto route = routes.empty() ? std::nullopt : std::optional(routes[through->currentIndex()]);
    jobs.start([=, &model, from = offered[box->currentIndex()]](Context&) {
      return [&model, layer = transferred(from, onto, route, overlay)] {
        if (model.document.find(layer.source)) model.make_current(model.document.add(layer));
      };
    });
  };
  ask_with(window, title, {make_paragraph("Which layer? Labels are read at the nearest voxel."), box, through}, start);
  through->setVisible(!routes.empty());
}

/// Makes a transform of the image on show from a file. If the current layer is one, the file's follows it in a chain.
void add_transform(Model& model, Jobs& jobs, const QString& path) {
  std::vector<Transform> chain;
  std::string name = QFileInfo(path).fileName().toStdString();
  if (const Layer* current = model.current(); current->is<Deformation>()) {
    chain.push_back(std::get<Transform>(data_of(*current)));
    name = current->name + ", then " + name;
  }
  jobs.start([=, &model, onto = *model.source()](Context& context) mutable {
    chain.push_back(io::read_transform(path_of(path), context));
    const Transform whole = joined(chain, onto.image);
    const Layer layer{name, whole.displacement, Deformation{whole.linear}, {.opacity = 0.7}, 0, onto.id};
    return [&model, layer] {
      if (model.document.find(layer.source)) model.make_current(model.document.add(layer));
    };
  });
}

}  // namespace

QList<QAction*> transfer_actions(Model& model, Jobs& jobs, QWidget* window) {
  const auto action = [=](const char* title, const std::function<void()>& triggered) {
    auto* made = new QAction(title, window);
    QObject::connect(made, &QAction::triggered, window, triggered);
    return made;
  };
  QAction* fuse =
      action("&Overlay another layer...", [=, &model, &jobs] { ask_to_transfer(model, jobs, window, "Overlay", {}); });
  QAction* beside = action("Show another image &beside...", [=, &model, &jobs] {
    ask_to_transfer(model, jobs, window, "Side by side", {}, Overlay::beside);
  });
  QAction* warp = action("&Apply the registration to a layer...", [=, &model, &jobs] {
    ask_to_transfer(model, jobs, window, "Apply the registration", routes_to_source(model));
  });
  QAction* load = action("Add a &transform...", [=, &model, &jobs] {
    ask_for_files(window, "Add a transform from this image to another", QFileDialog::ExistingFile,
                  {"Transforms (*.tfm *.mat *.txt *.nii *.nii.gz *.nrrd *.mha *.tif)"},
                  [&model, &jobs](const QStringList& paths) { add_transform(model, jobs, paths[0]); });
  });
  model.follow(Change::current, fuse, [=, &model] {
    fuse->setEnabled(std::ranges::count(model.document.layers(), 0, &Layer::source) > 1);
    beside->setEnabled(fuse->isEnabled());
    warp->setEnabled(fuse->isEnabled() && !routes_to_source(model).empty());
    load->setEnabled(model.source() != nullptr);
  });
  return {fuse, beside, warp, load};
}

}  // namespace tessera::ui
