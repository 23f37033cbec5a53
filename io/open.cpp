#include "io/open.hpp"

#include <charconv>
#include <fstream>
#include <sstream>
#include "core/base/text.hpp"
#include "core/image/no_data.hpp"
#include "core/image/stack.hpp"
#include "core/image/typical.hpp"
#include "core/methods/soundspeed/beamform.hpp"
#include "io/dicom/dicom.hpp"
#include "io/dicom/suv.hpp"
#include "io/nifti/nifti.hpp"
#include "io/raster/excerpts.hpp"
#include "io/raster/raster.hpp"
#include "io/raster/zip.hpp"
#include "io/raw/raw.hpp"
#include "io/ultrasound/ultrasound.hpp"
#include "io/volumes/label_names.hpp"
#include "io/volumes/volumes.hpp"
#include "io/workspace/layers.hpp"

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

/// NIfTI, NRRD or MetaImage, by its name. Label names may lie beside it.
Found volume_at(const Path& path) {
  const auto read = [path](Context& context) {
    Image image = is_nrrd_name(path)        ? read_nrrd(path)
                  : is_metaimage_name(path) ? read_metaimage(path)
                                            : read_nifti(path, context);
    if (is_integer(image.type()) && image.metadata().segments.empty())
      image.metadata().segments = label_names_beside(path, image);
    return image;
  };
  return {name_of(path), {}, read};
}

bool is_volume_name(const Path& path) { return is_nifti_name(path) || is_nrrd_name(path) || is_metaimage_name(path); }

std::vector<Found> recordings_at(const Path& path, const std::vector<std::string>& groups) {
  std::vector<Found> found;
  for (const std::string& group : groups) {
    Found& one = found.emplace_back(groups.size() == 1 ? name_of(path) : Path(group).filename().string());
    one.read_recording = [path, group] { return read_channel_data(path, group); };
    one.read = [path, read = one.read_recording](Context& context) {
      return about_file(path,
                        [&] { return soundspeed::picture_of(std::make_shared<const Recording>(read()), context); });
    };
  }
  return found;
}

/// Channel data if it has any, and otherwise rasters.
std::vector<Found> find_in_hdf5(const Path& path, const OpenOptions& options) {
  if (const auto groups = channel_data_in(path); !groups.empty()) return recordings_at(path, groups);
  if (has_ending(path, ".uff")) throw Error("it holds no channel data");
  try {
    return find_rasters(path, options);
  } catch (const Error& error) {
    throw Error(
        text("it is HDF5, but holds no channel data in UFF or PICMUS layout, and as a raster {}", error.what()));
  }
}

/// The volumes among some files, each once although it may be a header and its samples.
std::vector<Found> find_volumes(const std::vector<Path>& files, const OpenOptions& options) {
  std::vector<Found> found;
  for (const Path& file : files) {
    if (const auto raster = raster_behind_header(file)) {
      std::ranges::move(find_rasters(*raster, options), std::back_inserter(found));
    } else if (is_volume_name(file) && !has_ending(file, ".img") && !has_ending(file, ".img.gz")) {
      found.push_back(volume_at(file));
    }
  }
  return found;
}

/// A study's contours are no further image to choose from, unless they are asked for or are all that there is.
void pass_over_structure_sets(std::vector<Found>& found, const OpenOptions& options,
                              std::vector<std::string>& skipped) {
  if (options.structure_sets || !options.series.empty() || found.empty() || found[0].read_on) return;
  while (found.back().read_on) {
    skipped.push_back(
        text("{}: it holds contours; give its file, or --series {}", found.back().name, found.back().series_uid));
    found.pop_back();
  }
}

std::vector<Found> find_in_folder(const Path& path, Context& context, const OpenOptions& options) {
  // The search below passes over folders that may not be read, but this one must say so.
  if (fs::is_empty(path)) throw Error("the folder is empty");
  if (const auto product = find_product(path, options)) return {*product};
  const std::vector<Path> files = files_in<fs::recursive_directory_iterator>(path);
  const auto skipped = std::make_shared<std::vector<std::string>>();
  std::vector<Found> found = find_dicom(files, *skipped, context);
  pass_over_structure_sets(found, options, *skipped);
  for (Found& one : found) one.skipped = skipped;
  if (!found.empty()) return found;
  found = find_volumes(files, options);
  if (!found.empty()) return found;
  // A zip usually holds one folder with all its files.
  const bool together = !files.empty() && files.front().parent_path() == files.back().parent_path();
  if (const auto pictures = find_pictures(together ? files[0].parent_path() : path, options)) return {*pictures};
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
    if (!one.read_on) continue;
    one.read_on = [=, read = one.read_on](const Image& like, Context& reading) {
      return inside([&] { return read(like, reading); });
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
  if (is_saved_work(path)) return find_layers(path, options, context);
  if (has_dicom_marker(path)) return find_series(path, context);
  if (has_ending(path, ".zip")) return find_in_zip(path, context, options);
  if (const auto product = find_product(path, options)) return {*product};
  if (is_hdf5(path)) return find_in_hdf5(path, options);
  if (const auto raster = raster_behind_header(path)) return find_rasters(*raster, options);
  // ERDAS and ENVI rasters end in .img too.
  if (is_volume_name(path) && !(has_ending(path, ".img") && is_raster(path))) return {volume_at(path)};
  if (has_ending(path, ".raw") && !is_raster(path))
    return {{name_of(path), {}, [path](Context&) { return read_raw(path); }}};
  if (holds_only_polygons(path)) throw Error(text("it holds {}, not an image", feature_kind(path)));
  if (is_raster(path)) return find_rasters(path, options);
  return find_series(path, context);
}

void note_file(Lineage& lineage, const Path& path) {
  std::vector<std::string> files = lineage.files ? *lineage.files : std::vector<std::string>();
  files.push_back(fs::absolute(path));
  lineage.files = std::make_shared<const std::vector<std::string>>(std::move(files));
}

/// What holds for an image whatever its format.
Image checked(Image image, const Path& path, std::optional<double> no_data) {
  if (!image.geometry().is_sound(image.size()))
    throw FileError(path, "its voxel sizes or axes are too small, large or flat to be real");
  if (no_data) image = with_no_data(std::move(image), *no_data);
  Metadata& metadata = image.metadata();
  if (const auto warning = metadata.segments.empty() ? fill_warning(image) : std::nullopt)
    metadata.warnings.push_back(*warning);
  note_file(metadata, path);
  return image;
}

void name_labels(Image& labels, const Path& table) {
  labels.metadata().segments = read_label_names(table, labels);
  note_file(labels.metadata(), table);
}

Image with_contrasts(const Image& scan, const std::vector<Path>& others, Context& context) {
  Image all = scan;
  for (const Path& path : others) {
    const Image other = open_image(path, context).image;
    all = about_file(path, [&] { return stacked(all, other); });
    for (const std::string& file : *other.metadata().files) note_file(all.metadata(), file);
  }
  return all;
}

}  // namespace

std::vector<Found> find_images(const Path& path, Context& context, const OpenOptions& options) {
  std::vector<Found> found = about_file(path, [&] { return find_any(path, context, options); });
  if (found[0].bands.empty() && !options.bands.empty()) throw FileError(path, "bands can be chosen only for rasters");
  if (!options.layer.empty() && !is_saved_work(path)) throw FileError(path, "only saved work has layers to choose");
  if (found[0].read_recording && options.no_data) throw FileError(path, "channel data cannot have a no-data value");
  if (found[0].read_recording && !options.stack.empty()) throw FileError(path, "channel data cannot be stacked");
  for (Found& one : found) {
    // A raster's reader applies the value itself, to the numbers as they are stored.
    const auto no_data = one.bands.empty() ? options.no_data : std::nullopt;
    const std::vector<Path> contrasts = one.bands.empty() ? options.stack : std::vector<Path>();
    one.read = [=, read = one.read](Context& reading) {
      Image image = checked(read(reading), path, no_data);
      if (options.units == "suv") image = about_file(path, [&] { return in_suv(image); });
      if (!options.names.empty()) name_labels(image, options.names);
      return contrasts.empty() ? image : with_contrasts(image, contrasts, reading);
    };
    if (one.read_part) {
      one.read_part = [=, read = one.read_part](const Part& part, Context& reading) {
        return checked(read(part, reading), path, {});
      };
    }
    if (!one.read_on) continue;
    one.read_on = [=, read = one.read_on](const Image& like, Context& reading) {
      return checked(read(like, reading), path, {});
    };
  }
  std::erase_if(found, [&](const Found& one) { return !options.series.empty() && one.series_uid != options.series; });
  if (found.empty()) throw FileError(path, "there is no series " + options.series + "; `info` lists those there are");
  if (options.image > std::ssize(found))
    throw FileError(path, text("there is no image {}: it holds {}", options.image, found.size()));
  return options.image > 0 ? std::vector{found[options.image - 1]} : found;
}

Found find_one(const Path& path, Context& context, const OpenOptions& options) {
  const std::vector<Found> found = find_images(path, context, options);
  if (found.size() == 1) return found[0];
  if (is_saved_work(path))
    throw FileError(path, "choose with --layer NAME or --image N among " + numbered_names(found));
  if (!options.series.empty())
    throw FileError(path, text("that series holds {} separate images; add --image N, counting from 1", found.size()));
  const char* flags = found[0].series_uid.empty() ? "--image N" : "--series UID or --image N";
  throw FileError(path, text("it holds {} images; choose with {}, as `info` lists them", found.size(), flags));
}

namespace {

Image chosen_frames(const Image& image, const Path& path, const OpenOptions& options) {
  if (options.frame >= image.frames())
    throw FileError(path, text("there is no frame {}: they run from 0 to {}", *options.frame, image.frames() - 1));
  return options.frame ? image.frame(*options.frame) : image;
}

}  // namespace

NamedImage open_image(const Path& path, Context& context, const OpenOptions& options) {
  const Found found = find_one(path, context, options);
  return {found.name, chosen_frames(found.read(context), path, options)};
}

NamedImage open_around(const Path& path, const Image& like, Context& context, const OpenOptions& options) {
  const Found found = find_one(path, context, options);
  if (const auto part = part_around(like, found)) return {found.name, found.read_part(*part, context)};
  return {found.name, found.read_on ? found.read_on(like, context) : chosen_frames(found.read(context), path, options)};
}

NamedData open_data(const Path& path, Context& context, const OpenOptions& options) {
  return read_found(find_one(path, context, options), path, options, context);
}

NamedData read_found(const Found& found, const Path& path, const OpenOptions& options, Context& context) {
  Data data = found.read_data(context);
  for (Image* image : images_in(data)) *image = chosen_frames(*image, path, options);
  return {found.name, std::move(data)};
}

std::vector<std::string> flags_for(const OpenOptions& options) {
  std::vector<std::string> flags;
  const auto add = [&](const char* flag, const std::string& value) { flags.insert(flags.end(), {flag, value}); };
  if (!options.series.empty()) add("--series", options.series);
  if (options.image > 0) add("--image", std::to_string(options.image));
  if (options.frame) add("--frame", std::to_string(*options.frame));
  for (const Path& file : options.stack) add("--stack", file);
  for (const std::string& band : options.bands) add("--bands", band);
  if (options.no_data) add("--nodata", list_text({*options.no_data}));
  if (!options.names.empty()) add("--names", options.names);
  if (!options.units.empty()) add("--units", options.units);
  if (!options.layer.empty()) add("--layer", options.layer);
  return flags;
}

OpenOptions options_from(std::span<const std::string> flags) {
  OpenOptions options;
  for (std::size_t i = 0; i + 1 < flags.size(); i += 2) {
    const std::string& flag = flags[i];
    const std::string& value = flags[i + 1];
    if (flag == "--series") options.series = value;
    if (flag == "--image") options.image = std::stoi(value);
    if (flag == "--frame") options.frame = std::stoi(value);
    if (flag == "--stack") options.stack.emplace_back(value);
    if (flag == "--bands") options.bands.push_back(value);
    if (flag == "--nodata") std::from_chars(value.data(), value.data() + value.size(), options.no_data.emplace());
    if (flag == "--names") options.names = value;
    if (flag == "--units") options.units = value;
    if (flag == "--layer") options.layer = value;
  }
  return options;
}

Text open_text(const Path& path) {
  return about_file(path, [&] {
    require_memory(static_cast<std::int64_t>(4 * fs::file_size(path)), "check that it is the right file");
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw last_system_error();
    return Text{(std::ostringstream() << file.rdbuf()).str()};
  });
}

bool holds_only_polygons(const Path& path) { return is_vector(path) && !is_raster(path); }

NamedImage open_labels(const Path& path, const Image& like, Context& context, const OpenOptions& options) {
  OpenOptions of_labels = options;
  of_labels.as_labels = true;
  if (is_vector(path)) return {path.stem().string(), about_file(path, [&] { return read_polygons(path, like); })};
  return open_around(path, like, context, of_labels);
}

}  // namespace tessera::io
