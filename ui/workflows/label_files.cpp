#include "ui/workflows/label_files.hpp"

#include <QFileInfo>

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/raster/reproject.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/opening.hpp"

namespace tessera::ui {
namespace {

using LabelReader = std::function<NamedData(const Image& like, Context&)>;

/// Features stay in one layer, with the one table of their fields.
std::vector<Image> parts_to_show(const Image& labels) {
  return labels.metadata().attributes ? std::vector{labels} : whole_layers(labels);
}

/// One layer, or as many as keep overlapping segments whole. Those with nothing on the image are left out.
std::vector<Layer> layers_on(const Measured& source, const NamedData& opened, const io::Path& file, Context& context) {
  require_belongs_on(opened.image().metadata().identity, source.image.metadata().identity);
  require_made_from(opened.image().metadata().identity, source.image.metadata().identity);
  std::vector<Layer> layers;
  for (const Image& whole : parts_to_show(opened.image())) {
    Labels labels = std::get<Labels>(converted(whole, Kind::labels));
    labels.image =
        labels_on_grid_of(source.image, io::in_system_of(source.image, labels.image, Interpolation::nearest));
    const std::string name = layers.empty() ? opened.name : text("{}, layer {}", opened.name, layers.size() + 1);
    Layer layer = label_layer(name, labels, source, context.stop);
    layer.source = source.layer;
    layer.origin.file = FileSource{file};
    layer.image.metadata().files = opened.image().metadata().files;
    // Filled shapes would hide one another.
    if (opened.image().metadata().covered) layer.display.outline = true;
    // Features are told apart by their fields, and must leave the ground to be seen.
    if (layer.attributes() && layer.styles().empty()) layer.display = {.opacity = 0.6, .outline = true};
    if (!labels_present(layer.statistics().sums).empty()) layers.push_back(std::move(layer));
  }
  if (layers.empty()) throw Error("none of its labels lies in the image on show");
  return layers;
}

void lay_over_source(Model& model, Files& files, const QString& path, const LabelReader& read) {
  if (!model.source())
    return model.said(Severity::error, path + ": it holds labels; open the image that they belong to first");
  files.jobs().start([=, &model, &files, file = path_of(path),
                      source = measured_on(*model.source())](Context& context) {
    const NamedData opened = read(source.image, context);
    const std::vector<Layer> layers = io::about_file(file, [&] { return layers_on(source, opened, file, context); });
    const Metadata about = parts_to_show(opened.image())[0].metadata();
    return [=, &model, &files] {
      files.protect(layers[0]);
      if (!model.document.find(layers[0].source)) return;
      const Document::Gesture gesture(model.document, "Add " + layers[0].name);
      for (const Layer& layer : layers) model.make_current(model.document.add(layer));
      model.warn_of(about.warnings, layers[0].name + ": ");
    };
  });
}

const Layer* open_series(const Document& document, const std::string& series) {
  for (const Layer& layer : document.layers()) {
    if (layer.is<Opened>() && !series.empty() && layer.image.metadata().series_uid == series) return &layer;
  }
  return nullptr;
}

bool is_for_image_on_show(const Metadata& labels, const Model& model) {
  return model.source() && belongs_on(labels.identity, model.source()->image.metadata().identity);
}

/// Whether the middle of some labels is inside an image.
bool lies_on(const Image& labels, const Image& image) {
  const Extent size = labels.size();
  return voxel_at(image, labels.geometry().to_world(centre_of({size.x / 2, size.y / 2, size.z / 2}))).has_value();
}

/// From the folder or zip that the segmentation lies in.
std::optional<NamedData> series_beside(const QString& path, const std::string& series, Context& context) try {
  if (series.empty()) return {};
  const QFileInfo file(path);
  const QString around = file.isDir() || file.suffix().toLower() == "zip" ? path : file.absolutePath();
  return io::open_data(path_of(around), context, {.series = series, .image = 1});
} catch (const Error&) {
  return {};
}

/// Lays labels over their series, which is opened first if need be. Without it they lie over what `alone` gives.
void lay_over_series(Model& model, Files& files, const QString& path, const std::string& series,
                     const LabelReader& read, const std::function<NamedData(Context&)>& alone) {
  if (const Layer* open = open_series(model.document, series)) {
    model.make_current(open->id);
    return lay_over_source(model, files, path, read);
  }
  files.jobs().start([=, &model, &files](Context& context) {
    const std::optional<NamedData> beside = series_beside(path, series, context);
    Layer layer = opened_layer(beside ? *beside : alone(context), context);
    if (!beside) layer.image.metadata().warnings = whole_layers(layer.image)[0].metadata().warnings;
    return [=, &model, &files, found = beside.has_value()] {
      add_opened(model, files, layer);
      files.remember(path);
      lay_over_source(model, files, path, read);
      if (!found && !series.empty())
        model.said(Severity::warning,
                   "The series that this segmentation belongs to is neither open nor beside it, so it is shown alone.");
    };
  });
}

}  // namespace

void add_labels(Model& model, Files& files, const QString& path) {
  lay_over_source(model, files, path, [path](const Image& like, Context& context) {
    return io::open_labels(path_of(path), like, context);
  });
}

void place_segments(Model& model, Files& files, const NamedData& segments, const QString& path) {
  const auto read = [segments](const Image&, Context&) { return segments; };
  const std::string series = segments.image().metadata().segmented_series;
  if (series.empty() && is_for_image_on_show(segments.image().metadata(), model) &&
      lies_on(segments.image(), model.source()->image))
    return lay_over_source(model, files, path, read);
  lay_over_series(model, files, path, series, read, [segments](Context&) { return segments; });
}

void place_contours(Model& model, Files& files, const io::ImageEntry& contours, const QString& path) {
  const auto read = [contours](const Image& like, Context& context) {
    return NamedData(contours.name, contours.read_on(like, context));
  };
  if (contours.features) return lay_over_source(model, files, path, read);
  const std::string series = contours.about.segmented_series;
  if (series.empty() && is_for_image_on_show(contours.about, model)) return lay_over_source(model, files, path, read);
  lay_over_series(model, files, path, series, read,
                  [contours](Context& context) { return NamedData(contours.name, contours.read(context)); });
}

}  // namespace tessera::ui
