#include "core/methods/grow/task.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/image/summary.hpp"
#include "core/image/uptake.hpp"

namespace tessera::grow {
namespace {

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      {.name = "seed",
       .title = "Seeds",
       .help =
           "A voxel to grow from, counted from 0, with its label (1 unless given) and a range of its own if wanted.",
       .type = seeds},
      {.name = "range",
       .title = "Range",
       .help = "The intensities to grow through, both bounds included, for seeds without a range of their own.",
       .type = intensities,
       .group = "reach"},
      {.name = "tolerance",
       .title = "Tolerance",
       .help = "Instead of a range: how far intensities may lie from the seed's own. With neither, it is a twentieth "
               "of the spread of the image's values, or as much less as keeps the region from leaking.",
       .group = "reach"},
      {.name = "erode",
       .title = "Erosion",
       .help = "Erode by this much before growing and dilate afterwards, which stops leaks through thin bridges. A "
               "seed in a thin branch brings that branch back.",
       .type = integer,
       .default_value = 0,
       .unit = "voxels",
       .maximum = max_erosion},
      {.name = "steps",
       .title = "Step limit",
       .help = "Stop this many voxels from the seeds instead of growing to completion.",
       .type = integer,
       .unit = "steps",
       .advanced = true},
  };
}

/// Lowers the tolerance in `params` until the region neither floods the image nor is about to collapse, which is the
/// sign of a leak. A large region with a clear edge is no flood. If no tolerance will do, the first stays.
Result grow_without_flooding(const Image& image, Params& params, Context& context, BackendFactory backend) {
  constexpr double step = 0.75;
  constexpr double flooded_share = 0.08;
  constexpr double small_ml = 300;
  constexpr double collapse = 0.4;
  constexpr double clear_edge = 0.97;
  const bool in_ml = image.geometry().space == Space::patient && image.size().z > 1;
  const double flood = std::max(flooded_share * static_cast<double>(image.size().count() * params.seeds.size()),
                                in_ml ? small_ml * 1000 / image.geometry().voxel_volume() : 0);
  Result first = grow(image, params, context, backend);
  Result result = first;
  Params tried = params;
  for (int attempt = 0; attempt < 8; ++attempt) {
    Params tighter = tried;
    tighter.tolerance *= step;
    Result next = grow(image, tighter, context, backend);
    const auto voxels = static_cast<double>(result.voxels);
    if (static_cast<double>(next.voxels) >= voxels * (voxels > flood ? clear_edge : collapse)) {
      params = tried;
      return result;
    }
    tried = tighter;
    result = std::move(next);
  }
  return first;
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image& image = request.inputs[0].image();
  const Arguments& arguments = request.arguments;
  Params params{.seeds = arguments.find<std::vector<Seed>>("seed").value_or(std::vector<Seed>()),
                .range = arguments.find<Interval>("range"),
                .tolerance = arguments.find<double>("tolerance").value_or(0),
                .erosion = arguments.get<int>("erode"),
                .steps = arguments.find<int>("steps")};
  TaskResult out;
  const bool automatic = !params.range && !arguments.has("tolerance") &&
                         std::ranges::count(params.seeds, std::optional<Interval>(), &Seed::range) > 0;
  if (automatic) {
    const Interval most = percentiles(image, 0.001, 0.999);
    params.tolerance = (most.high - most.low) / 20;
  }
  Result result =
      automatic ? grow_without_flooding(image, params, context, backend) : grow(image, params, context, backend);
  if (automatic) out.chosen.set("tolerance", params.tolerance);
  out.products = {{"labels", Labels{std::move(result.labels)}}};
  out.figures = {{"voxels", result.voxels}};
  out.summary = text("{} voxels from {} seed{}", count_text(result.voxels), params.seeds.size(),
                     params.seeds.size() == 1 ? "" : "s");
  return out;
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {
      .name = "grow",
      .title = "Region growing",
      .help = "Seeded region growing: labels spread from seeds through the connected voxels in a range of intensities.",
      .inputs = {{"input"}},
      .parameters = parameters(),
      .outputs = {{.name = "labels",
                   .title = "Grown regions",
                   .kind = Kind::labels,
                   .role = Role::objects,
                   .table = "statistics"}},
      .live = true,
      .made_for = [](const Data& input) { return is_pet(grid_of(input)); },
      .run = on_either_device(run, cpu_backend, gpu_backend),
      .one_thread_ms = for_each_voxel_ns(1),
      .footprint = {1, 1}};
}

}  // namespace tessera::grow
