#include "ui/files.hpp"

#include <QRegularExpression>
#include <QSettings>

#include "core/document/hand_edits.hpp"
#include "core/image/crop.hpp"
#include "core/image/resample.hpp"
#include "io/export/save.hpp"

#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

const QStringList image_filters{"All files (*)",
                                "Saved work (*.tessera)",
                                "NIfTI (*.nii *.nii.gz *.hdr)",
                                "DICOM (*.dcm *.ima DICOMDIR)",
                                "Rasters (*.tif *.tiff *.jp2 *.png *.jpg *.vrt *.zip MTD_MSI*.xml)",
                                "Channel data (*.uff *.hdf5 *.h5)",
                                "Polygons (*.gpkg *.geojson *.shp)"};

std::vector<std::string> flags_for(const io::OpenOptions& options) {
  std::vector<std::string> flags;
  for (const io::Path& file : options.stack) flags.insert(flags.end(), {"--stack", file});
  for (const std::string& band : options.bands) flags.insert(flags.end(), {"--bands", band});
  return flags;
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
                     if (!layer.origin.empty())
                       layer.origin.insert(layer.origin.end(), {"--nodata", list_text({value})});
                     prepare_layer(layer, layer.image, context.stop);
                     return [this, layer] {
                       if (!model_.document.find(layer.id)) return;
                       const Document::Gesture gesture(model_.document, "No data");
                       model_.document.set({}, layer.id, &Layer::image, layer.image);
                       model_.document.set({}, layer.id, &Layer::pyramid, layer.pyramid);
                       model_.document.set({}, layer.id, &Layer::origin, layer.origin);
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
  if (path.endsWith(".tessera", Qt::CaseInsensitive)) return work_wanted(path);
  jobs_.start([this, path, options](Context& context) -> Jobs::Delivery {
    context.report("Opening", 0);
    if (io::holds_only_polygons(path_of(path))) return [=, this] { add_labels(path); };
    const auto found = io::find_images(path_of(path), context, options);
    if (found.size() == 1) return reading(found[0], path, flags_for(options), context);
    return [=, this] {
      ask_for_series(window_, found, model_.anonymous, [=, this](int index) {
        const io::Found& one = found[index];
        const bool own_uid =
            !one.series_uid.empty() && std::ranges::count(found, one.series_uid, &io::Found::series_uid) == 1;
        jobs_.start([=, this](Context& later) {
          return reading(one, path,
                         {own_uid ? "--series" : "--image", own_uid ? one.series_uid : std::to_string(index + 1)},
                         later);
        });
      });
    };
  });
}

Jobs::Delivery Files::reading(const io::Found& found, const QString& path, std::vector<std::string> flags,
                              Context& context) {
  NamedImage opened{found.name, found.read(context)};
  if (!opened.image.metadata().segments.empty()) return [=, this] { place_segments(opened, path); };
  const Jobs::Delivery add = adding(std::move(opened), path, {}, std::move(flags));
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

Jobs::Delivery Files::adding(NamedImage opened, const QString& path, std::vector<Seed> seeds,
                             std::vector<std::string> flags) {
  if (!path.isEmpty()) flags.insert(flags.begin(), std::filesystem::absolute(path_of(path)));
  Layer layer{.name = std::move(opened.name),
              .image = std::move(opened.image),
              .seeds = std::move(seeds),
              .origin = std::move(flags)};
  prepare_layer(layer, layer.image);
  return [this, layer, path] {
    model_.make_current(model_.document.add(layer));
    model_.said(Severity::hint, qt("Opened " + layer.name + ", " + size_text(layer.image.size())));
    for (const std::string& warning : layer.image.metadata().warnings)
      model_.said(Severity::warning, qt(layer.name + ": " + warning));
    if (path.isEmpty()) return;
    opened_paths_.push_back(path_of(path));
    remember(path);
  };
}

void Files::remember(const QString& path) {
  QStringList paths = QStringList(QFileInfo(path).absoluteFilePath()) + recent();
  paths.removeDuplicates();
  QSettings().setValue("recent", paths.mid(0, 8));
  recent_changed();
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
    layer.styles = styles_of(opened.image.metadata());
    layer.origin = {file};
    prepare_layer(layer, image, context.stop);
    if (layer.sums->size() == 1) throw io::FileError(file, "none of its labels lies in the image on show");
    return [this, layer, file] {
      opened_paths_.push_back(file);
      if (model_.document.find(layer.source)) model_.make_current(model_.document.add(layer));
    };
  });
}

QFileDialog& Files::ask_to_save(const QString& title, const QString& name, const QStringList& filters,
                                const std::function<void(const QString&)>& chosen) {
  const auto ending = std::make_shared<QString>(ending_of(filters[0]));
  QFileDialog& dialog = ask(title, filters, [=, this](const QString& path) {
    // The dialog takes the end of a name like "scan v1.2" for an ending, and adds none.
    if (!path.contains(QRegularExpression("\\.\\d[^./]*$"))) return chosen(path);
    const QString whole = path + "." + *ending;
    QFileInfo::exists(whole) ? model_.said(Severity::error, whole + " exists; to replace it, give its whole name")
                             : chosen(whole);
  });
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(*ending);
  dialog.selectFile(name.toLower().replace(QRegularExpression("[^\\p{L}\\d]+"), "_"));
  connect(&dialog, &QFileDialog::filterSelected, this,
          [&dialog, ending](const QString& filter) { dialog.setDefaultSuffix(*ending = ending_of(filter)); });
  return dialog;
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
