#include "ui/workflows/label_files.hpp"

#include <QFileInfo>

#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "io/raster/reproject.hpp"
#include "ui/workflows/opening.hpp"

namespace tessera::ui {
namespace {

using LabelReader = std::function<NamedImage(const Image& like, Context&)>;

void lay_over_source(Model& model, Files& files, const QString& path, const LabelReader& read) {
  if (!model.source())
    return model.said(Severity::error, path + ": it holds labels; open the image that they belong to first");
  files.jobs().start(
      [=, &model, &files, file = path_of(path), source = measured_on(*model.source())](Context& context) {
        const NamedImage opened = read(source.image, context);
        Labels labels = std::get<Labels>(io::about_file(file, [&] { return converted(opened.image, Kind::labels); }));
        const auto place = [&] { return io::in_system_of(source.image, labels.image, Interpolation::nearest); };
        labels.image = on_grid_of(source.image, io::about_file(file, place));
        Layer layer = label_layer(opened.name, labels, source, context.stop);
        if (labels_present(layer.statistics().sums).empty())
          throw io::FileError(file, "none of its labels lies in the image on show");
        layer.source = source.layer;
        layer.origin.file = {file};
        layer.image.metadata().files = opened.image.metadata().files;
        return [=, &model, &files] {
          files.protect(layer);
          if (model.document.find(layer.source)) model.make_current(model.document.add(layer));
        };
      });
}

const Layer* open_series(const Document& document, const std::string& series) {
  for (const Layer& layer : document.layers()) {
    if (layer.is<Opened>() && !series.empty() && layer.image.metadata().series_uid == series) return &layer;
  }
  return nullptr;
}

/// Whether the middle of some labels is inside an image.
bool lies_on(const Image& labels, const Image& image) {
  const Extent size = labels.size();
  return voxel_at(image, labels.geometry().to_world(centre_of({size.x / 2, size.y / 2, size.z / 2}))).has_value();
}

/// From the folder or zip that the segmentation lies in.
std::optional<NamedImage> series_beside(const QString& path, const std::string& series, Context& context) try {
  if (series.empty()) return {};
  const QFileInfo file(path);
  const QString around = file.isDir() || file.suffix().toLower() == "zip" ? path : file.absolutePath();
  return io::open_image(path_of(around), context, {.series = series, .image = 1});
} catch (const Error&) {
  return {};
}

}  // namespace

void add_labels(Model& model, Files& files, const QString& path) {
  lay_over_source(model, files, path, [path](const Image& like, Context& context) {
    return io::open_labels(path_of(path), like, context);
  });
}

void place_segments(Model& model, Files& files, const NamedImage& segments, const QString& path) {
  const auto lay_over = [=, &model, &files] {
    lay_over_source(model, files, path, [segments](const Image&, Context&) { return segments; });
  };
  const std::string series = segments.image.metadata().segmented_series;
  if (series.empty() && model.source() && lies_on(segments.image, model.source()->image)) return lay_over();
  if (const Layer* open = open_series(model.document, series)) {
    model.make_current(open->id);
    return lay_over();
  }
  files.jobs().start([=, &model, &files](Context& context) {
    const std::optional<NamedImage> beside = series_beside(path, series, context);
    return [=, &model, &files, layer = opened_layer(beside.value_or(segments), context), alone = !beside] {
      add_opened(model, files, layer);
      files.remember(path);
      lay_over();
      if (alone && !series.empty())
        model.said(Severity::warning,
                   "The series that this segmentation belongs to is neither open nor beside it, so it is shown alone.");
    };
  });
}

}  // namespace tessera::ui
