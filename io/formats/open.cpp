#include "io/formats/open.hpp"

#include "core/base/text.hpp"
#include "core/image/clear.hpp"
#include "core/image/frames.hpp"
#include "core/image/no_data.hpp"
#include "core/image/robust_range.hpp"
#include "core/image/stack.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_frames.hpp"
#include "core/methods/calculate/names.hpp"
#include "io/file/record.hpp"
#include "io/formats/dicom/suv.hpp"
#include "io/formats/find.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/raster/windows.hpp"
#include "io/formats/report/report_record.hpp"
#include "io/formats/transform/itk_files.hpp"
#include "io/formats/transform/transform.hpp"
#include "io/formats/ultrasound/arrays.hpp"
#include "io/formats/volumes/label_names.hpp"
#include "io/formats/workspace/layers.hpp"

namespace tessera::io {
namespace {

void name_labels(Image& labels, const Path& table) {
  labels.metadata().segments = read_label_names(table, as_labels(labels).frames_as_slices());
  note_file(labels.metadata(), table);
}

Image with_contrasts(const Image& scan, const std::vector<Path>& others, Context& context) {
  Image all = scan;
  for (const Path& path : others) {
    const Image other = open_image(path, context);
    all = about_file(path, [&] { return stacked(all, other); });
    for (const std::string& file : *other.metadata().files) note_file(all.metadata(), file);
    for (const std::string& warning : other.metadata().warnings)
      all.metadata().warnings.push_back(path.filename().string() + ": " + warning);
  }
  return all;
}

/// Whether labels are a picture with no place or scale of its own, and with the very size of a whole raster.
bool is_bare_mask_of(const Image& like, const Image& labels) {
  const bool is_bare = labels.geometry().space == Space::pixels && labels.geometry().to_world == Affine();
  const bool are_rasters = like.metadata().raster && labels.metadata().raster && !like.metadata().window_in;
  return is_bare && are_rasters && labels.size() == like.size();
}

/// Whether labels mark what nobody has labelled with -1, as those for training networks do.
bool ignores_minus_one(const Image& labels) {
  const bool is_unsigned =
      labels.type() == SampleType::uint8 || labels.type() == SampleType::uint16 || labels.type() == SampleType::uint32;
  return !is_unsigned && summarise(labels).min == -1;
}

/// What holds for an image whatever its format, and whichever way it is read.
Image finished(Image image, const Path& path, const OpenOptions& options, Context& context) {
  if (!image.geometry().is_sound(image.size()))
    throw FileError(path, "its voxel sizes or axes are too small, large or flat to be real");
  if (options.time_axis) image = about_file(path, [&] { return with_time_axis(image); });
  if (options.no_data) image = with_no_data(std::move(image), *options.no_data);
  Metadata& metadata = image.metadata();
  const bool has_values = metadata.segments.empty() && !options.as_labels && !metadata.attributes;
  if (const auto warning = has_values ? fill_warning(image) : std::nullopt) metadata.warnings.push_back(*warning);
  note_file(metadata, path);
  // The layers of saved work name the files that they once came from.
  if (!is_saved_work(path)) require_finished(*metadata.files);
  if (metadata.identity.digest.empty()) metadata.identity.digest = origin_of(path).patient_digest;
  if (options.units == "suv") image = about_file(path, [&] { return in_suv(image); });
  if (!options.names.empty()) name_labels(image, options.names);
  if (!options.stack.empty()) image = with_contrasts(image, options.stack, context);
  return options.clear.empty() ? image : about_file(path, [&] { return where_clear(image, options.clear); });
}

void finish_after_reading(ImageEntry& one, const Path& path, OpenOptions options) {
  // A raster's reader applies these itself, to the numbers as they are stored.
  if (!one.bands.empty()) {
    options.no_data.reset();
    options.stack.clear();
    options.clear.clear();
  }
  one.read = [=, read = one.read](Context& context) { return finished(read(context), path, options, context); };
  if (one.read_part) {
    one.read_part = [=, read = one.read_part](const ReadRegion& part, Context& context) {
      return finished(read(part, context), path, options, context);
    };
  }
  if (!one.read_on) return;
  one.read_on = [=, read = one.read_on](const Image& like, Context& context) {
    return finished(read(like, context), path, options, context);
  };
}

/// Throws Error for a flag that would do nothing to what has been found.
void require_effect(const OpenOptions& options, const ImageEntry& found, const Path& path) {
  const auto refuse_if = [&](bool idle, const std::string& why) {
    if (idle) throw FileError(path, why);
  };
  refuse_if(found.bands.empty() && !options.bands.empty(), "bands can be chosen only for rasters");
  refuse_if(!options.layer.empty() && !is_saved_work(path) && !found.features,
            "only saved work and vector files have layers to choose");
  if (const auto flags = flags_for(recording_options(options)); !flags.empty() && !is_array_file(path))
    throw FileError(path, flags[0] + " is only for channel data in a .mat, .npy or .npz file");
  if (!found.read_recording && !found.read_on) return;
  const std::string what = found.read_recording ? "channel data" : found.features ? found.features->kind : "contours";
  refuse_if(options.no_data.has_value(), what + " cannot have a no-data value");
  refuse_if(!options.clear.empty(), what + " has no bands to tell where it is clear");
  refuse_if(options.time_axis, what + " has no third axis to read as time");
  refuse_if(!options.stack.empty(), what + " cannot be stacked");
  refuse_if(!options.units.empty(), what + " cannot be turned into SUV");
  refuse_if(found.read_recording && !options.names.empty(), what + " has no labels to name");
}

void keep_layer(std::vector<ImageEntry>& found, const std::string& layer, const Path& path) {
  const std::string names = numbered_names(found);
  std::erase_if(found, [&](const ImageEntry& one) { return one.name != layer; });
  if (found.empty()) throw FileError(path, text("it has no layer called '{}', but {}", layer, names));
}

Image field_at(const Path& path, Context& context) {
  Image field = open_image(path, context);
  if (field.channels() != 3 && (field.channels() != 2 || field.size().z > 1))
    throw FileError(path,
                    "it is no displacement field as ITK writes them, with a vector for each voxel; convert one of FSL, "
                    "which has them as frames, with wb_command -convert-warpfield -from-fnirt -to-itk");
  return field;
}

}  // namespace

std::vector<ImageEntry> find_images(const Path& path, Context& context, const OpenOptions& options) {
  std::vector<ImageEntry> found = about_file(path, [&] { return find_by_format(path, context, options); });
  require_effect(options, found[0], path);
  if (!options.layer.empty()) keep_layer(found, options.layer, path);
  for (ImageEntry& one : found) finish_after_reading(one, path, options);
  std::erase_if(found,
                [&](const ImageEntry& one) { return !options.series.empty() && one.series_uid != options.series; });
  if (found.empty()) throw FileError(path, "there is no series " + options.series + "; `info` lists those there are");
  if (options.image > std::ssize(found))
    throw FileError(path, text("there is no image {}: it holds {}", options.image, found.size()));
  return options.image > 0 ? std::vector{found[options.image - 1]} : found;
}

ImageEntry find_one(const Path& path, Context& context, const OpenOptions& options) {
  const std::vector<ImageEntry> found = find_images(path, context, options);
  if (found.size() == 1) return found[0];
  const auto flag = [&](const char* name) { return "--" + options.flag_prefix + name; };
  if (!options.layer.empty())
    throw FileError(path, text("keep {}, and add {} N among {}", flag("layer"), flag("image"), numbered_names(found)));
  if (is_saved_work(path) || found[0].features)
    throw FileError(path,
                    text("choose with {} NAME or {} N among {}", flag("layer"), flag("image"), numbered_names(found)));
  if (!options.series.empty())
    throw FileError(
        path, text("that series holds {} separate images; add {} N, counting from 1", found.size(), flag("image")));
  const std::string by_series = found[0].series_uid.empty() ? "" : flag("series") + " UID or ";
  throw FileError(path, text("it holds {} images; choose with {}{} N, as `info` lists them", found.size(), by_series,
                             flag("image")));
}

Image chosen_frames(const Image& image, const Path& path, const OpenOptions& options) {
  if (options.frame >= image.frames())
    throw FileError(path, text("there is no frame {}: they run from 0 to {}", *options.frame, image.frames() - 1));
  return options.frame ? image.frame(*options.frame) : image;
}

Image open_image(const Path& path, Context& context, const OpenOptions& options) {
  return read_chosen(find_one(path, context, options), path, options, context);
}

Image read_chosen(const ImageEntry& found, const Path& path, const OpenOptions& options, Context& context) {
  const Image outline = options.frame && found.outline ? found.outline() : Image();
  if (outline.frames() == 1 || options.frame >= outline.frames())
    return chosen_frames(found.read(context), path, options);
  Image date = found.read_part({.box = {{}, outline.size()}, .frames = {options.frame.value()}}, context);
  date.metadata().window_in = nullptr;
  return date;
}

Image where_clear(const Image& image, const std::string& condition) {
  return only_where(image, calculate::condition_on(condition, image), image);
}

NamedData open_around(const Path& path, const Image& like, Context& context, const OpenOptions& options) {
  const ImageEntry found = find_one(path, context, options);
  // A table of names is matched against all the labels.
  const auto part = options.names.empty() ? part_around(like, found) : std::nullopt;
  const Image image = part            ? found.read_part(*part, context)
                      : found.read_on ? found.read_on(like, context)
                                      : found.read(context);
  return {found.name, chosen_frames(image, path, options)};
}

NamedData open_data(const Path& path, Context& context, const OpenOptions& options) {
  return read_found(find_one(path, context, options), path, options, context);
}

NamedData read_found(const ImageEntry& found, const Path& path, const OpenOptions& options, Context& context) {
  Data data = found.read_data(context);
  for (Image* image : images_in(data)) *image = chosen_frames(*image, path, options);
  return {found.name, std::move(data)};
}

bool holds_only_polygons(const Path& path) { return is_vector(path) && !is_raster(path); }

NamedData open_labels(const Path& path, const Image& like, Context& context, const OpenOptions& options) {
  OpenOptions of_labels = options;
  of_labels.as_labels = true;
  NamedData labels = open_around(path, like, context, of_labels);
  auto& image = std::get<Image>(labels.data);
  if (!options.frame) image = in_frames_of(like, image);
  if (is_bare_mask_of(like, image)) image.set_geometry(like.geometry());
  if (ignores_minus_one(image)) image = with_no_data(std::move(image), -1);
  return labels;
}

Transform read_transform(const Path& path, Context& context) {
  if (is_itk_transform(path)) return read_itk_transform(path);
  if (has_any_extension(path, {".1d", ".lta", ".xfm", ".m3z"})) throw FileError(path, foreign_transform);
  if (!std::filesystem::is_directory(path)) {
    const Image field = field_at(path, context);
    return {{}, field, field.channels() == 2};
  }
  for (const char* name : {"displacement.nii.gz", "displacement.tif"}) {
    if (!std::filesystem::exists(path / name)) continue;
    Transform whole = read_transform(path / name, context);
    if (!std::filesystem::exists(path / "linear.tfm")) return whole;
    const Transform linear = read_itk_transform(path / "linear.tfm");
    whole.linear = linear.linear;
    whole.linear_by_frame = linear.linear_by_frame;
    note_file(whole.displacement.metadata(), path / "linear.tfm");
    return whole;
  }
  if (std::filesystem::exists(path / "transforms.tfm")) return read_itk_transform(path / "transforms.tfm");
  throw FileError(path, "it holds no `displacement` of a run of `register`, and no `transforms.tfm` of `motion`");
}

}  // namespace tessera::io
