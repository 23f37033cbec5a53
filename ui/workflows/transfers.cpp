#include "ui/workflows/transfers.hpp"

#include <QFileInfo>

#include "core/document/new_layers.hpp"
#include "core/image/chain.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/formats/transform/transform.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/dialogs/format_filters.hpp"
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
    if (layer.opened_id() == model.source_id() || layer.is<Deformation>() || layer.is_set_beside()) continue;
    if (const Layer* own = model.document.find(layer.source)) {
      layer.name += " of " + own->name;
      if (layer.is_labels()) layer.image.metadata().identity = own->image.metadata().identity;
    }
    layers.push_back(std::move(layer));
  }
  return layers;
}

/// Adds a job's layer and chooses it, unless its image has been closed meanwhile.
Jobs::Delivery delivery_of(Layer layer, Model& model) {
  return [&model, layer = std::move(layer)] {
    if (model.document.find(layer.source)) model.make_current(model.document.add(layer));
  };
}

/// Uptake and dose are read over the anatomy, and not in place of it.
bool is_functional(const Image& image) {
  const std::string& modality = image.metadata().modality;
  return modality == "PT" || modality == "NM" || modality == "RTDOSE";
}

/// With no route the layer stays where it lies.
Layer transferred(const Layer& from, const Layer& onto, const std::optional<Route>& route) {
  const std::string name = from.name + (route ? ", warped" : "");
  const auto brought = [&](const Image& image, Interpolation how) {
    Image placed = io::in_system_of(onto.image, image, how);
    if (route) return pull_across({route->transform}, route->backward, placed, onto.image, how);
    return how == Interpolation::nearest ? labels_on_grid_of(onto.image, placed) : placed;
  };
  Layer layer;
  if (from.is_labels()) {
    if (!route)
      io::about_file(from.name,
                     [&] { require_belongs_on(from.image.metadata().identity, onto.image.metadata().identity); });
    // A still image gets the frame on show.
    Labels labels = onto.image.frames() > 1 ? labels_in_all_frames(from) : labels_of(from);
    labels.image = brought(labels.image, Interpolation::nearest);
    require_frames_fit(from.name, labels.image.frames(), onto.image.frames());
    layer = label_layer(name, labels, measured_on(onto));
  } else {
    const bool fused = !route || is_functional(from.image);
    layer = intensity_layer(name, brought(from.image, Interpolation::linear), fused ? 0.8 : 0.5);
    if (!layer.display.mix && !from.display.mix) layer.display.window = from.display.window;
    layer.display.frame = from.display.frame;
    layer.display.colour_map = fused ? ColourMap::hot : from.display.colour_map;
    if (fused && layer.image.channels() == 1) layer.display.overlay = Overlay::fusion;
    if (fused) layer.image.metadata().inverted = false;
  }
  layer.source = onto.id;
  return layer;
}

void ask_to_transfer(Model& model, Jobs& jobs, QWidget* window, const QString& title,
                     const std::vector<Route>& routes) {
  const std::vector<Layer> offered = layers_elsewhere(model);
  QComboBox* box = make_choice({}, "A layer of another opened image.");
  box->setObjectName("layer to bring");
  for (const Layer& layer : offered) box->addItem(qt(layer.name));
  QComboBox* through = make_choice({}, "The registration to take it through.");
  through->setObjectName("route");
  for (const Route& route : routes) through->addItem("Through " + route.name);
  const auto start = [=, &model, &jobs, onto = *model.source()] {
    const auto route = routes.empty() ? std::nullopt : std::optional(routes[through->currentIndex()]);
    jobs.start([=, &model, from = offered[box->currentIndex()]](Context&) {
      return delivery_of(transferred(from, onto, route), model);
    });
  };
  ask_with(window, title,
           {make_paragraph(model.worded("Which layer? Labels are read at the nearest voxel.")), box, through}, start);
  through->setVisible(!routes.empty());
}

/// Another image as it is and with its own window, in views beside those of `onto`.
Layer set_beside(const Layer& from, const Layer& onto, const std::optional<Link>& link) {
  Layer layer = intensity_layer(from.name, io::in_system_of(onto.image, from.image, Interpolation::linear));
  layer.display = from.display;
  layer.display.visible = true;
  layer.display.overlay = Overlay::beside;
  layer.as<Intensities>()->copy_of = from.opened_id();
  if (link) layer.as<Intensities>()->link = std::make_shared<const Link>(*link);
  layer.source = onto.id;
  return layer;
}

void ask_to_set_beside(Model& model, Jobs& jobs, QWidget* window) {
  std::vector<Layer> offered = layers_elsewhere(model);
  std::erase_if(offered, [](const Layer& layer) { return !layer.is<Intensities>(); });
  QComboBox* box = make_choice({}, "Another opened image.");
  box->setObjectName("layer to bring");
  for (const Layer& layer : offered) box->addItem(qt(layer.name));
  const std::vector<Route> routes = routes_to_source(model);
  QComboBox* how = make_choice({}, "How a place in this image is found in the other.");
  how->setObjectName("route");
  for (const Route& route : routes) how->addItem("Through " + route.name);
  how->addItems({"By position", "So that the two crosshairs match"});
  const auto start = [=, &model, &jobs, onto = *model.source()] {
    const Layer& from = offered[box->currentIndex()];
    const std::size_t chosen = how->currentIndex();
    std::optional<Link> link;
    if (chosen < routes.size()) link = {routes[chosen].transform, routes[chosen].backward};
    const Vec3 here = model.navigation.crosshair_of(onto.id);
    const Vec3 there = model.navigation.crosshair_of(from.opened_id());
    if (chosen > routes.size()) link = Link{{.linear = {.origin = there - here}}};
    if (!link && !voxel_at(from.image, here) && onto.image.geometry().space == Space::patient)
      model.said(
          Severity::warning,
          qt(from.name) + " does not reach the crosshair's position. Register the two, or match their crosshairs.");
    jobs.start([=, &model](Context&) { return delivery_of(set_beside(from, onto, link), model); });
  };
  ask_with(window, "Side by side", {make_paragraph("Which image, and how is it linked?"), box, how}, start);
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
    return delivery_of(layer, model);
  });
}

}  // namespace

TransferActions transfer_actions(Model& model, Jobs& jobs, QWidget* window) {
  const auto action = [=](const char* title, const std::function<void()>& triggered) {
    auto* made = new QAction(title, window);
    QObject::connect(made, &QAction::triggered, window, triggered);
    return made;
  };
  QAction* fuse =
      action("&Overlay another layer...", [=, &model, &jobs] { ask_to_transfer(model, jobs, window, "Overlay", {}); });
  QAction* beside =
      action("Show another image &beside...", [=, &model, &jobs] { ask_to_set_beside(model, jobs, window); });
  for (QAction* comparing : {fuse, beside})
    comparing->setToolTip(tooltip(
        "Compare two images: side by side, blended, with a wipe or swipe, as a checkerboard or by their difference."));
  QAction* warp = action("&Apply the registration to a layer...", [=, &model, &jobs] {
    ask_to_transfer(model, jobs, window, "Apply the registration", routes_to_source(model));
  });
  QAction* load = action("Add a &transform...", [=, &model, &jobs] {
    ask_for_files(window, "Add a transform from this image to another", QFileDialog::ExistingFile,
                  {QString("Transforms (*.tfm *.mat *.txt %1 *.tif)").arg(patterns_of(io::Family::volume))},
                  [&model, &jobs](const QStringList& paths) { add_transform(model, jobs, paths[0]); });
  });
  model.follow(Change::current, fuse, [=, &model] {
    fuse->setEnabled(std::ranges::count(model.document.layers(), 0, &Layer::source) > 1);
    beside->setEnabled(fuse->isEnabled());
    warp->setEnabled(fuse->isEnabled() && !routes_to_source(model).empty());
    load->setEnabled(model.source() != nullptr);
  });
  return {{fuse, beside}, {warp, load}};
}

}  // namespace tessera::ui
