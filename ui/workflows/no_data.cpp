#include "ui/workflows/no_data.hpp"

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/dates.hpp"
#include "core/image/no_data.hpp"
#include "core/image/spectral.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/scenes.hpp"

namespace tessera::ui {
namespace {

/// `--nodata` goes by the numbers in a raster's file, and the window by the values that they stand for.
double as_stored(double value, const Image& image) {
  if (image.metadata().scalings.empty()) return value;
  const Scaling& scaling = image.metadata().scalings[0];
  const double stored = (value - scaling.offset) / scaling.scale;
  return scaling.whole ? std::round(stored) : stored;
}

/// `labels` have been measured again on the source's new image.
void take_no_data(Document& document, const Layer& source, const std::vector<Layer>& labels) {
  if (!document.find(source.id)) return;
  const Document::Gesture gesture(document, "No data");
  document.set({}, source.id, &Layer::image, source.image);
  document.set({}, source.id, &Intensities::pyramid, source.marks().pyramid);
  document.set({}, source.id, &Layer::origin, source.origin);
  document.set({}, source.id, &Layer::display, source.display);
  for (const Layer& measured : labels) {
    const Layer* now = document.find(measured.id);
    if (!now) continue;
    Layer again = measured;
    // It may have been painted on meanwhile.
    if (now->image.buffer() != measured.image.buffer()) {
      again = *now;
      measure_layer(again, measured.statistics().of);
    }
    document.set({}, measured.id, &Labelling::statistics, again.as<Labelling>()->statistics);
  }
}

/// Runs `change` on a copy of the image on show, and puts that in its place.
void change_source(Model& model, Files& files, const std::function<void(Layer&, Context&)>& change) {
  const Layer& source = *model.source();
  std::vector<Layer> labels;
  for (const Layer* layer : model.document.family(source.id)) {
    if (layer->is_labels() && layer->statistics().of.layer == source.id) labels.push_back(*layer);
  }
  files.jobs().start([&model, change, layer = source, labels](Context& context) mutable {
    const std::vector<std::string> said = layer.image.metadata().warnings;
    change(layer, context);
    for (Layer& one : labels) {
      Measured on = one.statistics().of;
      if (on.frame) on.frame = layer.display.frame;
      on.image = layer.image.frame(on.frame.value_or(0));
      if (on.frame) on.series = layer.image;
      measure_layer(one, on, context.stop);
    }
    return [&model, layer, labels, said] {
      take_no_data(model.document, layer, labels);
      if (layer.image.metadata().warnings != said) model.warn_of(layer.image.metadata().warnings, layer.name + ": ");
    };
  });
}

void declare_no_data(Layer& layer, double value) {
  layer.image = with_no_data(layer.image, value);
  // A file can be opened with only one such value, so with a second the image is no longer what any file gives.
  std::optional<FileSource>& file = layer.origin.file;
  if (file && file->options.no_data) file.reset();
  if (file) file->options.no_data = as_stored(value, layer.image);
  prepare_intensities(layer);
}

void mask_clouds(Layer& layer, const std::string& condition, Context& context) {
  std::optional<FileSource>& file = layer.origin.file;
  Image masked;
  if (file) {
    file->options.clear = condition;
    const io::ImageEntry found = io::find_one(file->path, context, file->options);
    masked = layer.is_overview() ? overview_if_huge(found, context).value_or(Image()) : found.read(context);
  } else {
    masked = io::where_clear(layer.image, condition);
  }
  if (!same_grid(masked, layer.image) || masked.frames() != layer.image.frames())
    throw Error("its files have changed since it was opened; open it again");
  const Layer fresh = opened_layer({layer.name, masked}, context);
  layer.image = fresh.image;
  layer.display = fresh.display;
  layer.as<Intensities>()->pyramid = fresh.marks().pyramid;
}

/// The usual codes of the bands that mark clouds.
QStringList conditions_for(const Image& bands) {
  QStringList conditions;
  for (const std::string& key : band_keys(bands)) {
    const std::string name = in_lower_case(key);
    if (name == "scl") {
      conditions << qt(text("{0} >= 4 and {0} <= 6", key));
    } else if (name == "qa_pixel") {
      conditions << qt(text("bit({}, 6)", key));
    } else if (name == "bqa") {
      conditions << qt(text("not (bit({0}, 0) or bit({0}, 4))", key));
    } else if (is_quality_band(key)) {
      conditions << qt(text("{} == 0", key)) << qt(text("{} <= 1", key));
    }
  }
  return conditions;
}

void ask_for_condition(Model& model, Files& files, QWidget* window, const Image& bands) {
  const Layer& source = *model.source();
  QComboBox* condition =
      make_choice(conditions_for(bands), "An expression over the bands. bit(x, 3) is a bit of x, counted from 0.");
  condition->setObjectName("clear where");
  condition->setEditable(true);
  condition->lineEdit()->setPlaceholderText("blue < 0.2");
  if (source.origin.file && !source.origin.file->options.clear.empty())
    condition->setEditText(qt(source.origin.file->options.clear));
  const QString about = "Date by date, there is data only where this holds. The bands are " +
                        qt(listed(band_keys(bands), 16)) +
                        ". An SCL or QA_PIXEL band masks clouds unless you give something else; 1 masks nothing.";
  ask_with(window, "Mask clouds", {make_paragraph(about), make_label("Clear where"), condition},
           [&model, &files, condition, id = source.id] {
             const std::string words = condition->currentText().trimmed().toStdString();
             if (model.source_id() == id && (!words.empty() || model.source()->origin.file))
               change_source(model, files,
                             [words](Layer& layer, Context& context) { mask_clouds(layer, words, context); });
           });
}

}  // namespace

void ask_for_no_data(Model& model, Files& files, QWidget* window) {
  ask_for_number(window, "No data", "Voxels with this value are left out of the picture, the tasks and the statistics.",
                 [&](double value) {
                   change_source(model, files, [value](Layer& layer, Context&) { declare_no_data(layer, value); });
                 });
}

void ask_to_mask_clouds(Model& model, Files& files, QWidget* window) {
  files.jobs().start([&model, &files, window, source = *model.source()](Context& context) {
    Image bands = source.image;
    if (const auto& file = source.origin.file) {
      const std::vector<std::string> names = io::find_one(file->path, context, file->options).bands;
      if (!names.empty()) bands = Image::deferred(SampleType::uint8, {1, 1, 1}, {}, static_cast<int>(names.size()));
      if (!names.empty()) bands.metadata().band_names = names;
    }
    return [&model, &files, window, bands, id = source.id] {
      if (model.source_id() == id) ask_for_condition(model, files, window, bands);
    };
  });
}

}  // namespace tessera::ui
