#include "io/open.hpp"

#include "core/base/text.hpp"
#include "io/dicom/dicom.hpp"
#include "io/nifti/nifti.hpp"
#include "io/raster/raster.hpp"
#include "io/raster/zip.hpp"
#include "io/raw/raw.hpp"
#include "io/ultrasound/ultrasound.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

template <class Iterator>
std::vector<Path> files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : Iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string name_of(const Path& path) { return (has_ending(path, ".gz") ? path.stem() : path).stem().string(); }

Found nifti_at(const Path& path) {
  return {name_of(path), {}, [path](Context& context) { return read_nifti(path, context); }};
}

std::vector<Found> find_in_folder(const Path& path, Context& context, const OpenOptions& options) {
  // The search below passes over folders that may not be read, but this one must say so.
  if (fs::is_empty(path)) throw Error("the folder is empty");
  if (const auto product = find_product(path, options)) return {*product};
  const std::vector<Path> files = files_in<fs::recursive_directory_iterator>(path);
  const auto skipped = std::make_shared<std::vector<std::string>>();
  std::vector<Found> found = find_dicom(files, *skipped, context);
  for (Found& one : found) one.skipped = skipped;
  if (!found.empty()) return found;
  for (const Path& file : files) {
    if (is_nifti_name(file) && !has_ending(file, ".img") && !has_ending(file, ".img.gz"))
      found.push_back(nifti_at(file));
  }
  if (!found.empty()) return found;
  if (const auto frames = find_frames(files.empty()                                          ? path
                                      : files[0].parent_path() == files.back().parent_path() ? files[0].parent_path()
                                                                                             : path,
                                      options))
    return {*frames};
  throw Error(skipped->empty() ? "there are no images in it" : "no image opens: " + skipped->front());
}

std::vector<Found> find_in_zip(const Path& path, Context& context, const OpenOptions& options) {
  if (const auto product = find_product(path, options)) return {*product};
  const auto unzipped = std::make_shared<const Unzipped>(path, context);
  // Messages name files as the user knows them.
  const auto renamed = [path, unzipped](std::string words) {
    const std::string folder = unzipped->folder().string();
    if (const auto at = words.find(folder); at != std::string::npos) words.replace(at, folder.size(), path.string());
    return words;
  };
  const auto inside = [=](const auto& work) {
    try {
      return work();
    } catch (const FileError& error) {
      throw FileError(path, renamed(error.what()).substr(path.string().size() + 1));
    } catch (const Error& error) {
      throw FileError(path, renamed(error.what()));
    }
  };
  std::vector<Found> found = inside([&] { return find_in_folder(unzipped->folder(), context, options); });
  const auto skipped = std::make_shared<std::vector<std::string>>();
  if (found[0].skipped) std::ranges::transform(*found[0].skipped, std::back_inserter(*skipped), renamed);
  for (Found& one : found) {
    one.skipped = skipped;
    for (std::string& warning : one.about.warnings) warning = renamed(warning);
    one.read = [=, read = one.read](Context& reading) {
      Image image = inside([&] { return read(reading); });
      for (std::string& warning : image.metadata().warnings) warning = renamed(warning);
      return image;
    };
  }
  return found;
}

std::vector<Found> find_series(const Path& path, Context& context) {
  return find_dicom_series(
      path,
      [&] {
        std::vector<Path> others = files_in<fs::directory_iterator>(fs::absolute(path).parent_path());
        std::erase_if(others, [&](const Path& other) { return other.filename() == path.filename(); });
        return others;
      },
      context);
}

std::vector<Found> find_any(const Path& path, Context& context, const OpenOptions& options) {
  const auto status = fs::status(path);
  if (!fs::exists(status)) throw Error("there is no such file or folder");
  if (fs::is_directory(status)) return find_in_folder(path, context, options);
  if (!fs::is_regular_file(status)) throw Error("this is not a file or a folder");
  if (fs::file_size(path) == 0) throw Error("the file is empty");
  if (has_ending(path, "dicomdir") || path.filename().string().starts_with("MTD_MSI"))
    return find_in_folder(fs::absolute(path).parent_path(), context, options);
  if (has_ending(path, ".tessera")) throw Error("this is saved work; open it in the window");
  if (has_dicom_marker(path)) return find_series(path, context);
  if (has_ending(path, ".zip")) return find_in_zip(path, context, options);
  const std::string name = name_of(path);
  if (is_hdf5(path)) return {{name, {}, [path](Context& reading) { return read_channel_data(path, reading); }}};
  // ERDAS and ENVI rasters end in .img too.
  if (is_nifti_name(path) && !(has_ending(path, ".img") && is_raster(path))) return {nifti_at(path)};
  if (has_ending(path, ".raw") && !is_raster(path)) return {{name, {}, [path](Context&) { return read_raw(path); }}};
  if (holds_only_polygons(path)) throw Error("it holds polygons, not an image");
  if (is_raster(path)) return {find_raster(path, options)};
  return find_series(path, context);
}

}  // namespace

std::vector<Found> find_images(const Path& path, Context& context, const OpenOptions& options) {
  std::vector<Found> found = about_file(path, [&] { return find_any(path, context, options); });
  if (found[0].bands.empty() && (!options.bands.empty() || !options.stack.empty() || options.no_data)) {
    throw FileError(path, "bands and no-data can be chosen only for rasters");
  }
  std::erase_if(found, [&](const Found& one) { return !options.series.empty() && one.series_uid != options.series; });
  if (found.empty()) throw FileError(path, "there is no series " + options.series + "; `info` lists those there are");
  if (options.image > std::ssize(found))
    throw FileError(path, text("there is no image {}: it holds {}", options.image, found.size()));
  return options.image > 0 ? std::vector{found[options.image - 1]} : found;
}

NamedImage open_image(const Path& path, Context& context, const OpenOptions& options) {
  const std::vector<Found> found = find_images(path, context, options);
  if (found.size() > 1) {
    throw FileError(
        path,
        options.series.empty()
            ? text("it holds {} images; choose with --series UID or --image N, as `info` lists them", found.size())
            : text("that series holds {} separate images; add --image N, counting from 1", found.size()));
  }
  const Image image = found[0].read(context);
  if (options.frame >= image.frames())
    throw FileError(path, text("there is no frame {}: they run from 0 to {}", *options.frame, image.frames() - 1));
  return {found[0].name, options.frame ? image.frame(*options.frame) : image};
}

bool holds_only_polygons(const Path& path) { return is_vector(path) && !is_raster(path); }

NamedImage open_labels(const Path& path, const Image& like, Context& context) {
  if (!is_vector(path)) return open_image(path, context, {.as_labels = true});
  return {path.stem().string(), about_file(path, [&] { return read_polygons(path, like); })};
}

}  // namespace tessera::io
