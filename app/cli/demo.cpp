#include <filesystem>

#include "app/catalogue.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/echoes.hpp"
#include "io/export/save.hpp"

namespace tessera::cli {
namespace {

/// A task on a sample, and how its results are scored against the sample's truth.
struct Demo {
  std::string task, sample;
  std::function<Arguments(const Phantom&)> arguments;
  std::function<std::string(const Phantom&, const Outcome&)> accuracy;
};

std::vector<Demo> demos() {
  return {
      {"bcfcm", "brain", [](const Phantom&) { return Arguments(); },
       [](const Phantom& brain, const Outcome& outcome) {
         const Image labels = layer_voxels(outcome.result.layers[0]);
         return text("Dice {:.3f} fluid, {:.3f} grey matter, {:.3f} white matter", dice(labels, 1, brain.truth, 1),
                     dice(labels, 2, brain.truth, 2), dice(labels, 3, brain.truth, 3));
       }},
      {"grow", "torso", [](const Phantom& torso) { return Arguments{{"seed", torso.seeds}}; },
       [](const Phantom& torso, const Outcome& outcome) {
         const Image labels = layer_voxels(outcome.result.layers[0]);
         return text("Dice {:.3f} bone, {:.3f} arteries and kidneys, {:.3f} lungs", dice(labels, 1, torso.truth, 1),
                     dice(labels, 2, torso.truth, 2), dice(labels, 3, torso.truth, 3));
       }},
      {"watershed", "torso", [](const Phantom&) { return Arguments{{"regions", 200}}; },
       [](const Phantom& torso, const Outcome& outcome) {
         const Image labels = layer_voxels(outcome.result.layers[0]);
         return text("merging whole regions gives Dice {:.3f} lungs, {:.3f} liver",
                     achievable_overlap(labels, torso.truth, 3).dice(),
                     achievable_overlap(labels, torso.truth, 4).dice());
       }},
      {"multires", "landscape",
       [](const Phantom& scene) { return Arguments{{"reference", NamedImage{"truth", scene.truth}}}; },
       [](const Phantom&, const Outcome& outcome) {
         return text("merging whole segments gives a mean IoU of {:.3f}", outcome.result.number("achievable_iou"));
       }},
      {"register", "pair",
       [](const Phantom& pair) { return Arguments{{"labels", NamedImage{"truth", pair.partner_truth}}}; },
       [](const Phantom& pair, const Outcome& outcome) {
         return text("white matter Dice {:.3f} before, {:.3f} after", dice(pair.partner_truth, 3, pair.truth, 3),
                     dice(outcome.result.layers.back().image, 3, pair.truth, 3));
       }},
      {"soundspeed", "echoes", [](const Phantom&) { return Arguments(); },
       [](const Phantom&, const Outcome& outcome) {
         return text("{:+.1f} m/s from {:.0f}", outcome.result.number("speed") - echo_phantom_speed,
                     echo_phantom_speed);
       }},
  };
}

}  // namespace

void demo(const std::string& folder, const DeviceFlags& devices, Context& context) {
  devices.prepare();
  RunOptions options = devices.options();
  if (options.device == DeviceChoice::automatic) {
    options.device = options.gpu.available ? DeviceChoice::both : DeviceChoice::threads;
    if (!options.gpu.available) print(text("No GPU ({}), so all threads race against one.\n\n", options.gpu.reason));
  }
  std::map<std::string, Phantom> phantoms;
  for (const Sample& sample : catalogue().samples) phantoms[sample.name] = sample.make();

  for (const Demo& one : demos()) {
    const Task& task = task_named(one.task);
    const Phantom& phantom = phantoms.at(one.sample);
    Request request{{{"sample:" + one.sample, phantom.image}}, one.arguments(phantom)};
    if (task.inputs.size() > 1) request.inputs.push_back({"sample:" + one.sample + ":partner", phantom.partner});
    const Outcome outcome = run_task(task, request, options, context);
    const io::Path place = std::filesystem::absolute(folder) / task.name;
    io::save_outcome(task, request, outcome, place, context.stop);
    print(text("{}, on the {} sample ({})\n  {}\n{}  against the truth: {}\n  picture: {}\n\n", task.title, one.sample,
               size_text(phantom.image.size()), outcome.result.summary, timing_text(outcome),
               one.accuracy(phantom, outcome), (place / "preview.png").string()));
  }
}

}  // namespace tessera::cli
