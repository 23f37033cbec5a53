#include "io/formats/format_table.hpp"

#include <fnmatch.h>

#include "core/base/text.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/mesh/stl.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/pictures/layer_picture.hpp"
#include "io/formats/raster/class_maps.hpp"
#include "io/formats/raw/raw.hpp"
#include "io/formats/tables/statistics.hpp"
#include "io/formats/ultrasound/arrays.hpp"
#include "io/formats/ultrasound/ultrasound.hpp"
#include "io/formats/video/video.hpp"
#include "io/formats/volumes/side_tables.hpp"
#include "io/formats/volumes/volumes.hpp"
#include "io/formats/workspace/layers.hpp"

namespace tessera::io {
namespace {

using Entries = std::vector<ImageEntry>;

template <bool (*is_one)(const Path&)>
bool by_path(const Path& path, const OpenOptions& /*options*/) {
  return is_one(path);
}

template <Image (*read)(const Path&)>
Entries find_volume(const Path& path, const OpenOptions& /*options*/, Context& /*context*/) {
  return {with_side_tables(path, [path](Context&) { return read(path); })};
}

template <void (*write)(const Image&, const Destination&, const std::stop_token&)>
void write_volume(const Content& content, const Destination& to) {
  write_with_side_tables(content.image, content.labels, to,
                         [&](const Destination& file) { write(content.image, file, content.stop); });
}

void write_plain_nrrd(const Image& image, const Destination& to, const std::stop_token& stop) {
  write_nrrd(image, nullptr, to, stop);
}

void write_segments_nrrd(const Content& content, const Destination& to) {
  if (!content.labels) return write_volume<write_plain_nrrd>(content, to);
  if (content.image.frames() > 1)
    throw FileError(to.path(), "a segmentation of 3D Slicer has no frames; choose one, or end the name in just .nrrd");
  write_nrrd(content.image, content.labels, to, content.stop);
}

/// A million nameless regions are better left a plain label image.
void write_any_nrrd(const Content& content, const Destination& to) {
  const bool named = content.labels && !content.labels->styles.empty() && content.image.frames() == 1;
  named ? write_segments_nrrd(content, to) : write_volume<write_plain_nrrd>(content, to);
}

void write_any_tiff(const Content& content, const Destination& to) {
  const Image& source = content.setting.source;
  const bool is_window = content.setting.whole_scene && same_grid(content.image, source);
  const RasterWindow* scene = is_window ? source.metadata().window_in.get() : nullptr;
  const bool is_map =
      content.image.geometry().space == Space::map && content.image.size().z * content.image.frames() == 1;
  if (is_map && content.labels && !content.labels->styles.empty()) return write_class_tiff(*content.labels, to, scene);
  write_tiff(content.image, content.labels != nullptr, to, scene);
}

void write_outlines(const Content& content, const Destination& to) {
  const Generalisation how = content.setting.generalisation;
  const auto& table = content.image.metadata().attributes;
  const char* layer = how.dissolve ? "classes" : table && table->only_fields ? "points" : "segments";
  write_polygons({*content.labels}, content.setting.measured, to, content.stop, layer, how);
}

Format dicom_format() {
  const auto find = [](const Path& path, const OpenOptions&, Context& context) {
    return find_dicom_series(path, context);
  };
  const auto series = [](const Content& content, const Destination& to) {
    write_derived_series(content.image, content.name, content.setting.source, to, content.stop);
  };
  const auto segmentation = [](const Content& content, const Destination& to) {
    write_segmentation(*content.labels, content.name, content.setting.source, to, content.stop);
  };
  return {"DICOM",
          Family::dicom,
          {"*.dcm", "*.dcm.gz", "*.ima", "DICOMDIR"},
          by_path<has_dicom_marker>,
          find,
          {{"DICOM series", {".dicom", "/"}, Family::dicom, series, false, false, true},
           {"DICOM segmentation", {".dcm"}, Family::dicom, segmentation, true, true}}};
}

Format product_format() {
  return {"Satellite products",
          Family::raster,
          {"*.zip", "*.tar", "*.tar.gz", "*.tgz", "MTD_MSI*.xml", "*_MTL.txt"},
          [](const Path& path, const OpenOptions& options) { return find_product(path, options).has_value(); },
          [](const Path& path, const OpenOptions& options, Context&) { return Entries{*find_product(path, options)}; }};
}

/// Any other HDF5 file is left to GDAL.
Entries find_in_hdf5(const Path& path, const OpenOptions& options, Context& /*context*/) {
  if (Entries recordings = find_recordings(path); !recordings.empty()) return recordings;
  if (has_extension(path, ".uff")) throw Error("it holds no channel data");
  try {
    return find_rasters(path, options);
  } catch (const Error& error) {
    throw Error(
        text("it is HDF5, but holds no channel data in UFF or PICMUS layout, and as a raster {}", error.what()));
  }
}

Entries find_in_arrays(const Path& path, const OpenOptions& options, Context& /*context*/) {
  return {bare_recording_entry(path, options)};
}

Entries find_video(const Path& path, const OpenOptions& /*options*/, Context& /*context*/) {
  return {{path.stem(), {}, [path](Context& context) { return read_video(path, context); }}};
}

Format nifti_format() {
  // ENVI and ESRI have .hdr files too, and they and ERDAS have .img files.
  const auto recognises = [](const Path& path, const OpenOptions&) {
    return is_nifti_name(path) && !raster_behind_header(path) && !(has_extension(path, ".img") && is_raster(path));
  };
  const auto find = [](const Path& path, const OpenOptions&, Context&) {
    return Entries{with_side_tables(path, [path](Context& context) { return read_nifti(path, context); })};
  };
  return {"NIfTI",
          Family::volume,
          {"*.nii", "*.nii.gz", "*.hdr", "*.hdr.gz"},
          recognises,
          find,
          {{"NIfTI", {".nii.gz"}, Family::volume, write_volume<write_nifti>},
           {"NIfTI, not compressed", {".nii"}, Family::volume, write_volume<write_nifti>}},
          true};
}

Format nrrd_format() {
  return {"NRRD",
          Family::volume,
          {"*.nrrd", "*.nhdr"},
          by_path<is_nrrd_name>,
          find_volume<read_nrrd>,
          {{"3D Slicer segmentation", {".seg.nrrd"}, Family::volume, write_segments_nrrd, false, true},
           {"NRRD", {".nrrd"}, Family::volume, write_any_nrrd}}};
}

Format metaimage_format() {
  return {"MetaImage",
          Family::volume,
          {"*.mha", "*.mhd"},
          by_path<is_metaimage_name>,
          find_volume<read_metaimage>,
          {{"MetaImage", {".mha", ".mhd"}, Family::volume, write_volume<write_metaimage>}}};
}

Format raw_format() {
  const auto find = [](const Path& path, const OpenOptions&, Context&) {
    return Entries{{path.stem(), {}, [path](Context&) { return read_raw(path); }}};
  };
  const auto write = [](const Content& content, const Destination& to) { write_raw(content.image, to); };
  return {"Tessera's raw images",
          Family::own,
          {"*.raw"},
          [](const Path& path, const OpenOptions&) { return has_extension(path, ".raw") && !is_raster(path); },
          find,
          {{"Raw", {".raw"}, Family::own, write}}};
}

Format vector_format() {
  // A GeoPackage can hold rasters too.
  const auto recognises = [](const Path& path, const OpenOptions& options) {
    return is_vector(path) && (options.as_labels || !options.layer.empty() || !is_raster(path));
  };
  return {"Polygons and points",
          Family::polygons,
          {"*.gpkg", "*.geojson", "*.shp", "*.parquet"},
          recognises,
          [](const Path& path, const OpenOptions& options, Context&) { return find_features(path, options); },
          {{"GeoPackage", {".gpkg"}, Family::polygons, write_outlines, true, true, true},
           {"GeoJSON", {".geojson"}, Family::polygons, write_outlines, true, true, true},
           {"Shapefile", {".shp"}, Family::polygons, write_outlines, true, true, true},
           {"GeoParquet", {".parquet"}, Family::polygons, write_outlines, true, true, true}}};
}

Format raster_format() {
  const auto find = [](const Path& path, const OpenOptions& options, Context&) {
    return find_rasters(raster_behind_header(path).value_or(path), options);
  };
  const auto picture = [](const Content& content, const Destination& to) {
    save_picture(content.image, content.labels, to);
  };
  return {"Rasters",
          Family::raster,
          {"*.tif", "*.tiff", "*.jp2", "*.png", "*.jpg", "*.vrt", "*.nc", "*.h5", "*.hdr", "*.hgt"},
          [](const Path& path, const OpenOptions&) { return raster_behind_header(path) || is_raster(path); },
          find,
          {{"GeoTIFF", {".tif", ".tiff"}, Family::raster, write_any_tiff},
           {"Picture of the layer", {".png"}, Family::picture, picture, false, false, true}}};
}

std::vector<Format> all_formats() {
  const auto surfaces = [](const Content& content, const Destination& to) {
    write_stl(*content.labels, to, content.stop);
  };
  const auto statistics = [](const Content& content, const Destination& to) {
    write_statistics(*content.labels, content.setting.measured, to, content.setting.brief,
                     content.setting.first_frame_number);
  };
  return {{"Saved work", Family::own, {"*.tessera"}, by_path<is_saved_work>, find_layers},
          dicom_format(),
          product_format(),
          {"MATLAB and NumPy channel data",
           Family::other,
           {"*.mat", "*.npy", "*.npz"},
           by_path<is_array_file>,
           find_in_arrays},
          {"UFF and PICMUS channel data", Family::other, {"*.uff", "*.hdf5", "*.h5"}, by_path<is_hdf5>, find_in_hdf5},
          {"Videos", Family::other, {"*.mp4", "*.avi", "*.mov", "*.m4v"}, by_path<is_video_name>, find_video},
          nifti_format(),
          nrrd_format(),
          metaimage_format(),
          raw_format(),
          vector_format(),
          raster_format(),
          {.name = "STL",
           .family = Family::surface,
           .writers = {{"Surfaces", {".stl"}, Family::surface, surfaces, true, false, true}}},
          {.name = "CSV",
           .family = Family::table,
           .writers = {{"Table of labels", {".csv"}, Family::table, statistics, true, true}}}};
}

/// How long the longest of a writer's extensions is that the name ends in, or 0.
std::size_t matching_length(const Writer& writer, const Path& path) {
  std::size_t longest = 0;
  for (const std::string& extension : writer.extensions) {
    const bool matches = extension == "/" ? !path.has_filename() : has_extension(path, extension);
    if (matches) longest = std::max(longest, extension.size());
  }
  return longest;
}

}  // namespace

const std::vector<Format>& formats() {
  static const std::vector<Format> all = all_formats();
  return all;
}

const Format* format_named_like(const Path& path) {
  const auto fits = [name = path.filename()](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  const auto found =
      std::ranges::find_if(formats(), [&](const Format& format) { return std::ranges::any_of(format.patterns, fits); });
  return found == formats().end() ? nullptr : &*found;
}

bool is_reentrant(const Path& path) {
  const Format* format = format_named_like(path);
  return format && format->reentrant;
}

std::vector<const Writer*> writers() {
  std::vector<const Writer*> all;
  for (const Format& format : formats()) {
    for (const Writer& writer : format.writers) all.push_back(&writer);
  }
  return all;
}

const Writer* find_writer(const Path& path) {
  const Writer* best = std::ranges::max(writers(), {}, [&](const Writer* one) { return matching_length(*one, path); });
  return matching_length(*best, path) > 0 ? best : nullptr;
}

const Writer& writer_for(const Path& path) {
  const Writer* writer = find_writer(path);
  if (!writer) throw UsageError(text("{}: the name must end in {}", path.string(), writable_text()));
  return *writer;
}

std::vector<std::string> extensions_of(Family family) {
  std::vector<std::string> extensions;
  for (const Writer* writer : writers()) {
    if (writer->family == family) extensions.push_back(writer->extensions[0]);
  }
  return extensions;
}

std::string extension_of(const Path& path) {
  const std::string name = path.string();
  return name.substr(name.size() - matching_length(writer_for(path), path));
}

std::string writable_text() {
  std::vector<std::string> for_all;
  std::vector<std::string> for_folders;
  std::vector<std::string> for_labels;
  for (const Writer* writer : writers()) {
    auto& list = writer->is_folder() ? for_folders : writer->labels_only ? for_labels : for_all;
    list.insert(list.end(), writer->extensions.begin(), writer->extensions.end());
  }
  return text("{}; for a folder of DICOM {}; or for labels {}", listed(for_all), listed(for_folders),
              listed(for_labels));
}

}  // namespace tessera::io
