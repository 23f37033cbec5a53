#include "core/methods/filter/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/no_data.hpp"
#include "core/image/resample.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera::filter {
namespace {

constexpr double most_in_median = 10'000, widest_gaussian = 500, most_voxels = 1e11;

std::vector<Parameter> parameters() {
  return {{.name = "fill",
           .title = "Fill no-data",
           .help = "Inpainting: interpolate wherever there is no data, from the values around.",
           .type = ParameterType::flag,
           .default_value = false},
          {.name = "median",
           .title = "Median",
           .help = "Take the median over a box of this radius, which removes specks and keeps edges. On a map lengths "
                   "are in metres, and with no scale in pixels.",
           .unit = "mm",
           .maximum = 1e6,
           .follows_scale = true},
          {.name = "gaussian",
           .title = "Gaussian",
           .help = "Smooth by a Gaussian of this standard deviation.",
           .unit = "mm",
           .maximum = 1e6,
           .follows_scale = true},
          {.name = "spacing",
           .title = "Resample to",
           .help = "Resample to voxels of this side. Larger ones get the mean over their area, and smaller ones are "
                   "interpolated linearly.",
           .unit = "mm",
           .maximum = 1e6,
           .follows_scale = true},
          {.name = "nearest",
           .title = "Nearest neighbour",
           .help = "Resample without mixing values, as labels need. Labels that have names always are.",
           .type = ParameterType::flag,
           .default_value = false,
           .advanced = true,
           .needs = {"spacing"}},
          mask_parameter("Only inside", "Work only inside these polygons or labels.", true)};
}

/// A grid whose own units are within a hundredth of the ground's keeps them, so that 20 m is two pixels of 10 m.
VoxelSides nominal_sides(const Image& image) {
  VoxelSides sides = voxel_sides(image);
  const Vec3 own = image.geometry().spacing();
  for (int axis = 0; axis < 2 && image.geometry().ground; ++axis) {
    if (std::abs(sides.lengths[axis] / own[axis] - 1) < 0.01) sides.lengths[axis] = own[axis];
  }
  return sides;
}

/// A length in voxels along each axis, and 0 along one that has a single voxel.
Vec3 in_voxels(double length, const Image& image) {
  Vec3 voxels;
  for (int axis = 0; axis < 3; ++axis)
    voxels[axis] = image.size()[axis] > 1 ? length / nominal_sides(image).lengths[axis] : 0;
  return voxels;
}

Voxel median_radius(double length, const Image& image) {
  const Vec3 reach = in_voxels(length, image);
  Voxel radius;
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    radius[axis] = static_cast<int>(std::lround(std::min(reach[axis], image.size()[axis] - 1.0)));
    count *= 2 * radius[axis] + 1;
  }
  if (count > most_in_median)
    throw Error(
        text("a median of that radius takes {:.0f} values at each voxel, and at most {:.0f} are allowed; "
             "resample to larger voxels first",
             count, most_in_median));
  return radius;
}

std::shared_ptr<const Ground> scaled_ground(const Ground& old, Vec3 ratio) {
  Ground ground = old;
  for (PixelSize& pixel : ground.lattice)
    pixel = {pixel.width * ratio.x, pixel.height * ratio.y, pixel.area * ratio.x * ratio.y};
  return std::make_shared<const Ground>(std::move(ground));
}

/// It covers the same ground: a map from the same corner, and anything else around the same centre.
Image grid_with_spacing(double spacing, const Image& image) {
  if (spacing <= 0) throw UsageError("the spacing must be above 0");
  Vec3 ratio = in_voxels(spacing, image);
  Geometry geometry = image.geometry();
  Extent size;
  Vec3 first;
  double voxels = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (ratio[axis] == 0) ratio[axis] = 1;
    const double count = std::max(1.0, std::round(image.size()[axis] / ratio[axis]));
    voxels *= count;
    if (count > 1e9 || voxels > most_voxels) throw Error("at that spacing the image would be too large");
    size[axis] = static_cast<int>(count);
    first[axis] =
        geometry.space == Space::map ? (ratio[axis] - 1) / 2 : (image.size()[axis] - 1 - (count - 1) * ratio[axis]) / 2;
    geometry.to_world.axes.at(axis) = geometry.to_world.axes.at(axis) * ratio[axis];
  }
  geometry.to_world.origin = image.geometry().to_world(first);
  if (geometry.ground) geometry.ground = scaled_ground(*geometry.ground, ratio);
  return Image::deferred(SampleType::uint8, size, geometry);
}

/// `steps` gets a few words for each.
Params params_for(const Image& image, const Arguments& arguments, std::vector<std::string>& steps,
                  std::vector<std::string>& warnings) {
  const std::string unit = voxel_sides(image).unit;
  const char* element = image.size().z > 1 ? "voxel" : "pixel";
  const bool are_labels = !image.metadata().segments.empty();
  Params params{.fill = arguments.get<bool>("fill"), .nearest = arguments.get<bool>("nearest") || are_labels};
  if (const auto mask = arguments.find<NamedData>("mask")) params.mask = on_grid_of(image, mask->image());
  if (params.fill) steps.emplace_back("filled");
  if (const auto radius = arguments.find<double>("median")) {
    params.median = median_radius(*radius, image);
    if (params.median == Voxel())
      warnings.push_back(text("The median's radius is under half a {}, so it did nothing.", element));
    steps.push_back(text("median {:g} {}", *radius, unit));
  }
  if (const auto sigma = arguments.find<double>("gaussian")) {
    params.gaussian = in_voxels(*sigma, image);
    const double widest = std::max({params.gaussian.x, params.gaussian.y, params.gaussian.z});
    if (widest > widest_gaussian)
      throw Error(text("the Gaussian is wider than {:.0f} voxels; resample to larger voxels first", widest_gaussian));
    if (widest < 0.2)
      warnings.push_back(text("The Gaussian is under a fifth of a {}, so it did next to nothing.", element));
    steps.push_back(text("Gaussian {:g} {}", *sigma, unit));
  }
  if (const auto spacing = arguments.find<double>("spacing")) {
    params.grid = grid_with_spacing(*spacing, image);
    steps.push_back(text("resampled to {:g} {}", *spacing, unit));
  }
  if (steps.empty()) throw UsageError("there is nothing to do: choose fill, median, gaussian or spacing");
  return params;
}

TaskResult run(const Request& request, Filterer filterer, Context& context) {
  const Image& image = request.inputs[0].image();
  TaskResult out;
  std::vector<std::string> steps;
  const Params params = params_for(image, request.arguments, steps, out.warnings);
  auto [result, gaps] = filterer(params.fill ? with_gaps_by_band(image) : image, params, context);
  inherit_values(result, image);
  const std::int64_t filled = params.fill ? gaps : 0;
  out.products = {{.output = "result", .data = result, .title = request.inputs[0].name + ", " + joined(steps)}};
  out.figures = {{"filled_voxels", filled}};
  if (params.fill) steps[0] = text("{} {} filled", count_text(filled), image.size().z > 1 ? "voxels" : "pixels");
  out.summary = text("{}: {}", size_text(result.size()), joined(steps));
  return out;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const auto a = first.get<Image>("result").samples<float>();
  const auto b = second.get<Image>("result").samples<float>();
  std::int64_t alike = 0;
  for (std::size_t i = 0; i < a.size(); ++i) alike += a[i] == b[i] || (!has_value(a[i]) && !has_value(b[i])) ? 1 : 0;
  const double share = static_cast<double>(alike) / static_cast<double>(a.size());
  return {share, share == 1 ? "values identical" : text("{} values differ", count_text(std::ssize(a) - alike))};
}

double one_thread_ms(const Request& request) {
  const Image& image = request.inputs[0].image();
  double nanoseconds = request.arguments.get<bool>("fill") ? 40 : 8;
  if (const auto radius = request.arguments.find<double>("median")) {
    const Vec3 reach = in_voxels(*radius, image);
    nanoseconds += 2 * (2 * reach.x + 1) * (2 * reach.y + 1) * (2 * reach.z + 1);
  }
  return for_each_voxel_ns(nanoseconds * image.channels())(request);
}

}  // namespace

Task task(Filterer on_gpu) {
  return {.name = "filter",
          .title = "Filter or resample",
          .help = "Fills no-data, removes noise by a median, smooths by a Gaussian and resamples, in that order.",
          .inputs = {{"input"}},
          .parameters = parameters(),
          .outputs = {{.name = "result", .title = "Filtered", .role = Role::same_values, .own_grid = true}},
          .run = on_either_device(run, filter_on_cpu, on_gpu),
          .compare = compare,
          .one_thread_ms = one_thread_ms,
          .topic = Topic::prepare,
          .footprint = {8, 0}};
}

}  // namespace tessera::filter
