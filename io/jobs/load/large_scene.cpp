#include "io/jobs/load/large_scene.hpp"

#include "core/image/dates.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/open.hpp"
#include "io/formats/raster/windows.hpp"

namespace tessera::io {
namespace {

/// A smaller scene is read whole as quickly as a part of it is found.
constexpr std::int64_t pixels_of_large_scene = 1 << 22;

/// A quick guess at whether a path is a raster, a satellite product or a folder of tiles. Looking twice at a scan or an
/// archive would take as long as reading it.
bool may_be_scene(const Path& path) {
  const auto is_tile = [](const Path& file) {
    return std::ranges::any_of(std::array{".tif", ".tiff", ".jp2", ".hgt", ".png", ".safe"},
                               [&](const char* extension) { return has_extension(file, extension); });
  };
  std::error_code ignored;
  const auto is_tile_or_product = [&](const Path& entry) {
    if (is_tile(entry) || (is_archive_name(entry) && date_in(entry.filename()))) return true;
    const std::filesystem::directory_iterator inner(entry, ignored);
    return inner != std::filesystem::directory_iterator() && std::any_of(inner, {}, is_tile);
  };
  if (std::filesystem::is_directory(path, ignored))
    return is_tile(std::filesystem::canonical(path, ignored)) ||
           std::any_of(std::filesystem::directory_iterator(path, ignored), {}, is_tile_or_product);
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  if (is_archive_name(path) || has_extension(path, "_mtl.txt"))
    return about_file(path, [&] { return find_product(path, {}).has_value(); });
  const Format* format = format_named_like(path);
  const bool is_scan = format && (format->family == Family::volume || format->family == Family::dicom);
  return !is_scan && !(format && format->family == Family::own) && is_raster(path);
}

/// A raster in memory, which gives its parts as one in a file does.
ImageEntry found_in_memory(const Image& scene) {
  ImageEntry found;
  found.outline = [scene] { return scene; };
  found.read_part = [scene](const ReadRegion& part, Context&) {
    Image window = cropped(scene, part.box);
    window.metadata().window_in = std::make_shared<const RasterWindow>(scene.size(), scene.geometry(), part.box.corner);
    return window;
  };
  return found;
}

ImageEntry find_raster(const Source& source, Context& context) {
  if (source.options.frame > 0) return {};
  if (const Path* path = source.file())
    return may_be_scene(*path) ? find_one(*path, context, source.options) : ImageEntry();
  const Image* image = source.data() ? std::get_if<Image>(source.data()) : nullptr;
  const bool is_scene = image && image->metadata().raster && image->size().z * image->frames() == 1;
  return is_scene && !image->metadata().window_in && !source.options.no_data && source.options.clear.empty()
             ? found_in_memory(*image)
             : ImageEntry();
}

bool is_limited_by(const Job& job, const std::string& parameter) {
  return std::ranges::count(job.task->limited_by, parameter) > 0 &&
         (job.arguments.has(parameter) || job.find(parameter));
}

}  // namespace

std::optional<LargeScene> find_large_scene(const Job& job, Context& context) {
  const ImageEntry found = find_raster(job.input(), context);
  const Image outline = found.outline ? found.outline() : Image();
  if (outline.empty() || outline.size().count() * outline.frames() < pixels_of_large_scene) return {};
  if (outline.frames() > 1 && job.input().options.frame) return {};
  LargeScene scene{found, outline, {{}, outline.size()}};
  scene.outline.metadata().raster = true;
  if (is_limited_by(job, "roi")) {
    const auto area = job.arguments.get<Rectangle>("roi");
    scene.box = about_file(job.input().name, [&] { return box_of(area, outline.size()); });
  } else if (const Path* mask = is_limited_by(job, "mask") ? job.find("mask")->file() : nullptr) {
    OpenOptions of_labels = job.find("mask")->options;
    of_labels.as_labels = true;
    scene.box = box_of_mask(*mask, find_one(*mask, context, of_labels), outline, context);
  }
  return scene;
}

std::optional<LargeScene> scene_in_parts(const Job& job, Context& context) {
  const bool worth_looking = job.task->streaming || job.task->pixelwise || job.task->windowed ||
                             is_limited_by(job, "roi") || is_limited_by(job, "mask");
  return worth_looking ? find_large_scene(job, context) : std::nullopt;
}

}  // namespace tessera::io
