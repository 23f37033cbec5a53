#include "core/grow/task.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/image/summary.hpp"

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
               "of the spread of the image's values.",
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

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image& image = request.inputs[0].image;
  const Arguments& arguments = request.arguments;
  Params params{.seeds = arguments.find<std::vector<Seed>>("seed").value_or(std::vector<Seed>()),
                .range = arguments.find<Interval>("range"),
                .tolerance = arguments.find<double>("tolerance").value_or(0),
                .erosion = arguments.get<int>("erode"),
                .steps = arguments.find<int>("steps")};
  TaskResult out;
  if (!params.range && !arguments.has("tolerance") &&
      std::ranges::count(params.seeds, std::optional<Interval>(), &Seed::range) > 0) {
    const Interval most = percentiles(image, 0.001, 0.999);
    out.chosen.set("tolerance", params.tolerance = (most.high - most.low) / 20);
  }
  Result result = grow(image, params, context, backend);
  out.layers.push_back({.name = "Grown regions",
                        .key = "labels",
                        .kind = LayerKind::labels,
                        .image = std::move(result.labels),
                        .display = {.opacity = 0.5, .surface = true}});
  out.figures = {{"voxels", result.voxels}};
  out.summary = text("{} voxels from {} seed{}", count_text(result.voxels), params.seeds.size(),
                     params.seeds.size() == 1 ? "" : "s");
  return out;
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {.name = "grow",
          .title = "Region growing",
          .help = "Grows labels from seeds through the connected voxels in a range of intensities.",
          .inputs = {"input"},
          .parameters = parameters(),
          .live = true,
          .run = [gpu_backend](const Request& request, Device device, Context& context) {
            return run(request, device == Device::gpu ? gpu_backend : cpu_backend, context);
          }};
}

}  // namespace tessera::grow
