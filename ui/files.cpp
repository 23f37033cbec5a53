#include "ui/files.hpp"

#include <QRegularExpression>
#include <QSettings>

#include "core/document/hand_edits.hpp"
#include "core/image/crop.hpp"
#include "core/image/resample.hpp"
#include "io/export/save.hpp"
#include "io/export/statistics.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

const QStringList image_filters{"All files (*)",
                                "NIfTI (*.nii *.nii.gz *.hdr)",
                                "DICOM (*.dcm *.ima DICOMDIR)",
                                "Rasters (*.tif *.tiff *.jp2 *.png *.jpg *.vrt *.zip MTD_MSI*.xml)",
                                "Channel data (*.uff *.hdf5 *.h5)",
                                "Polygons (*.gpkg *.geojson *.shp)"};

io::Path path_of(const QString& path) { return QFile::encodeName(path).toStdString(); }

const QString table_filter = "Table of labels (*.csv)";

/// The formats that suit a layer, the most likely first.
QStringList export_filters(const Layer& layer, const Layer& source) {
  const bool flat = layer.image.size().z == 1;
  QStringList filters{"NIfTI (*.nii.gz)", "NIfTI, not compressed (*.nii)"}, for_maps;
  if (flat && layer.is_labels()) for_maps << "GeoPackage (*.gpkg)" << "GeoJSON (*.geojson)" << "Shapefile (*.shp)";
  if (flat) for_maps << "GeoTIFF (*.tif)";
  filters = source.image.metadata().raster ? for_maps + filters : filters + for_maps;
  if (layer.is_labels()) filters << table_filter;
  return filters << "Picture (*.png)";
}

/// "NIfTI (*.nii.gz)" gives "nii.gz".
QString ending_of(const QString& filter) { return filter.section("*.", 1, 1).remove(')').trimmed(); }

}  // namespace

Files::Files(Model& model, QWidget* window) : model_(model), window_(window) {
  jobs_.failed.listen(this, [this](const QString& cause) { model_.said(Severity::error, cause); });
}

QStringList Files::recent() { return QSettings().value("recent").toStringList(); }

QFileDialog& Files::ask(const QString& title, const QStringList& filters,
                        const std::function<void(const QString&)>& chosen) {
  auto* dialog = new QFileDialog(window_, title, QSettings().value("folder").toString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setNameFilters(filters);
  connect(dialog, &QFileDialog::filesSelected, this, [chosen](const QStringList& paths) {
    for (const QString& path : paths) {
      QSettings().setValue("folder", QFileInfo(path).absolutePath());
      chosen(path);
    }
  });
  // Shown once the caller has finished setting it up.
  QTimer::singleShot(0, dialog, [dialog] { dialog->open(); });
  return *dialog;
}

void Files::ask_to_open() {
  ask("Open images", image_filters, [this](const QString& path) {
    open(path);
  }).setFileMode(QFileDialog::ExistingFiles);
}

void Files::ask_to_open_folder() {
  ask("Open a folder", {}, [this](const QString& path) { open(path); }).setFileMode(QFileDialog::Directory);
}

void Files::ask_to_open_bands() {
  QFileDialog& dialog = ask("Open a scene, or one file for each band", image_filters, [](const QString&) {});
  dialog.setFileMode(QFileDialog::ExistingFiles);
  connect(&dialog, &QFileDialog::filesSelected, this, [this](QStringList paths) {
    paths.sort();
    io::OpenOptions options;
    for (const QString& path : paths.sliced(1)) options.stack.push_back(path_of(path));
    jobs_.start([=, this](Context& context) -> Jobs::Delivery {
      const auto bands = io::find_images(path_of(paths[0]), context, options)[0].bands;
      if (bands.empty()) throw io::FileError(path_of(paths[0]), "only rasters have bands to choose");
      return [=, this] {
        ask_for_bands(window_, bands, [=, this](std::vector<std::string> chosen) {
          open(paths[0], {.bands = std::move(chosen), .stack = options.stack});
        });
      };
    });
  });
}

void Files::ask_for_no_data() {
  ask_for_number(window_, "No data",
                 "Pixels with this value in every band are left out of the picture, the tasks and the statistics.",
                 [this](double value) {
                   jobs_.start([this, value, layer = *model_.source()](Context& context) mutable {
                     layer.image = with_no_data(layer.image, value);
                     prepare_layer(layer, layer.image, context.stop);
                     return [this, layer] {
                       if (!model_.document.find(layer.id)) return;
                       const Document::Gesture gesture(model_.document, "No data");
                       model_.document.set({}, layer.id, &Layer::image, layer.image);
                       model_.document.set({}, layer.id, &Layer::pyramid, layer.pyramid);
                       model_.document.set({}, layer.id, &Layer::display, layer.display);
                     };
                   });
                 });
}

void Files::ask_to_add_labels() {
  ask("Add labels", image_filters, [this](const QString& path) {
    add_labels(path);
  }).setFileMode(QFileDialog::ExistingFile);
}

void Files::open(const QString& path, const io::OpenOptions& options) {
  jobs_.start([this, path, options](Context& context) -> Jobs::Delivery {
    context.report("Opening", 0);
    if (io::holds_only_polygons(path_of(path))) return [=, this] { add_labels(path); };
    const auto found = io::find_images(path_of(path), context, options);
    if (found.size() == 1) return reading(found[0], path, context);
    return [=, this] {
      ask_for_series(window_, found, [=, this](const io::Found& one) {
        jobs_.start([=, this](Context& later) { return reading(one, path, later); });
      });
    };
  });
}

Jobs::Delivery Files::reading(const io::Found& found, const QString& path, Context& context) {
  NamedImage opened{found.name, found.read(context)};
  if (!opened.image.metadata().segments.empty()) return [=, this] { place_segments(opened, path); };
  const Jobs::Delivery add = adding(std::move(opened), path);
  return [this, add, skipped = found.skipped] {
    add();
    if (skipped) skipped_ = *skipped;
    if (skipped && !skipped->empty())
      model_.said(Severity::hint, QString("Opened. Files skipped: %1; the File menu lists them.").arg(skipped->size()));
  };
}

void Files::show_skipped() {
  QStringList lines;
  for (const std::string& line : skipped_) lines << qt(line);
  show_lines(window_, "Skipped files", lines.isEmpty() ? QStringList("The last folder had none.") : lines);
}

void Files::place_segments(const NamedImage& segments, const QString& path) {
  const std::string series = segments.image.metadata().segmented_series;
  const auto& layers = model_.document.layers();
  const auto open = std::ranges::find_if(layers, [&](const Layer& layer) {
    return layer.source == 0 && !series.empty() && layer.image.metadata().series_uid == series;
  });
  if (open != layers.end()) model_.make_current(open->id);
  if (open != layers.end()) return add_labels(path, [segments](const Image&, Context&) { return segments; });
  jobs_.start([=, this](Context& context) -> Jobs::Delivery {
    const QFileInfo file(path);
    const QString around = file.isDir() || file.suffix().toLower() == "zip" ? path : file.absolutePath();
    Jobs::Delivery add_image;
    try {
      if (!series.empty())
        add_image = adding(io::open_image(path_of(around), context, {.series = series, .image = 1}), {});
    } catch (const Error&) {
      add_image = {};
    }
    return [=, this, add_image = add_image ? add_image : adding(segments, path), alone = !add_image] {
      add_image();
      add_labels(path, [segments](const Image&, Context&) { return segments; });
      if (alone)
        model_.said(
            Severity::warning,
            "The series that this segmentation belongs to is neither open nor beside it, so it is shown alone.");
    };
  });
}

void Files::open_sample(const Sample& sample) {
  jobs_.start([this, &sample](Context& context) {
    context.report("Drawing the sample", 0);
    Phantom phantom = sample.make();
    const Jobs::Delivery second =
        phantom.partner.empty() ? [] {} : adding({sample.title + ", follow-up", std::move(phantom.partner)}, {});
    return [second, first = adding({sample.title, std::move(phantom.image)}, {}, std::move(phantom.seeds))] {
      second();
      first();
    };
  });
}

Jobs::Delivery Files::adding(NamedImage opened, const QString& path, std::vector<Seed> seeds) {
  Layer layer{.name = std::move(opened.name), .image = std::move(opened.image), .seeds = std::move(seeds)};
  prepare_layer(layer, layer.image);
  return [this, layer, path] {
    model_.make_current(model_.document.add(layer));
    model_.said(Severity::hint, qt("Opened " + layer.name + ", " + size_text(layer.image.size())));
    for (const std::string& warning : layer.image.metadata().warnings)
      model_.said(Severity::warning, qt(layer.name + ": " + warning));
    if (path.isEmpty()) return;
    opened_paths_.push_back(path_of(path));
    QStringList paths = QStringList(QFileInfo(path).absoluteFilePath()) + recent();
    paths.removeDuplicates();
    QSettings().setValue("recent", paths.mid(0, 8));
    recent_changed();
  };
}

void Files::add_labels(const QString& path) {
  add_labels(path, [file = path_of(path)](const Image& image, Context& context) {
    return io::open_labels(file, image, context);
  });
}

void Files::add_labels(const QString& path, const std::function<NamedImage(const Image&, Context&)>& read) {
  if (!model_.source())
    return model_.said(Severity::error, path + ": it holds labels; open the image that they belong to first");
  jobs_.start([this, read, file = path_of(path), source = model_.source_id(),
               image = model_.source()->shown_frame()](Context& context) {
    const NamedImage opened = read(image, context);
    Layer layer{.name = opened.name,
                .kind = LayerKind::labels,
                .image = io::about_file(file, [&] { return on_grid_of(image, as_labels(opened.image)); }),
                .display = {.opacity = 0.45},
                .source = source};
    for (const auto& [label, name, colour] : opened.image.metadata().segments)
      layer.styles[label] = {name, colour.value_or(default_colour(label))};
    prepare_layer(layer, image, context.stop);
    if (layer.sums->size() == 1) throw io::FileError(file, "none of its labels lies in the image on show");
    return [this, layer, file] {
      opened_paths_.push_back(file);
      if (model_.document.find(layer.source)) model_.make_current(model_.document.add(layer));
    };
  });
}

void Files::ask_to_export(const Layer* layer, bool as_table) {
  if (!layer) return;
  QStringList filters = export_filters(*layer, *model_.source());
  if (as_table) filters.move(filters.indexOf(table_filter), 0);
  ask_to_save(qt(layer->name), filters, [this, id = layer->id](const QString& path) { export_layer(id, path); });
}

void Files::ask_to_export(const Curve& curve) {
  ask_to_save(qt(curve.key), {"Table (*.csv)"}, [=, this](const QString& path) {
    write(path, [=](const io::Path& file, Context&) { io::write_curve(curve, file); });
  });
}

void Files::ask_to_save(const QString& name, const QStringList& filters,
                        const std::function<void(const QString&)>& chosen) {
  QFileDialog& dialog = ask("Export " + name, filters, chosen);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(ending_of(filters[0]));
  dialog.selectFile(name.toLower().replace(QRegularExpression("[^\\p{L}\\d]+"), "_"));
  connect(&dialog, &QFileDialog::filterSelected, this,
          [&dialog](const QString& filter) { dialog.setDefaultSuffix(ending_of(filter)); });
}

void Files::export_layer(LayerId id, const QString& path) {
  const Layer* layer = model_.document.find(id);
  if (!layer) return;
  const Layer* source = layer->source != 0 ? model_.document.find(layer->source) : layer;
  const Layer* assigned = layer->kind == LayerKind::regions ? model_.document.assigned(source->id) : nullptr;
  write(path, [copy = *layer, by_hand = assigned ? std::optional(*assigned) : std::nullopt,
               intensities = source->shown_frame()](const io::Path& file, Context& context) {
    io::save_layer(by_hand ? with_hand_merges(copy, *by_hand) : copy, intensities, file, context.stop);
  });
}

void Files::write(const QString& path, std::function<void(const io::Path&, Context&)> write) {
  jobs_.start([this, path, write = std::move(write), inputs = opened_paths_](Context& context) {
    context.report("Exporting", 0);
    io::protect_inputs(path_of(path), inputs);
    write(path_of(path), context);
    return [this, path] { model_.said(Severity::hint, "Exported " + path); };
  });
}

}  // namespace tessera::ui
