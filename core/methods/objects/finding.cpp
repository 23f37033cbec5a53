#include "core/methods/objects/finding.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/spectral.hpp"
#include "core/labels/label_sums.hpp"
#include "core/methods/composite/calendar.hpp"
#include "core/methods/multires/defaults.hpp"
#include "core/methods/objects/deep.hpp"

namespace tessera::objects {
namespace {

/// The medians of seasons are smooth and of coarse pixels, so small objects are steady and are needed.
double share_of_usual_scale(const Image& image) {
  return std::ranges::all_of(band_keys(image), composite::names_season) ? 0.2 : 0.4;
}

Regions segments_of(const Image& image, Settings& settings, multires::BackendFactory segmenter, Context& context) {
  if (image.size().z > 1) throw Error("a volume needs objects to be given, such as the regions of a watershed");
  const Image stored = multires::as_stored(image);
  if (settings.weights.empty()) settings.weights = multires::usual_weights(stored);
  if (!settings.scale) settings.scale = share_of_usual_scale(image) * multires::usual_scale(stored, settings.weights);
  const multires::Params params{.scales = {*settings.scale, 2 * *settings.scale}, .weights = settings.weights};
  multires::Result result = multires::segment(stored, params, context, segmenter);
  const std::shared_ptr<const Cut> finest = result.levels[0].cut;
  if (finest->regions == 0) throw Error("there are no pixels with data to segment");
  return {result.labels, std::make_shared<const Hierarchy>(finest->regions, Scratch<Merge>(), std::move(result.levels)),
          finest};
}

/// The rest of the task can use a GPU that has no provider for networks.
Device device_for_features(network::Runtime& networks, Device device) {
  return device == Device::gpu && networks.gpu_objection().empty() ? Device::gpu : Device::cpu;
}

void add_deep_features(Found& found, const Image& image, Engines engines, Context& context) {
  const Device device = device_for_features(*engines.networks, engines.device());
  if (device != engines.device())
    found.warnings.push_back(text("The deep features were found on the CPU: {}.", engines.networks->gpu_objection()));
  if (const VoxelSides sides = voxel_sides(image); sides.unit == "m" && sides.lengths.x > 5)
    found.warnings.push_back(
        text("Deep features help on pixels of a metre or finer. These are {:.3g} m, so the table alone may do better.",
             sides.lengths.x));
  const Image patch_grid = patch_features(image, *engines.networks, device, context);
  for (const Image& made : {found.measured.objects.image, found.measured.table().measures}) context.fetch(made);
  found.measured = with_deep_features(found.measured, image, patch_grid, context);
}

}  // namespace

std::vector<Parameter> finding_parameters() {
  return {{.name = "objects",
           .title = "Objects",
           .help = "Segments, watershed regions, labels or polygons. Without them, a scene is segmented first.",
           .type = ParameterType::data,
           .takes_regions = true},
          {.name = "scale",
           .title = "Scale",
           .help = "Of that segmentation. Unless given, it is 0.4 of what multires would choose, or 0.2 for a series.",
           .minimum = 0.1,
           .advanced = true},
          {.name = "features",
           .title = "Features",
           .help = "With deep, each object also gets 384 features from the network DINOv2, which know shapes and "
                   "surroundings. They help on pixels of a metre or finer.",
           .type = ParameterType::choice,
           .default_value = "table",
           .choices = {"table", "deep"},
           .selects = true,
           .only_2d = true,
           .advice = [](const Image& image) {
             return suits_deep_features(image) ? "On pixels as fine as these, deep features need far fewer samples."
                                               : "";
           }}};
}

NetworkUse deep_feature_use(Engines engines, const std::function<bool(const Arguments&)>& are_needed) {
  const auto weights = [are_needed](const Request& request) {
    const bool needed = request.inputs[0].image().size().z == 1 && are_needed(request.arguments);
    return std::vector<std::string>(needed ? 1 : 0, network::dino_weights.name);
  };
  const auto open = [weights, networks = engines.networks](const Request& request, Device device, Context& context) {
    if (!weights(request).empty())
      networks->open(network::dino::encoder(), device_for_features(*networks, device), context);
  };
  return {weights, open};
}

Found find_and_measure(const Image& image, const std::optional<NamedData>& given, const Settings& settings,
                       Engines engines, Context& context) {
  Settings used = settings;
  const Objects objects =
      objects_from(given ? given->data : segments_of(image, used, engines.segmenter, context), image);
  used.scale = objects.scale > 0 ? std::optional(objects.scale) : std::nullopt;
  if (!used.grey_range) used.grey_range = usual_grey_range(image);
  Found found{measure(image, objects, *used.grey_range, engines.measurer, context), used};
  if (settings.deep) add_deep_features(found, image, engines, context);
  return found;
}

}  // namespace tessera::objects
