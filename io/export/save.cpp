#include "io/export/save.hpp"

#include "core/base/text.hpp"
#include "core/document/new_layers.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/atomic_file.hpp"
#include "io/dicom/derived.hpp"
#include "io/export/png.hpp"
#include "io/export/statistics.hpp"
#include "io/export/stl.hpp"
#include "io/nifti/nifti.hpp"
#include "io/raster/class_maps.hpp"
#include "io/raster/raster.hpp"
#include "io/raw/raw.hpp"
#include "io/transform/transform.hpp"
#include "io/volumes/label_names.hpp"
#include "io/volumes/volumes.hpp"

namespace tessera::io {
namespace {

bool ends_in_any(const Path& path, std::span<const char* const> endings) {
  return std::ranges::any_of(endings, [&](const char* ending) { return has_ending(path, ending); });
}

constexpr std::array image_endings{".nii", ".nii.gz", ".nrrd", ".mha", ".mhd", ".tif", ".tiff", ".png", ".raw"};
constexpr std::array label_endings{".csv", ".gpkg", ".geojson", ".shp", ".dcm", ".stl"};

bool names_a_folder(const Path& path) { return !path.has_filename() || path.extension() == ".dicom"; }

bool is_tiff_name(const Path& path) { return has_ending(path, ".tif") || has_ending(path, ".tiff"); }

const Excerpt* scene_of(const Setting& setting) {
  return setting.whole_scene ? setting.source.metadata().excerpt_of.get() : nullptr;
}

void save_image(const Image& image, const std::string& name, bool labels, const Setting& setting, const Path& path,
                const std::stop_token& stop) {
  if (names_a_folder(path)) return write_derived_series(image.frame(0), name, setting.source, path, stop);
  if (is_nrrd_name(path)) return write_nrrd(image, nullptr, path, stop);
  if (is_metaimage_name(path)) return write_metaimage(image, path, stop);
  if (has_ending(path, ".raw")) return write_raw(image, path);
  if (is_tiff_name(path)) return write_tiff(image, labels, path, scene_of(setting));
  if (is_for_labels(path)) throw FileError(path, "only labels can be written in this format");
  if (!has_ending(path, ".png")) return write_nifti(image, path, stop);
  const Layer layer = intensity_layer(name, image);
  save_picture({&layer}, path);
}

void save_labels(const Labels& labels, const std::string& name, const Setting& setting, const Path& path,
                 const std::stop_token& stop) {
  if (has_ending(path, ".csv")) return write_statistics(labels, setting.measured, path, setting.brief);
  if (has_ending(path, ".dcm")) return write_segmentation(labels, name, setting.source, path, stop);
  if (has_ending(path, ".stl")) return write_stl(labels, path, stop);
  const Generalisation how = setting.generalisation;
  if (is_for_labels(path))
    return write_polygons({labels}, setting.measured, path, stop, how.dissolve ? "classes" : "segments", how);
  const bool is_map = labels.image.geometry().space == Space::map && labels.image.size().z == 1;
  if (is_tiff_name(path) && is_map && !labels.styles.empty()) return write_class_tiff(labels, path, scene_of(setting));
  if (has_ending(path, ".png")) {
    const Layer layer{name, labels.image, Labelling{labels.styles}};
    return save_picture({&layer}, path);
  }
  // A million nameless regions are better left a plain label image.
  if (is_nrrd_name(path))
    return write_nrrd(labels.image, labels.styles.empty() && !has_ending(path, ".seg.nrrd") ? nullptr : &labels, path,
                      stop);
  save_image(labels.image, name, true, setting, path, stop);
  if (!is_nifti_name(path) && !is_metaimage_name(path)) return;
  const bool has_old_names =
      std::ranges::any_of(label_name_files(path), [](const Path& file) { return std::filesystem::exists(file); });
  if (!labels.styles.empty() || has_old_names) write_label_names(labels, path);
}

}  // namespace

bool is_for_labels(const Path& path) { return ends_in_any(path, label_endings); }

bool holds_one_frame(const Path& path) { return names_a_folder(path) || has_ending(path, ".png"); }

void check_ending(const Path& path) {
  if (ends_in_any(path, image_endings) || is_for_labels(path) || names_a_folder(path)) return;
  std::string endings;
  for (const char* ending : image_endings) endings += text("{}, ", ending);
  endings += "/ or .dicom for a folder of DICOM, or for labels";
  for (const char* ending : label_endings) endings += text(" {}", ending);
  throw UsageError(path.string() + ": the name must end in " + endings);
}

void save(const NamedData& named, const Setting& setting, const Path& path, const std::stop_token& stop) {
  const Kind kind = kind_of(named.data);
  if (kind == Kind::transform && is_linear_transform_name(path))
    return write_linear_transform(std::get<Transform>(named.data), path);
  if (kind == Kind::text) return write_file(path, {std::get<Text>(named.data).words});
  check_ending(path);
  if (kind == Kind::table) {
    if (!has_ending(path, ".csv")) throw FileError(path, "a table can only be written as .csv");
    write_table(std::get<Table>(named.data), path);
  } else if (kind == Kind::labels || kind == Kind::regions) {
    save_labels(std::get<Labels>(converted(named.data, Kind::labels)), named.name, setting, path, stop);
  } else {
    save_image(std::get<Image>(converted(named.data, Kind::image)), named.name, false, setting, path, stop);
  }
}

void save_picture(const std::vector<const Layer*>& layers, const Path& path) {
  const Image& image = layers.at(0)->image;
  if (image.size().z > 1) return write_png(render_overview(layers), path);
  const SlicePlane plane(image, Orientation::axial);
  const double pixel = image.geometry().finest_spacing(image.size());
  const auto pixels = [&](int axis) { return std::max(1, static_cast<int>(std::lround(plane.span()[axis] / pixel))); };
  write_png(render_slice(layers, plane.fit(0, pixels(0), pixels(1))), path);
}

std::vector<Path> files_behind(const NamedData& input) {
  std::vector<Path> files{input.name};
  if (const auto& read = input.image().metadata().files) files.insert(files.end(), read->begin(), read->end());
  return files;
}

void protect_inputs(const Path& output, const std::vector<Path>& inputs) {
  std::error_code ignored;
  std::vector<Path> written{output};
  if (has_ending(output, ".mhd")) written.push_back(Path(output).replace_extension(".raw"));
  for (const Path& file : written) {
    const auto is_file = [&](const Path& input) { return std::filesystem::equivalent(file, input, ignored); };
    if (std::filesystem::exists(file, ignored) && std::ranges::any_of(inputs, is_file))
      throw FileError(file, "this is an input, and will not be overwritten; choose another place for the output");
  }
}

}  // namespace tessera::io
