#include "ui/workflows/label_files.hpp"

#include <QFileInfo>

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/jobs/cases/case_layers.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/opening.hpp"

namespace tessera::ui {
namespace {

using LabelReader = std::function<NamedData(const Image& like, Context&)>;

/// As when a scan and its labels are opened together.
bool has_layer_of(const io::Path& file, const Layer& read, const Model& model, Files& files) {
  return std::ranges::any_of(model.document.family(read.source), [&](const Layer* layer) {
    return layer->is_labels() && layer->origin.file && layer->origin.file->path == file && layer->name == read.name &&
           files.stored().holds(*layer) && !files.stored().file_has_changed(*layer) && !layer->label_file().empty();
  });
}

void lay_over_source(Model& model, Files& files, const QString& path, const LabelReader& read,
                     Asked asked = Asked::yes) {
  if (!model.source())
    return model.said(Severity::error, path + ": it holds labels; open the image that they belong to first");
  files.jobs().start([=, &model, &files, file = std::filesystem::absolute(path_of(path)).lexically_normal(),
                      source = measured_on(*model.source())](Context& context) -> Jobs::Delivery {
    std::vector<Layer> layers;
    try {
      const NamedData opened = read(source.image, context);
      layers = io::about_file(file, [&] { return io::label_layers_on(source, opened, file, context); });
    } catch (const io::FileError& error) {
      if (asked == Asked::yes) throw;
      return [&model, cause = QString(error.what())] {
        model.said(Severity::warning, "The labels beside it were left out. " + cause);
      };
    }
    return [=, &model, &files] {
      files.protect(layers[0]);
      if (!model.document.find(layers[0].source) || has_layer_of(file, layers[0], model, files)) return;
      const Document::Gesture gesture(model.document, "Add " + layers[0].name);
      for (const Layer& layer : layers) {
        model.make_current(model.document.add(layer));
        files.stored().note(*model.current());
      }
      model.warn_of(layers[0].image.metadata().warnings, layers[0].name + ": ");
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

void add_labels(Model& model, Files& files, const QString& path, Asked asked) {
  lay_over_source(
      model, files, path,
      [path](const Image& like, Context& context) { return io::open_labels(path_of(path), like, context); }, asked);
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
