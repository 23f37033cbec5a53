#include "core/methods/calculate/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/calculate/names.hpp"

namespace tessera::calculate {
namespace {

TaskResult run(const Request& request, Engines (*engines)(), Context& context) {
  const auto words = request.arguments.find<std::string>("expression");
  if (!words) throw UsageError("give an expression, such as ndvi or (nir - red) / (nir + red)");
  std::vector<NamedData> inputs = request.inputs;
  std::ranges::copy(data_in(request.arguments.values().at("with")), std::back_inserter(inputs));
  TaskResult out;
  const Image& grid = inputs[0].image();
  auto [result, figures] = calculated(*words, inputs, engines(), out.warnings, context);
  if (figures.count == 0)
    throw Error(inputs.size() > 1 ? "the expression has no value anywhere; the inputs may not overlap"
                                  : "the expression has no value anywhere");
  result.metadata().raster = grid.metadata().raster;
  result.metadata().band_names = {*words};
  out.products = {{.output = "result", .data = result, .title = *words}};
  const double least = figures.min;
  const double most = figures.max;
  const double mean = figures.sum / static_cast<double>(figures.count);
  out.figures = {{"min", least}, {"max", most}, {"mean", mean}, {"valid_voxels", figures.count}};
  out.summary = text("{}: from {:.4g} to {:.4g}, with a mean of {:.4g}", *words, least, most, mean);
  return out;
}

std::vector<std::string> examples_for(const Image& image) {
  std::vector<std::string> examples = image.channels() > 2 ? preset_names() : std::vector<std::string>();
  if (image.channels() == 1)
    examples = {"b - a", "abs(b - a)", "b / median(b) - a / median(a)", "a - mean(a)", "a > percentile(a, 95)"};
  if (image.frames() > 1 && image.channels() == 1)
    examples = {"a - a[0]", "tmean(a)", "tmax(a)", "tmean(a) / tstd(a)",
                image.metadata().gradients.empty() ? "ttp" : "adc"};
  return examples;
}

/// The devices' logarithms and powers differ in their last bits.
Agreement compare(const TaskResult& first, const TaskResult& second) {
  const auto a = first.get<Image>("result").samples<float>();
  const auto b = second.get<Image>("result").samples<float>();
  std::int64_t alike = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const bool both_missing = !has_value(a[i]) && !has_value(b[i]);
    if (both_missing || std::abs(a[i] - b[i]) <= 1e-5F * std::max(1.0F, std::abs(a[i]))) ++alike;
  }
  const double share = static_cast<double>(alike) / static_cast<double>(a.size());
  return {share, share == 1 ? "values agree" : text("{} values differ", count_text(std::ssize(a) - alike))};
}

}  // namespace

Task task(Engines (*gpu_engines)()) {
  return {
      .name = "calculate",
      .title = "Calculate",
      .help =
          "Image arithmetic and band math, as in a raster calculator: subtract images, or work out an index or any "
          "expression.",
      .inputs = {{.name = "input", .all_frames = true}},
      .parameters =
          {{.name = "expression",
            .title = "Expression",
            .help = "An index (" + listed(preset_names()) +
                    ") or arithmetic such as (nir - red) / (nir + red). Bands go by name or as b1, b2. "
                    "The inputs are a, b, c, and b.red is a band of the second. mean(a), median(a) and "
                    "percentile(a, 95) are of the whole image. In a series a[0] is the first frame; tmean, tmax and "
                    "tstd go over the frames; ttp is the time to peak, and adc the diffusion coefficient.",
            .type = ParameterType::string,
            .choices = preset_names(),
            .selects = true,
            .examples = examples_for},
           {.name = "with",
            .title = "b, c, ...",
            .help = "The further inputs b, c and so on, which are placed by their coordinates.",
            .type = ParameterType::several,
            .kind = Kind::image,
            .all_frames = true}},
      .outputs = {{.name = "result", .title = "Calculated", .role = Role::computed}},
      .run = on_either_device(run, cpu_engines, gpu_engines),
      .compare = compare,
      .one_thread_ms =
          [](const Request& request) { return for_each_voxel_ns(5.0 * request.inputs[0].image().frames())(request); },
      .further_inputs = "with",
      .topic = Topic::prepare,
      .footprint = {4, 1}};
}

}  // namespace tessera::calculate
