#include "core/methods/objects/finding.hpp"

#include "core/base/error.hpp"
#include "core/image/spectral.hpp"
#include "core/methods/composite/calendar.hpp"
#include "core/methods/multires/defaults.hpp"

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
           .advanced = true}};
}

Found find_and_measure(const Image& image, const std::optional<NamedData>& given, const Settings& settings,
                       Engines engines, Context& context) {
  Settings used = settings;
  const Objects objects =
      objects_from(given ? given->data : segments_of(image, used, engines.segmenter, context), image);
  used.scale = objects.scale > 0 ? std::optional(objects.scale) : std::nullopt;
  if (!used.grey_range) used.grey_range = usual_grey_range(image);
  return {measure(image, objects, *used.grey_range, engines.measurer, context), used};
}

}  // namespace tessera::objects
