#include "core/methods/prompt/task.hpp"

#include "core/methods/prompt/run.hpp"

namespace tessera::prompt {
namespace {

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {{.name = "point",
           .title = "Prompts",
           .help = "A pixel in an object, counted from 0; K is its plane in a volume, or its frame in a cine. The Nth "
                   "point or box is object N, unless it has a LABEL. With -LABEL it lies outside that object.",
           .type = points,
           .tool = "Prompt"},
          {.name = "box",
           .title = "Box",
           .help = "Around an object: columns X0 up to X1 and rows Y0 up to Y1 of slice or frame K. With Z0,Z1 in "
                   "place of K it is kept to those slices, and a LABEL may follow.",
           .type = boxes,
           .tool = "Prompt"},
          {.name = "prompts",
           .title = "From a layer",
           .help = "A table of points and boxes, or points, polygons or labels. Polygons and labels give their boxes.",
           .type = data,
           .takes_table = true},
          {.name = "through",
           .title = "Follow through",
           .help = "Unless told, objects are followed through the slices of a volume or the frames of a cine.",
           .type = choice,
           .default_value = "auto",
           .choices = {"auto", "slices", "frames", "none"},
           .only_stacks = true},
          {.name = "start-frame",
           .title = "Frame",
           .help = "The frame of a series that the prompts lie in.",
           .type = integer,
           .maximum = 1e6,
           .advanced = true,
           .counts_frames = true,
           .only_stacks = true},
          {.name = "across",
           .title = "Slices across",
           .help = "The stored axis that runs across the slice of an object that has only points.",
           .type = choice,
           .default_value = "k",
           .choices = {"i", "j", "k"},
           .advanced = true,
           .only_stacks = true},
          {.name = "range",
           .title = "Contrast",
           .help = "The values that the network sees as black and white. Unless given, they are chosen to suit the "
                   "kind of image.",
           .type = intensities,
           .advanced = true,
           .group = "range"}};
}

std::vector<network::Design> designs_for(const Request& request) {
  const int side = tile_side(request.inputs[0].image());
  std::vector designs{network::sam::encoder(side), network::sam::decoder(side)};
  if (through_of(request) != Through::none)
    designs.insert(designs.end(), {network::sam::memory_encoder(side), network::sam::memory_attention(side)});
  return designs;
}

/// A file of prompts counts as many, and an object as reaching through a third of the slices.
double prompting_ms(const Request& request) {
  const Image& image = request.inputs[0].image();
  double objects = request.arguments.has("prompts") ? 50 : 0;
  for (const char* flag : {"point", "box"})
    objects +=
        static_cast<double>(request.arguments.find<std::vector<Prompt>>(flag).value_or(std::vector<Prompt>()).size());
  const double steps =
      request.arguments.get<std::string>("through") == "none" ? 0 : std::max(image.size().z / 3, image.frames() - 1);
  const double tiles = std::clamp(static_cast<double>(image.size().count()) / 500'000, 1.0, std::max(objects, 1.0));
  return tile_side(image) == 512 ? 1200 + steps * (1200 + 650 * objects) : 5800 * tiles + 120 * objects;
}

}  // namespace

Task task(network::Runtime& networks, strokes::Segmenter gpu_walker) {
  const auto open = [&networks](const Request& request, Device device, Context& context) {
    // Wrong prompts are named before any weights are fetched.
    marks_on(request.inputs[0].image(), request.arguments);
    for (const network::Design& design : designs_for(request)) networks.open(design, device, context);
  };
  const auto follows_slices = [](const Request& request) {
    const std::string& through = request.arguments.get<std::string>("through");
    return request.inputs[0].image().size().z > 1 && (through == "auto" || through == "slices") ? 1 : 0;
  };
  return {.name = "prompt",
          .title = "Objects from clicks",
          .help =
              "Segment Anything (SAM 2.1): outlines an object from a click or a box, and follows it through "
              "a volume or a cine.",
          .inputs = {{.name = "input", .all_frames = true}},
          .parameters = parameters(),
          .outputs = {{.name = "labels",
                       .title = "From clicks",
                       .kind = Kind::labels,
                       .role = Role::objects,
                       .table = "statistics",
                       .noun = "Object"},
                      {.name = "strokes",
                       .title = "Their strokes",
                       .kind = Kind::labels,
                       .role = Role::detail,
                       .count = Output::Count::optional,
                       .expected = follows_slices}},
          .run =
              [&networks, gpu_walker](const Request& request, Device device, Context& context) {
                return run(request, {networks, device, device == Device::gpu ? gpu_walker : strokes::segment_on_cpu},
                           context);
              },
          .one_thread_ms = prompting_ms,
          .footprint = {1, 1},
          .networks = NetworkUse{[](const Request&) { return std::vector<std::string>{network::sam_weights.name}; },
                                 open, [&networks] { return networks.gpu_objection(); }}};
}

}  // namespace tessera::prompt
