#include "io/formats/find.hpp"

#include "core/base/text.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/raster/zip.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

/// The volumes among some files, each once although it may be a header and its samples.
std::vector<ImageEntry> find_volumes(const std::vector<Path>& files, const OpenOptions& options, Context& context) {
  std::vector<ImageEntry> found;
  for (const Path& file : files) {
    const Format* format = format_named_like(file);
    if (const auto raster = raster_behind_header(file)) {
      std::ranges::move(find_rasters(*raster, options), std::back_inserter(found));
    } else if (format && format->family == Family::volume) {
      std::ranges::move(format->find(file, options, context), std::back_inserter(found));
    }
  }
  return found;
}

/// A study's contours are no further image to choose from, unless they are asked for or are all that there is.
void pass_over_structure_sets(std::vector<ImageEntry>& found, const OpenOptions& options,
                              std::vector<std::string>& skipped) {
  if (options.every_part || !options.series.empty() || found.empty() || found[0].read_on) return;
  while (found.back().read_on) {
    skipped.push_back(
        text("{}: it holds contours; give its file, or --series {}", found.back().name, found.back().series_uid));
    found.pop_back();
  }
}

std::vector<ImageEntry> find_in_folder(const Path& path, Context& context, const OpenOptions& options) {
  // The search below passes over folders that may not be read, but this one must say so.
  if (fs::is_empty(path)) throw Error("the folder is empty");
  const std::vector<Path> files = files_in_folder(path, true);
  if (const auto series = find_series(path, files, options)) return {*series};
  if (const auto product = find_product(path, options)) return {*product};
  const auto skipped = std::make_shared<std::vector<std::string>>();
  std::vector<ImageEntry> found = find_dicom(files, *skipped, context);
  pass_over_structure_sets(found, options, *skipped);
  for (ImageEntry& one : found) one.skipped = skipped;
  if (!found.empty()) return found;
  found = find_volumes(files, options, context);
  if (!found.empty()) return found;
  // A zip usually holds one folder with all its files.
  const bool together = !files.empty() && files.front().parent_path() == files.back().parent_path();
  if (const auto pictures = find_pictures(together ? files[0].parent_path() : path, options)) return {*pictures};
  throw Error(skipped->empty() ? "there are no images in it" : "no image opens: " + skipped->front());
}

std::vector<ImageEntry> find_in_zip(const Path& path, Context& context, const OpenOptions& options) {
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
  std::vector<ImageEntry> found = inside([&] { return find_in_folder(unzipped->folder(), context, options); });
  const auto skipped = std::make_shared<std::vector<std::string>>();
  if (found[0].skipped) std::ranges::transform(*found[0].skipped, std::back_inserter(*skipped), renamed);
  for (ImageEntry& one : found) {
    one.skipped = skipped;
    for (std::string& warning : one.about.warnings) warning = renamed(warning);
    one.read = [=, read = one.read](Context& reading) {
      Image image = inside([&] { return read(reading); });
      for (std::string& warning : image.metadata().warnings) warning = renamed(warning);
      return image;
    };
    if (!one.read_on) continue;
    one.read_on = [=, read = one.read_on](const Image& like, Context& reading) {
      return inside([&] { return read(like, reading); });
    };
  }
  return found;
}

}  // namespace

std::vector<ImageEntry> find_by_format(const Path& path, Context& context, const OpenOptions& options) {
  const auto status = fs::status(path);
  if (!fs::exists(status)) throw Error("there is no such file or folder");
  if (fs::is_directory(status)) return find_in_folder(path, context, options);
  if (!fs::is_regular_file(status)) throw Error("this is not a file or a folder");
  if (fs::file_size(path) == 0) throw Error("the file is empty");
  if (has_extension(path, "dicomdir") || path.filename().string().starts_with("MTD_MSI"))
    return find_in_folder(fs::absolute(path).parent_path(), context, options);
  if (has_extension(path, ".zip")) return find_in_zip(path, context, options);
  for (const Format& format : formats()) {
    if (format.recognises && format.recognises(path, options)) return format.find(path, options, context);
  }
  // Old DICOM files have no marker.
  return find_dicom_series(path, context);
}

}  // namespace tessera::io
