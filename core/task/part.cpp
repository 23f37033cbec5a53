#include "core/task/part.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

/// Takes the data from the voxels that `mask` leaves out, and returns the box around the rest.
Box apply_mask(Image& image, const NamedData& mask) {
  const Extent size = image.size();
  const Image on_grid = on_grid_of(image, mask.image());
  const SampleView wanted = on_grid.view();
  const std::uint8_t* had_data = image.view().validity;
  Image validity(SampleType::uint8, size, image.geometry());
  const auto valid = validity.writable<std::uint8_t>();
  Voxel low{size.x, size.y, 0};
  Voxel high{-1, -1, 0};
  std::vector<float> values(size.x);
  for (std::int64_t row = 0, i = 0; row < size.rows(); ++row) {
    wanted.read(i, size.x, values.data());
    for (Voxel at = size.row_start(row); at.x < size.x; ++at.x, ++i) {
      valid[i] = has_value(values[at.x]) && values[at.x] != 0 && (!had_data || had_data[i]) ? 1 : 0;
      if (valid[i] == 0) continue;
      low = {std::min(low.x, at.x), std::min(low.y, at.y), 0};
      high = {std::max(high.x, at.x), std::max(high.y, at.y), 0};
    }
  }
  if (high.x < 0) throw Error(text("the mask {} covers none of the image's data", mask.name));
  image.set_validity(std::move(validity));
  return {low, {high.x - low.x + 1, high.y - low.y + 1, size.z}};
}

/// The box and the seeds count in the whole scene, of which the input may hold only a window.
void count_in_window(Arguments& arguments, const Image& input) {
  const auto& scene = input.metadata().excerpt_of;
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
    arguments.set(name, value);
  }
}

void move_seeds(Arguments& arguments, const Image& whole, const Image& part, Voxel corner) {
  const Arguments given = arguments;
  for (auto [name, value] : given.values()) {
    auto* seeds = std::get_if<std::vector<Seed>>(&value);
    if (!seeds) continue;
    check_seeds(*seeds, whole);
    for (std::size_t i = 0; i < seeds->size(); ++i) {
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
  task.run = [own_mask, run = task.run](Request request, Device device, Context& context) {
    count_in_window(request.arguments, request.inputs[0].image());
    const auto roi = request.arguments.find<Rectangle>("roi");
    const auto mask = own_mask ? std::nullopt : request.arguments.find<NamedData>("mask");
    if (!roi && !mask) return run(request, device, context);
    auto& part = std::get<Image>(request.inputs[0].data);
    const Image whole = part;
    Voxel corner;
    const auto narrow = [&](Box box) {
      part = cropped(part, box);
      corner = box.outer(corner);
    };
    if (roi) narrow(box_of(*roi, whole.size()));
    if (mask) narrow(apply_mask(part, *mask));
    move_seeds(request.arguments, whole, part, corner);
    TaskResult result = run(request, device, context);
    for (Product& product : result.products) {
      for (Image* image : images_in(product.data)) *image = padded(*image, corner, whole);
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
    Image inside(SampleType::uint8, box.size);
    std::ranges::fill(inside.writable<std::uint8_t>(), 1);
    if (const auto mask = request.arguments.find<NamedData>("mask")) inside = cropped(mask->image(), box);
    request.arguments.set("mask", NamedData("the box", padded(inside, box.corner, whole)));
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
    image = channel_of(image, band - 1);
    TaskResult result = run(request, device, context);
    if (!request.arguments.has("band"))
      result.warnings.push_back(text("The image has {} bands; the task ran on the first.", bands));
    result.chosen.set("band", band);
    return result;
  };
  return task;
}

}  // namespace tessera
