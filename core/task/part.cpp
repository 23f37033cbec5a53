#include "core/task/part.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/task/cache.hpp"
#include "core/task/part_steps.hpp"

namespace tessera {
namespace {

/// Runs each step on the GPU if the task does and the image is only there, and otherwise on the host. Uploading all of
/// an image to crop it would take more time and memory than its part does.
class PartMaker {
 public:
  PartMaker(Device device, Context& context) : device_(device), context_(context) {}

  Image crop(const Image& image, Box box) const {
    if (box.size == image.size()) return image;
    return steps_for(image) ? steps_for(image)->cropped(image, box, context_) : cropped(image, box);
  }

  Image channel(const Image& image, int band) const {
    return steps_for(image) ? steps_for(image)->channel_of(image, band, context_) : channel_of(image, band);
  }

  Masked mask(const Image& image, const Image& inside) const {
    return steps_for(image) ? steps_for(image)->masked(image, inside, context_) : masked(image, inside);
  }

  /// A GPU that had room for a part may have none for the whole.
  Image pad(const Image& part, Voxel corner, const Image& whole) const try {
    return steps_for(part) ? steps_for(part)->padded(part, corner, whole, context_) : padded(part, corner, whole);
  } catch (const GpuOutOfMemory&) {
    return padded(part, corner, whole);
  }

 private:
  const PartSteps* steps_for(const Image& image) const {
    return device_ == Device::gpu ? gpu_steps_for(image, context_) : nullptr;
  }

  Device device_;
  Context& context_;
};

struct ImagePart {
  Image image;
  Voxel corner;
};

/// The mask lies on the grid of the whole.
ImagePart cut_out(const Image& whole, Box box, const std::optional<NamedData>& mask, const PartMaker& maker) {
  const Image part = maker.crop(whole, box);
  if (!mask) return {part, box.corner};
  const Masked inside = maker.mask(part, maker.crop(mask->image(), box));
  if (inside.box.size.count() == 0) throw Error(text("the mask {} covers none of the image's data", mask->name));
  return {maker.crop(inside.image, inside.box), box.outer(inside.box.corner)};
}

/// The same part comes with the same samples, so what the GPU and the cache hold of it serves the next run too.
ImagePart part_of(const Image& whole, Box box, const std::optional<NamedData>& mask, const PartMaker& maker,
                  Cache* cache) {
  CacheKey key(whole);
  key.with(mask ? mask->image() : Image());
  key.with(text("{} {} {} {}", box.corner.x, box.corner.y, box.corner.z, size_text(box.size)));
  std::optional<ImagePart> part = cache ? cache->find<ImagePart>(key) : std::nullopt;
  if (!part) part = cut_out(whole, box, mask, maker);
  // An entry that held its own subject would keep that alive.
  if (cache && part->image.buffer() != whole.buffer()) cache->keep(key, *part);
  part->image.metadata() = whole.metadata();
  return *part;
}

void move_prompts(Value& value, Voxel corner) {
  auto* prompts = std::get_if<std::vector<Prompt>>(&value);
  if (!prompts) return;
  for (Prompt& prompt : *prompts) {
    prompt.low = prompt.low - centre_of(corner);
    if (prompt.high) prompt.high = *prompt.high - centre_of(corner);
  }
}

/// The box, the seeds and the prompts count in the whole scene, of which the input may hold only a window.
void count_in_window(Arguments& arguments, const Image& input) {
  const auto& scene = input.metadata().window_in;
  if (!scene) return;
  const Box window{scene->corner, input.size()};
  const Arguments given = arguments;
  for (auto [name, value] : given.values()) {
    if (auto* area = std::get_if<Rectangle>(&value)) {
      const Box box = box_of(*area, scene->size);
      *area = rectangle_of({window.inner(box.corner), box.size}, window.size);
    }
    auto* seeds = std::get_if<std::vector<Seed>>(&value);
    for (std::size_t i = 0; seeds && i < seeds->size(); ++i) {
      Voxel& at = (*seeds)[i].at;
      if (!window.contains(at)) throw Error(text("seed {} is outside the chosen part of the image", i + 1));
      at = window.inner(at);
    }
    move_prompts(value, window.corner);
    arguments.set(name, value);
  }
}

void move_marks(Arguments& arguments, const Image& whole, const Image& part, Voxel corner) {
  const Arguments given = arguments;
  for (auto [name, value] : given.values()) {
    auto* seeds = std::get_if<std::vector<Seed>>(&value);
    if (seeds) check_seeds(*seeds, whole);
    move_prompts(value, corner);
    for (std::size_t i = 0; seeds && i < seeds->size(); ++i) {
      Voxel& at = (*seeds)[i].at;
      at = Box{corner, part.size()}.inner(at);
      if (!part.size().contains(at) || !has_value(part.view().at(part.size().offset(at))))
        throw Error(text("seed {} is outside the chosen part of the image", i + 1));
    }
    arguments.set(name, value);
  }
}

}  // namespace

Task on_any_part(Task task) {
  const bool own_mask = std::ranges::count(task.parameters, "mask", &Parameter::name) > 0;
  task.parameters.push_back(box_parameter());
  if (!own_mask)
    task.parameters.push_back(mask_parameter("Only inside", "Work only inside these polygons or labels.", true));
  task.limited_by = {"roi"};
  if (!own_mask) task.limited_by.emplace_back("mask");
  const bool own_grid = task.outputs.at(0).own_grid;
  task.run = [own_mask, own_grid, run = task.run](Request request, Device device, Context& context) {
    count_in_window(request.arguments, request.inputs[0].image());
    const auto roi = request.arguments.find<Rectangle>("roi");
    const auto mask = own_mask ? std::nullopt : request.arguments.find<NamedData>("mask");
    if (!roi && !mask) return run(request, device, context);
    const PartMaker maker(device, context);
    const Image whole = request.inputs[0].image();
    const Box box = roi ? box_of(*roi, whole.size()) : Box{{}, whole.size()};
    const auto [part, corner] = part_of(whole, box, mask, maker, context.resources.cache);
    move_marks(request.arguments, whole, part, corner);
    request.inputs[0].data = part;
    TaskResult result = run(request, device, context);
    for (Product& product : result.products) {
      // A result on a grid of its own covers just the part.
      const bool is_off_grid = own_grid && !same_grid(grid_of(product.data), part);
      if (!request.purpose.wants(product.output) || is_off_grid) continue;
      for (Image* image : images_in(product.data)) *image = maker.pad(*image, corner, whole);
    }
    return result;
  };
  return task;
}

Task with_box_as_mask(Task task) {
  task.parameters.push_back(box_parameter());
  task.run = [run = task.run](Request request, Device device, Context& context) {
    const auto roi = request.arguments.find<Rectangle>("roi");
    if (!roi) return run(request, device, context);
    const Image& whole = request.inputs[0].image();
    const Box box = box_of(*roi, whole.size());
    const PartMaker maker(device, context);
    Image inside(SampleType::uint8, box.size);
    std::ranges::fill(inside.writable<std::uint8_t>(), 1);
    if (const auto mask = request.arguments.find<NamedData>("mask")) inside = maker.crop(mask->image(), box);
    request.arguments.set("mask", NamedData("the box", maker.pad(inside, box.corner, whole)));
    return run(request, device, context);
  };
  return task;
}

Task on_one_band(Task task, bool (*takes_all)(const Image&)) {
  task.parameters.push_back({.name = "band",
                             .title = "Band",
                             .help = "Which band of a multi-band image to work on, counted from 1.",
                             .type = ParameterType::integer,
                             .minimum = 1,
                             .advanced = true,
                             .selects = true});
  task.run = [takes_all, run = task.run](Request request, Device device, Context& context) {
    auto& image = std::get<Image>(request.inputs[0].data);
    const int bands = image.channels();
    const int band = request.arguments.find<int>("band").value_or(1);
    if (band > bands) throw Error(text("there is no band {}: the image has {}", band, bands));
    if (bands == 1 || (takes_all && takes_all(image) && !request.arguments.has("band")))
      return run(request, device, context);
    image = PartMaker(device, context).channel(image, band - 1);
    TaskResult result = run(request, device, context);
    if (!request.arguments.has("band"))
      result.warnings.push_back(text("The image has {} bands; the task ran on the first.", bands));
    result.chosen.set("band", band);
    return result;
  };
  return task;
}

}  // namespace tessera
