#include "io/jobs/load/load.hpp"

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/frames.hpp"
#include "core/image/no_data.hpp"
#include "core/image/summary.hpp"
#include "core/labels/class_map.hpp"
#include "core/labels/layering.hpp"
#include "core/task/cache.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/open.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/formats/workspace/layers.hpp"
#include "io/jobs/load/network_inputs.hpp"

namespace tessera::io {
namespace {

/// Only the time axis, a frame, no-data and what is clear can still be chosen once an image has been read.
NamedData chosen_in(NamedData named, OpenOptions options) {
  for (Image* image : images_in(named.data)) {
    if (options.time_axis) *image = about_file(named.name, [&] { return with_time_axis(*image); });
    if (options.frame >= image->frames())
      throw Error(text("{} has no frame {}: they run from 0 to {}", named.name, *options.frame, image->frames() - 1));
    if (options.frame) *image = image->frame(*options.frame);
    if (options.no_data) *image = with_no_data(*image, *options.no_data);
    if (!options.clear.empty()) *image = about_file(named.name, [&] { return where_clear(*image, options.clear); });
  }
  options.clear.clear();
  options.time_axis = false;
  options.frame.reset();
  options.no_data.reset();
  if (const std::vector<std::string> others = flags_for(options); !others.empty())
    throw UsageError(text("{} is for opening a file, and {} has been read already", others[0], named.name));
  return named;
}

/// The data of a source that knows its own kind: one in memory, or a layer of saved work.
std::optional<NamedData> load_typed(const Source& source, Context& context) {
  if (const Data* data = source.data()) return chosen_in({source.name, *data}, source.options);
  const Path& path = std::get<Path>(source.from);
  if (is_saved_work(path)) return open_data(path, context, source.options);
  return {};
}

/// Runs `read`, unless the source is reused and has been read in the same `manner` before.
NamedData read_once(const Source& source, const char* manner, Context& context,
                    const std::function<NamedData()>& read) {
  if (!source.reused) return read();
  const OpenOptions& options = source.options;
  const std::string flags = joined(flags_for(options));
  const CacheKey key(text("{} {} {} {}", manner, options.as_labels, source.file()->string(), flags));
  return cached(context.resources.cache, key, read);
}

NamedData read_image(const Source& source, const ImageEntry& found, Context& context) {
  return {found.name, read_chosen(found, *source.file(), source.options, context)};
}

/// A raster with a palette opens as colours, unless it is a map of classes and those are wanted.
std::optional<Image> paletted_classes(Source source, const Image& like, Context& context) {
  const Path& path = *source.file();
  const Format* format = format_named_like(path);
  if (!format || format->family != Family::raster || !source.options.bands.empty()) return {};
  if (!find_one(path, context, source.options).has_palette) return {};
  source.options.as_labels = true;
  const Image numbers = open_around(path, like, context, source.options).image();
  return is_class_map(numbers) ? std::optional(numbers) : std::nullopt;
}

/// Channel data is formed into a picture only for a task that cannot take it as it is.
/// Polygons are drawn on the grid of `like`, if there is one.
Data load_input(const Input& input, Source source, const Image& like, Context& context) {
  if (const auto typed = load_typed(source, context)) return typed->data;
  const Path& path = *source.file();
  source.options.as_labels = input.kinds.at(0) == Kind::labels;
  if (input.classes && !source.options.as_labels) {
    if (const auto map = paletted_classes(source, like, context)) return *map;
  }
  if (source.options.as_labels && !like.empty()) return open_labels(path, like, context, source.options).data;
  if (std::ranges::count(input.kinds, Kind::recording) > 0)
    return read_once(source, "data", context, [&] { return open_data(path, context, source.options); }).data;
  if (like.metadata().window_in) return open_around(path, like, context, source.options).data;
  return load_whole(source, context).data;
}

/// Bands that are chosen for the first input hold for a later one too, unless it has its own choice or only one band.
/// So does the condition for clear pixels between two dates.
Source with_choices_of(const Source& first, const Input& input, Source own) {
  if (input.dated && own.options.clear.empty()) own.options.clear = first.options.clear;
  if (first.options.bands.empty() || !own.options.bands.empty() || !own.file() || is_saved_work(*own.file()))
    return own;
  Context quiet;
  if (find_images(*own.file(), quiet, own.options)[0].bands.size() > 1) own.options.bands = first.options.bands;
  return own;
}

std::vector<NamedData> load_inputs(const Job& job, const std::optional<LargeScene>& scene, Context& context) {
  const Task& task = *job.task;
  std::vector<NamedData> inputs;
  bool together = true;
  for (std::size_t i = 0; i < task.inputs.size(); ++i) {
    inputs.emplace_back(job.input(i).name, Image());
    together = together && job.input(i).file() && is_reentrant(*job.input(i).file());
  }
  const auto load_one = [&](std::int64_t i) {
    Context quiet = context.quiet();
    const Image like = together ? Image() : inputs[0].image();
    inputs[i].data =
        i == 0 ? load_first_input(job, scene, context).data
               : load_input(task.inputs[i], with_choices_of(job.input(), task.inputs[i], job.input(i)), like, quiet);
  };
  if (together) parallel_each(std::ssize(inputs), 1, load_one);
  for (std::int64_t i = 0; i < std::ssize(inputs) && !together; ++i) load_one(i);
  return inputs;
}

void reproject_like(const Image& like, NamedData& named, bool are_values) {
  const Interpolation interpolation = are_values ? Interpolation::linear : Interpolation::nearest;
  for (Image* image : images_in(named.data))
    *image = about_file(named.name, [&] { return in_system_of(like, *image, interpolation); });
}

}  // namespace

NamedData load_whole(const Source& source, Context& context) {
  if (auto typed = load_typed(source, context)) return std::move(*typed);
  return read_once(source, "image", context,
                   [&] { return read_image(source, find_one(*source.file(), context, source.options), context); });
}

NamedData load_first_input(const Job& job, const std::optional<LargeScene>& scene, Context& context) {
  const Source& source = job.input();
  if (!scene || !source.file() || (job.task->inputs[0].classes && scene->found.has_palette))
    return {source.name, load_input(job.task->inputs[0], source, {}, context)};
  if (scene->box.size != scene->outline.size()) return {source.name, scene->found.read_part({scene->box}, context)};
  const auto read = [&] { return read_image(source, scene->found, context); };
  return {source.name, read_once(source, "image", context, read).data};
}

Data load_argument(const Parameter& parameter, const Source& source, const Image& input, Context& context) {
  if (const auto typed = load_typed(source, context)) return typed->data;
  const Path& path = *source.file();
  const Kind kind = parameter.takes_table && is_table_name(path) ? Kind::table : parameter.kind;
  if (kind == Kind::text || kind == Kind::transform || kind == Kind::table)
    refuse_flags(source.options, text("{} is read as {}", source.name, kind_words(kind)));
  if (kind == Kind::table) return read_prompt_table(path);
  if (parameter.kind == Kind::text) return parameter.is_network ? open_network(path) : open_text(path);
  if (parameter.kind == Kind::transform) return read_transform(path, context);
  if (parameter.kind == Kind::image && !parameter.is_mask) return load_input({}, source, input, context);
  Image image = open_labels(path, input, context, source.options).image();
  // Overlap takes nothing from a mask.
  if (parameter.is_mask) std::erase_if(image.metadata().warnings, is_overlap_warning);
  return about_file(source.name, [&] { return converted(image, parameter.kind); });
}

Request load_request(const Job& job, const std::optional<LargeScene>& scene, Context& context) {
  const Task& task = *job.task;
  Request request{{}, named_arguments(job), job.purpose};
  request.inputs = load_inputs(job, scene, context);
  const Image first = request.inputs[0].image();
  for (const Parameter& parameter : task.parameters) {
    if (!job.sources.contains(parameter.name)) continue;
    Value value = request.arguments.values().at(parameter.name);
    auto source = job.sources.at(parameter.name).begin();
    for (NamedData& given : data_in(value)) {
      given.data = load_argument(parameter, *source++, request.inputs[parameter.input].image(), context);
      reproject_like(first, given, parameter.kind == Kind::image && !parameter.is_mask);
    }
    request.arguments.set(parameter.name, std::move(value));
  }
  for (std::size_t i = 1; i < request.inputs.size(); ++i) {
    NamedData& input = request.inputs[i];
    const bool is_map = task.inputs[i].classes && is_class_map(input.image());
    // Where a reprojected map does not reach it is 0, which only labels take for nothing.
    if (is_map && input.image().geometry().crs != first.geometry().crs && summarise(input.image()).min > 0)
      input.data = converted(input.data, Kind::labels);
    reproject_like(first, input,
                   !is_map && kind_of(input.data) == Kind::image && task.inputs[i].kinds.at(0) != Kind::labels);
  }
  return request;
}

}  // namespace tessera::io
