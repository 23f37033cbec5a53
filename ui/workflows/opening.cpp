#include "ui/workflows/opening.hpp"

#include <ranges>

#include "core/document/new_layers.hpp"
#include "core/image/crop.hpp"
#include "core/image/modality.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/ultrasound/bare_recording.hpp"
#include "io/jobs/cases/case_layers.hpp"
#include "io/jobs/cases/pairing.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/dialogs/format_filters.hpp"
#include "ui/dialogs/probe_dialog.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/workflows/label_files.hpp"
#include "ui/workflows/scenes.hpp"

namespace tessera::ui {
namespace {

constexpr std::size_t most_labels_beside = 4;

/// By its series if that is enough, since numbers change when files are added.
OpenOptions options_choosing(const std::vector<io::ImageEntry>& found, int index) {
  const std::string& series = found[index].series_uid;
  if (!series.empty() && std::ranges::count(found, series, &io::ImageEntry::series_uid) == 1) return {.series = series};
  return {.image = index + 1};
}

const Layer* opened_from(const io::Path& file, const Document& document) {
  const auto found = std::ranges::find_if(document.layers(), [&](const Layer& layer) {
    return layer.origin.file && layer.origin.file->path.lexically_normal() == file;
  });
  return found == document.layers().end() ? nullptr : &*found;
}

/// Files that are called alike are told apart by their folders.
std::string name_among(const Layer& layer, const Document& document) {
  if (!layer.origin.file || layer.image.metadata().provenance) return layer.name;
  const bool is_taken = std::ranges::any_of(document.layers(), [&](const Layer& other) {
    return other.source == 0 && other.name == layer.name && other.origin.file &&
           other.origin.file->path != layer.origin.file->path;
  });
  return is_taken ? layer.origin.file->path.parent_path().filename() / layer.name : io::Path(layer.name);
}

}  // namespace

void apply_preferences(Layer& opened, const Preferences& preferences) {
  const bool is_scan = opened.image.geometry().space == Space::patient && opened.image.channels() == 1;
  if (!preferences.ct_window.isEmpty() && is_scan && likely_modality(opened.image) == "CT")
    opened.display.window = window_presets().value(preferences.ct_window, opened.display.window);
}

void add_opened(Model& model, Files& files, Layer layer) {
  apply_preferences(layer, model.preferences());
  layer.name = name_among(layer, model.document);
  model.make_current(model.document.open(layer));
  model.said(Severity::hint, qt("Opened " + layer.name + ", " + size_text(layer.image.size())));
  model.warn_of(layer.image.metadata().warnings, layer.name + ": ");
  if (!layer.origin.file) return;
  files.protect(layer);
  files.remember(QFile::decodeName(layer.origin.file->path.c_str()));
}

void Opening::ask_to_open() {
  ask_for_files(window_, "Open images", QFileDialog::ExistingFiles, opening_filters(),
                [this](const QStringList& paths) {
                  for (const QString& path : paths) open(path);
                });
}

void Opening::ask_to_open_folder() {
  ask_for_files(window_, "Open a folder", QFileDialog::Directory, {},
                [this](const QStringList& paths) { open(paths.at(0)); });
}

void Opening::ask_to_open_bands() {
  ask_for_files(window_, "Open a scene, or one file for each band", QFileDialog::ExistingFiles, opening_filters(),
                [this](const QStringList& paths) { choose_bands(paths); });
}

void Opening::ask_to_add_labels() {
  ask_for_files(window_, "Add labels", QFileDialog::ExistingFile, opening_filters(), [this](const QStringList& paths) {
    // A vector file may have layers to choose from.
    if (io::is_vector(path_of(paths.at(0)))) return open(paths[0], {.as_labels = true});
    add_labels(model_, files_, paths[0]);
  });
}

void Opening::open_as_cine() {
  Layer layer{model_.source()->name + ", as a cine", with_time_axis(model_.source()->image)};
  prepare_intensities(layer);
  layer.origin.file = model_.source()->origin.file;
  if (layer.origin.file) layer.origin.file->options.time_axis = true;
  add_opened(model_, files_, layer);
}

void Opening::choose_bands(QStringList paths) {
  paths.sort();
  const QString first = paths[0];
  std::vector<io::Path> stack;
  for (const QString& path : paths.sliced(1)) stack.push_back(path_of(path));
  const auto open_chosen = [=, this](std::vector<std::string> bands) {
    open(first, {.bands = std::move(bands), .stack = stack});
  };
  files_.jobs().start([=, this](Context& context) {
    const auto bands = io::find_images(path_of(first), context, {.stack = stack})[0].bands;
    if (bands.empty()) throw io::FileError(path_of(first), "only rasters have bands to choose");
    return [=, this] { ask_for_bands(window_, bands, open_chosen); };
  });
}

void Opening::ask_to_open_channels() {
  ask_for_files(window_, "Open channel data", QFileDialog::ExistingFile, {"MATLAB and NumPy (*.mat *.npy *.npz)"},
                [this](const QStringList& paths) { describe_channels(paths.at(0)); });
}

void Opening::describe_channels(const QString& path) {
  files_.jobs().start([=, this](Context& context) {
    const io::Arrays arrays = io::read_arrays(path_of(path), context);
    io::about_file(path_of(path), [&] { return io::sample_arrays(arrays); });
    return [=, this] {
      ask_for_probe(window_, path_of(path), arrays, [=, this](const OpenOptions& options) { open(path, options); });
    };
  });
}

void Opening::choose_images(const QString& path, const std::vector<io::ImageEntry>& found) {
  ask_for_series(window_, found, model_.preferences().anonymous, [=, this](int index) {
    files_.jobs().start(
        [=, this](Context& context) { return read(found[index], path, options_choosing(found, index), context); });
  });
}

void Opening::open(const QString& path, const OpenOptions& options) {
  if (path.endsWith(".tessera", Qt::CaseInsensitive)) return work_wanted(path);
  files_.jobs().start([=, this](Context& context) -> Jobs::Delivery {
    context.report("Opening", 0);
    if (const auto list =
            options == OpenOptions() ? io::cases_if_meant(path_of(path), catalogue_.tasks, context) : std::nullopt)
      return [this, list, reviews = io::read_reviews(list->reviews)] { cases_found(*list, reviews); };
    OpenOptions with_contours = options;
    with_contours.every_part = true;
    const auto found = io::find_images(path_of(path), context, with_contours);
    if (found.size() > 1) return [=, this] { choose_images(path, found); };
    try {
      return read_with_partners(found[0], path, options, context);
    } catch (const io::Undescribed&) {
      return [=, this] { describe_channels(path); };
    }
  });
}

Jobs::Delivery Opening::read_with_partners(const io::ImageEntry& found, const QString& path, const OpenOptions& options,
                                           Context& context) {
  const io::Path file = std::filesystem::absolute(path_of(path)).lexically_normal();
  const auto around = options == OpenOptions() && !found.read_on ? io::case_around(file, context) : std::nullopt;
  if (!around) return read(found, path, options, context);
  const auto add_missing = [=, this] {
    const Layer* scan = opened_from(around->scan.path, model_.document);
    if (!scan || scan->is_overview()) return;
    model_.make_current(scan->opened_id());
    for (const io::CaseFile& labels : around->files | std::views::take(most_labels_beside)) {
      const bool is_wanted = file == around->scan.path || file == labels.path;
      if (is_wanted)
        add_labels(model_, files_, QFile::decodeName(labels.path.c_str()),
                   file == labels.path ? Asked::yes : Asked::no);
    }
  };
  if (file == around->scan.path) {
    return [=, opened = read(found, path, options, context)] {
      opened();
      add_missing();
    };
  }
  return [=, this] {
    if (opened_from(around->scan.path, model_.document)) return add_missing();
    files_.jobs().start([=, this, scan = QFile::decodeName(around->scan.path.c_str())](Context& reading) {
      return [=, opened = read(io::find_one(around->scan.path, reading), scan, {}, reading)] {
        opened();
        add_missing();
      };
    });
  };
}

Jobs::Delivery Opening::read(const io::ImageEntry& found, const QString& path, const OpenOptions& options,
                             Context& context) {
  if (found.read_on) return [=, this] { place_contours(model_, files_, found, path); };
  const std::optional<Image> overview = overview_if_huge(found, context);
  NamedData opened(found.name, overview ? *overview : found.read_data(context));
  OpenOptions as_opened = options;
  if (Preferences::read().pet_in_suv) io::try_suv(opened.data, as_opened);
  if (!opened.image().metadata().segments.empty())
    return [=, this] { place_segments(model_, files_, {opened.name, opened.image()}, path); };
  Layer layer = opened_layer(opened, context);
  layer.origin.file = FileSource{std::filesystem::absolute(path_of(path)), as_opened};
  return [this, layer, skipped = found.skipped] {
    add_opened(model_, files_, layer);
    if (skipped) skipped_ = *skipped;
    if (skipped && !skipped->empty())
      model_.said(Severity::hint, QString("Opened. Files skipped: %1; the File menu lists them.").arg(skipped->size()));
  };
}

void Opening::open_sample(const Sample& sample, const std::function<void()>& then) {
  files_.jobs().start([this, &sample, then](Context& context) {
    context.report("Drawing the sample", 0);
    const Phantom phantom = sample.make();
    std::vector<Layer> layers;
    if (!phantom.partner.empty())
      layers.push_back(opened_layer({sample.title + ", follow-up", phantom.partner}, context));
    layers.push_back(opened_layer({sample.title, phantom.input()}, context));
    layers.back().as<Opened>()->seeds = phantom.seeds;
    return [this, layers, then] {
      for (const Layer& layer : layers) add_opened(model_, files_, layer);
      model_.tell_now();
      then();
    };
  });
}

void Opening::show_skipped() {
  show_lines(window_, "Skipped files", skipped_.empty() ? QStringList("The last folder had none.") : qt_list(skipped_));
}

}  // namespace tessera::ui
