#include "io/open.hpp"

#include <fstream>
#include <sstream>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/no_data.hpp"
#include "core/image/stack.hpp"
#include "core/image/typical.hpp"
#include "io/dicom/suv.hpp"
#include "io/export/report_record.hpp"
#include "io/file/record.hpp"
#include "io/formats.hpp"
#include "io/raster/excerpts.hpp"
#include "io/raster/raster.hpp"
#include "io/volumes/label_names.hpp"
#include "io/workspace/layers.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

/// What holds for an image whatever its format.
Image checked(Image image, const Path& path, std::optional<double> no_data) {
  if (!image.geometry().is_sound(image.size()))
    throw FileError(path, "its voxel sizes or axes are too small, large or flat to be real");
  if (no_data) image = with_no_data(std::move(image), *no_data);
  Metadata& metadata = image.metadata();
  if (const auto warning = metadata.segments.empty() ? fill_warning(image) : std::nullopt)
    metadata.warnings.push_back(*warning);
  note_file(metadata, path);
  // The layers of saved work name the files that they once came from.
  if (!is_saved_work(path)) require_finished(*metadata.files);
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

Image chosen_frames(const Image& image, const Path& path, const OpenOptions& options) {
  if (options.frame >= image.frames())
    throw FileError(path, text("there is no frame {}: they run from 0 to {}", *options.frame, image.frames() - 1));
  return options.frame ? image.frame(*options.frame) : image;
}

}  // namespace

std::vector<Found> find_images(const Path& path, Context& context, const OpenOptions& options) {
  std::vector<Found> found = about_file(path, [&] { return find_by_format(path, context, options); });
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
      if (std::string& digest = image.metadata().identity.digest; digest.empty())
        digest = origin_of(path).patient_digest;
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
  if (!options.layer.empty()) throw FileError(path, "keep --layer, and add --image N among " + numbered_names(found));
  if (is_saved_work(path))
    throw FileError(path, "choose with --layer NAME or --image N among " + numbered_names(found));
  if (!options.series.empty())
    throw FileError(path, text("that series holds {} separate images; add --image N, counting from 1", found.size()));
  const char* flags = found[0].series_uid.empty() ? "--image N" : "--series UID or --image N";
  throw FileError(path, text("it holds {} images; choose with {}, as `info` lists them", found.size(), flags));
}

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
