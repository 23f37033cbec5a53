#include "io/open.hpp"

#include "core/base/text.hpp"
#include "io/dicom/dicom.hpp"
#include "io/nifti/nifti.hpp"
#include "io/raster/raster.hpp"
#include "io/raw/raw.hpp"
#include "io/ultrasound/ultrasound.hpp"

namespace tessera::io {
namespace {

std::vector<Found> find_in_folder(const Path& path, Context& context, const OpenOptions& options) {
  if (const auto product = find_product(path, options)) return {*product};
  try {
    return find_dicom(path, context);
  } catch (const Error&) {
    if (const auto frames = std::filesystem::is_directory(path) ? find_frames(path, options) : std::nullopt)
      return {*frames};
    throw;
  }
}

std::vector<Found> find_any(const Path& path, Context& context, const OpenOptions& options) {
  const auto status = std::filesystem::status(path);
  if (!std::filesystem::exists(status)) throw Error("there is no such file or folder");
  if (std::filesystem::is_directory(status)) return find_in_folder(path, context, options);
  if (!std::filesystem::is_regular_file(status)) throw Error("this is not a file or a folder");
  if (std::filesystem::file_size(path) == 0) throw Error("the file is empty");
  if (has_dicom_marker(path)) return find_dicom(path, context);
  if (has_ending(path, ".zip")) return find_in_folder(path, context, options);
  if (path.filename().string().starts_with("MTD_MSI"))
    return find_in_folder(std::filesystem::absolute(path).parent_path(), context, options);
  const std::string name = (has_ending(path, ".gz") ? path.stem() : path).stem().string();
  if (is_hdf5(path)) return {{name, {}, [path](Context& reading) { return read_channel_data(path, reading); }}};
  // ERDAS and ENVI rasters end in .img too.
  if (is_nifti_name(path) && !(has_ending(path, ".img") && is_raster(path)))
    return {{name, {}, [path](Context& reading) { return read_nifti(path, reading); }}};
  if (has_ending(path, ".raw") && !is_raster(path)) return {{name, {}, [path](Context&) { return read_raw(path); }}};
  if (holds_only_polygons(path)) throw Error("it holds polygons, not an image");
  if (is_raster(path)) return {find_raster(path, options)};
  return find_dicom(path, context);
}

}  // namespace

std::vector<Found> find_images(const Path& path, Context& context, const OpenOptions& options) {
  std::vector<Found> found = about_file(path, [&] { return find_any(path, context, options); });
  if (found[0].bands.empty() && (!options.bands.empty() || !options.stack.empty() || options.no_data)) {
    throw FileError(path, "bands and no-data can be chosen only for rasters");
  }
  std::erase_if(found, [&](const Found& one) { return !options.series.empty() && one.series_uid != options.series; });
  if (found.empty()) throw FileError(path, "there is no series " + options.series + "; `info` lists those there are");
  return found;
}

NamedImage open_image(const Path& path, Context& context, const OpenOptions& options) {
  const std::vector<Found> found = find_images(path, context, options);
  if (found.size() > 1) {
    throw FileError(path, options.series.empty()
                              ? text("it holds {} images; choose with --series UID, as `info` lists them", found.size())
                              : text("that series holds {} separate images; give a file of one", found.size()));
  }
  return {found[0].name, found[0].read(context)};
}

bool holds_only_polygons(const Path& path) { return is_vector(path) && !is_raster(path); }

NamedImage open_labels(const Path& path, const Image& like, Context& context) {
  if (!is_vector(path)) return open_image(path, context, {.as_labels = true});
  return {path.stem().string(), about_file(path, [&] { return read_polygons(path, like); })};
}

}  // namespace tessera::io
