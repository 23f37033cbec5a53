#include "io/jobs/cases/save_back.hpp"

#include <ranges>

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "io/file/placing.hpp"
#include "io/file/side_files.hpp"
#include "io/file/transaction.hpp"
#include "io/file/versions.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/open.hpp"
#include "io/formats/raster/label_png.hpp"
#include "io/formats/raster/label_tiff.hpp"
#include "io/formats/raster/palette.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/formats/save.hpp"
#include "io/formats/volumes/label_names.hpp"
#include "io/formats/volumes/volumes.hpp"
#include "io/jobs/cases/derived_files.hpp"
#include "io/jobs/cases/pairing.hpp"

namespace tessera::io {
namespace {

/// The layers as one image with its covered parts. A label whose number a later layer has gets a free one.
Labels as_one(const std::vector<Labels>& layers) {
  if (layers.size() == 1) return layers[0];
  if (std::ranges::any_of(layers, [](const Labels& layer) { return layer.image.frames() > 1; }))
    throw Error("labels with frames cannot share a file with another layer; export them");
  Labels all{Image::zeros(SampleType::uint16, layers[0].image.size(), layers[0].image.geometry())};
  RunsByLabel shapes;
  for (const Labels& layer : std::views::reverse(layers)) {
    for (auto& [own, runs] : runs_by_label(layer.image)) {
      Label label = own;
      while (shapes.contains(label)) ++label;
      for (LabelRun& run : runs) run.label = label;
      paint_runs(all.image, runs);
      all.styles[label] = layer.style(own);
      shapes[label] = std::move(runs);
    }
  }
  keep_covered(all.image, shapes);
  return all;
}

bool have_same_voxels(const RunsByLabel& a, const RunsByLabel& b) {
  const auto same_run = [](const LabelRun& one, const LabelRun& other) {
    return one.first == other.first && one.count == other.count;
  };
  return std::ranges::equal(a, b, [&](const auto& one, const auto& other) {
    return one.first == other.first && std::ranges::equal(one.second, other.second, same_run);
  });
}

bool have_same_names(const Labels& a, const Labels& b, const RunsByLabel& present) {
  return std::ranges::all_of(std::views::keys(present), [&](Label label) {
    return a.style(label).name == b.style(label).name && a.style(label).colour == b.style(label).colour;
  });
}

Image on_scan(const Image& scan, const Image& labels) {
  return labels_on_grid_of(scan, in_system_of(scan, labels, Interpolation::nearest));
}

/// The file's own labels with just the edits made in them, or nothing if its grid cannot hold those.
std::optional<Image> patched(const Image& stored, const Image& before, const Image& after, Label largest) {
  if (stored.geometry().crs != after.geometry().crs || after.metadata().covered || stored.metadata().covered) return {};
  if (same_grid(stored, after)) {
    Image same = as_labels_up_to(largest, after);
    same.set_geometry(stored.geometry());
    return same;
  }
  if (after.frames() > 1) return {};
  Runs changes = changes_between(before, after);
  for (LabelRun& run : changes) ++run.label;
  Image marks = Image::zeros(label_type(largest + 1), after.size(), after.geometry());
  paint_runs(marks, changes);
  changes = runs_of(on_grid_of(stored, marks));
  for (LabelRun& run : changes) --run.label;
  Image result = as_labels_up_to(largest, stored);
  paint_runs(result, changes);
  return count_changes(on_grid_of(after, result), after) == 0 ? std::optional(result) : std::nullopt;
}

/// The file's image with the samples of the labels that have changed, or nothing if its type is too narrow for them.
std::optional<Image> in_own_type(Image original, const Image& stored, const Image& labels, Label largest) {
  const Runs changes = changes_between(stored.frames_as_slices(), labels.frames_as_slices());
  const bool fits = with_sample_type(original.type(), [&]<class T>(T) {
    if (1.0 * largest > 1.0 * std::numeric_limits<T>::max()) return false;
    const std::span<T> samples = original.writable<T>();
    for (const LabelRun& run : changes) std::fill_n(&samples[run.first], run.count, static_cast<T>(run.label));
    return true;
  });
  if (!fits || (original.validity() && original.validity()->frames() != original.frames())) return {};
  if (!original.validity()) return original;
  Image validity = *original.validity();
  const auto valid = validity.writable<std::uint8_t>();
  for (const LabelRun& run : changes) std::fill_n(&valid[run.first], run.count, 1);
  original.set_validity(validity);
  return original;
}

/// Whether no-data is just the background, as in a GeoTIFF of Tessera's.
bool lacks_data_at_zero(const Image& original, const Image& stored) {
  return original.validity() && voxels_in(runs_of(*original.validity())) == voxels_in(runs_of(stored));
}

/// What a file held, and what it is to hold.
struct Rewrite {
  Image original;
  Labels stored, labels;
  Label largest = 0;
  bool on_own_grid = true, renamed = false;
};

bool edit_nifti(const Rewrite& rewrite, const Destination& to) {
  const Runs changes = changes_between(rewrite.stored.image, rewrite.labels.image);
  if (!about_file(to.path(), [&] { return edit_label_nifti(to.path(), changes, to); })) return false;
  write_label_names(rewrite.labels, to);
  return true;
}

void write_again(const Path& file, const Rewrite& rewrite, const Image& scan, Context& context) {
  const std::string name = without_gz(file).stem();
  if (has_dicom_marker(file)) {
    const DicomForm form = is_structure_set(file) ? DicomForm::structure_set : DicomForm::segmentation;
    return write_findings(form, {{rewrite.labels}}, name, scan, file, context.stop);
  }
  if (has_extension(file, ".png")) return write_label_png(rewrite.labels.image, file, file);
  // What edits a file in place knows of one frame only.
  const bool is_single = rewrite.labels.image.frames() == 1 && rewrite.on_own_grid;
  const bool zero_is_no_data = lacks_data_at_zero(rewrite.original, rewrite.stored.image);
  // A map of classes has a style and an attribute table too, which are written afresh.
  const bool is_class_map = zero_is_no_data && !rewrite.original.metadata().segments.empty();
  const bool is_plain_tiff = find_writer(file)->family == Family::raster && is_single && !is_class_map;
  if (is_plain_tiff && about_file(file, [&] { return edit_label_tiff(file, rewrite.stored, rewrite.labels); })) return;
  if (has_extension(file, ".nrrd") && rewrite.labels.image.frames() == 1) {
    if (const KeyValues earlier = read_nrrd_header(file).pairs; earlier.contains("Segment0_ID"))
      return write_nrrd(rewrite.labels.image, &rewrite.labels, file, context.stop, earlier);
  }
  std::optional<Image> plain;
  if (rewrite.labels.styles.empty() && rewrite.on_own_grid && !zero_is_no_data)
    plain = in_own_type(rewrite.original, rewrite.stored.image, rewrite.labels.image, rewrite.largest);
  Destination(file).together([&](const Destination& to) {
    for (const Path& table : rewrite.renamed ? name_tables_of(file) : std::vector<Path>())
      to.transaction().ownership().permit(table.filename());
    if (is_nifti_name(file) && is_single && edit_nifti(rewrite, to)) return;
    save({name, plain ? Data(*plain) : Data(rewrite.labels)}, {scan, scan}, to, context.stop);
  });
}

void write_first(const Path& file, const Labels& labels, const Image& scan, Context& context) {
  const Path example = about_file(file, [&] { return example_for(file); });
  if (has_extension(file, ".png")) return write_label_png(labels.image, example, file);
  const bool is_like_others = !example.empty() && has_any_extension(file, {".tif", ".tiff"});
  if (is_like_others && about_file(file, [&] { return write_label_tiff_like(example, labels, file); })) return;
  save({without_gz(file).stem(), labels}, {scan, scan}, file, context.stop);
}

std::vector<Path> companions_of(const Path& file, const DerivedFiles& derived) {
  std::vector<Path> companions = derived.paths();
  std::ranges::move(parts_of(file), std::back_inserter(companions));
  std::ranges::move(name_tables_of(file), std::back_inserter(companions));
  std::ranges::move(private_name_tables_of(file), std::back_inserter(companions));
  return companions;
}

}  // namespace

bool can_save_back(const Path& file) {
  if (!std::filesystem::is_regular_file(file)) return false;
  const Writer* writer = find_writer(file);
  const bool is_plain = writer && (writer->family == Family::volume || writer->family == Family::raster);
  return is_plain || has_extension(file, ".png") || has_dicom_marker(file);
}

SavedBack save_back(const Path& file, const std::vector<Labels>& layers, const Image& scan, std::span<const Task> tasks,
                    Context& context) {
  Rewrite rewrite{.original = {}, .stored = {}, .labels = as_one(layers)};
  Labels& labels = rewrite.labels;
  const RunsByLabel shapes = whole_shapes(labels.image.frames_as_slices());
  rewrite.largest = shapes.empty() ? 0 : shapes.rbegin()->first;
  const Writer* writer = find_writer(file);
  const bool is_volume = writer && writer->family == Family::volume && !writer->segments;
  if (labels.image.frames() > 1 && !is_volume && !(exists(file) && has_dicom_marker(file)))
    throw FileError(file, "it cannot hold labels for each frame; export them as .nii.gz");
  const bool has_names = !have_same_names(labels, {}, shapes);
  if (!std::filesystem::exists(file)) {
    if (shapes.empty()) return {};
    if (!has_names) labels.styles.clear();
    labels.image = as_labels_up_to(rewrite.largest, labels.image);
    write_first(file, labels, scan, context);
    about_file(file, [&] { sync_file(file); });
    return {true};
  }
  about_file(file, [&] { require_writable(file); });
  rewrite.original = open_labels(file, scan, context).image();
  rewrite.stored = in_palette_of(file, std::get<Labels>(converted(rewrite.original, Kind::labels)));
  const Image& stored = rewrite.stored.image;
  const Image before = on_scan(scan, stored);
  rewrite.renamed = !has_extension(file, ".png") && !have_same_names(labels, rewrite.stored, shapes);
  if (!rewrite.renamed && have_same_voxels(whole_shapes(before.frames_as_slices()), shapes)) return {};
  if (rewrite.stored.styles.empty() && !has_names) labels.styles.clear();

  SavedBack saved{true};
  const Label widest = stored.type() == SampleType::uint8    ? 0xFF
                       : stored.type() == SampleType::uint16 ? 0xFFFF
                                                             : 0x10000;
  std::optional<Image> own;
  if (has_dicom_marker(file)) {
    own = labels.image;
  } else if (stored.frames() == labels.image.frames()) {
    own = patched(stored, before, labels.image, std::max(widest, rewrite.largest));
  }
  rewrite.on_own_grid = own.has_value();
  if (own) labels.image = *own;
  if (!own && !same_grid(stored, scan))
    saved.warnings.push_back(
        text("{} now has the grid of its image, since its own could not hold the edits.", file.filename().string()));
  const DerivedFiles derived(file, tasks);
  saved.earlier = keep_version(file, companions_of(file, derived));
  write_again(file, rewrite, scan, context);
  try {
    derived.renew(labels, scan, context);
    saved.renewed = derived.paths();
  } catch (const Error& error) {
    saved.warnings.push_back(
        text("The labels are saved, but their table or polygons are out of date: {}", error.what()));
  }
  return saved;
}

}  // namespace tessera::io
