#include <filesystem>

#include "app/catalogue.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/image/mask.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/overlap.hpp"
#include "core/labels/runs.hpp"
#include "core/samples/echoes.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/lesions.hpp"
#include "core/samples/seasons.hpp"
#include "core/samples/series.hpp"
#include "core/samples/strokes.hpp"
#include "io/jobs/runner.hpp"

namespace tessera::cli {
namespace {

/// A task on a sample, and how its results are scored against the sample's truth.
struct Demo {
  std::string task, sample;
  std::function<Arguments(const Phantom&)> arguments;
  std::function<std::string(const Phantom&, const Outcome&)> accuracy;
  std::function<std::vector<Data>(const Phantom&)> inputs = [](const Phantom& phantom) {
    return std::vector{phantom.input()};
  };
  std::string folder = task;
};

constexpr Label liver = 4;

/// The liver as somebody would draw it, on every fourth slice.
std::vector<Data> sparse_liver(const Phantom& torso) {
  const Extent size = torso.truth.size();
  Runs drawn = runs_by_label(torso.truth).at(liver);
  std::erase_if(drawn, [&](const LabelRun& run) { return size.voxel(run.first).z % 4 != 0; });
  Image labels = Image::zeros(SampleType::uint8, size, torso.truth.geometry());
  paint_runs(labels, drawn);
  return {Labels{labels}};
}

std::string liver_dice(const Phantom& torso, const Outcome& outcome) {
  return text("Dice {:.3f} liver", dice(outcome.result.voxels("labels"), liver, torso.truth, liver));
}

std::string tissue_dice(const Phantom& head, const Outcome& outcome) {
  const Image labels = outcome.result.voxels("labels");
  return text("Dice {:.3f} fluid, {:.3f} grey matter, {:.3f} white matter", dice(labels, 1, head.truth, 1),
              dice(labels, 2, head.truth, 2), dice(labels, 3, head.truth, 3));
}

/// The true cover of the left two thirds is trained on, and that of the rest is the reference.
Arguments cover_samples(const Phantom& scene) {
  const Extent size = scene.image.size();
  const Labels cover = landscape_cover(size);
  const Labels left{cropped(cover.image, {{}, {size.x * 2 / 3, size.y, 1}}), cover.styles};
  const Labels right{cropped(cover.image, {{size.x * 2 / 3, 0, 0}, {size.x / 3, size.y, 1}}), cover.styles};
  return {{"train", NamedData("left", left)}, {"reference", NamedData("right", right)}};
}

std::vector<Demo> map_demos() {
  const auto no_arguments = [](const Phantom&) { return Arguments(); };
  return {
      {"calculate", "landscape", [](const Phantom&) { return Arguments{{"expression", "ndwi > 0"}}; },
       [](const Phantom& scene, const Outcome& outcome) {
         return text("Dice {:.3f} water",
                     dice(as_labels(outcome.result.voxels("result")), 1, landscape_cover(scene.image.size()).image, 3));
       }},
      {"objects", "landscape", no_arguments,
       [](const Phantom& scene, const Outcome& outcome) {
         return text(
             "merging whole objects gives Dice {:.3f} roofs",
             achievable_overlap(outcome.result.voxels("objects"), landscape_cover(scene.image.size()).image, 5).dice());
       }},
      {"classify", "landscape", cover_samples,
       [](const Phantom&, const Outcome& outcome) {
         return text("macro F1 {:.3f} where it had no samples", outcome.result.number("macro_f1"));
       }},
      {"change", "landscape", no_arguments,
       [](const Phantom& scene, const Outcome& outcome) {
         return text("Dice {:.3f} of what changed",
                     dice(outcome.result.voxels("change"), 2, later_landscape(scene.image.size()).truth, 2));
       },
       [](const Phantom& scene) { return std::vector<Data>{scene.image, later_landscape(scene.image.size()).image}; }}};
}

/// The landscape's cover, out of place by three pixels.
Labels shifted_cover(const Phantom& scene) {
  const Extent size = scene.image.size();
  Labels map = landscape_cover({size.x + 3, size.y, 1});
  map.image = cropped(map.image, {{3, 0, 0}, size});
  map.image.set_geometry(scene.image.geometry());
  map.image.metadata().raster = true;
  return map;
}

std::vector<Demo> survey_demos() {
  const auto no_arguments = [](const Phantom&) { return Arguments(); };
  const auto the_map = [](const Phantom& scene) { return std::vector<Data>{shifted_cover(scene)}; };
  return {{"composite", "cloudy landscape", no_arguments,
           [](const Phantom& series, const Outcome& outcome) {
             const Interval clear = percentiles(landscape_phantom(series.image.size()).image, 0, 1, 0);
             return text("the brightest red is {:.0f}, for {:.0f} without clouds and 9000 in them",
                         percentiles(outcome.result.voxels("result"), 0, 1, 0).high, clear.high);
           }},
          {"instances", "canopy", no_arguments,
           [](const Phantom& canopy, const Outcome&) { return text("{} trees were planted", canopy.seeds.size()); }},
          {"sample", "landscape", no_arguments, [](const Phantom&, const Outcome&) { return "the map has 5 classes"; },
           the_map},
          {"accuracy", "landscape",
           [](const Phantom& scene) {
             return Arguments{
                 {"reference",
                  NamedData("points", checked_sample(shifted_cover(scene), landscape_cover(scene.image.size()), 50))}};
           },
           [](const Phantom& scene, const Outcome&) {
             return text("{:.1f}% of all its pixels are right",
                         100 * label_agreement(shifted_cover(scene).image, landscape_cover(scene.image.size()).image));
           },
           the_map}};
}

std::vector<Demo> series_demos() {
  return {{"track", "heart",
           [](const Phantom& heart) {
             return Arguments{{"labels", NamedData("truth", heart.truth.frame(0))}, {"start-frame", 0}};
           },
           [](const Phantom& heart, const Outcome& outcome) {
             const int systole = heart.truth.frames() / 2;
             return text("Dice {:.3f} of the cavity at end-systole",
                         dice(outcome.result.voxels("labels").frame(systole), 1, heart.truth.frame(systole), 1));
           }},
          {"motion", "moving head", [](const Phantom&) { return Arguments(); },
           [](const Phantom&, const Outcome& outcome) {
             const std::vector<Affine> poses = moving_head().poses;
             const Affine to_rest = poses.at(static_cast<int>(outcome.result.number("reference_frame"))).inverse();
             const std::vector<Affine>& found = outcome.result.get<Transform>("transforms").linear_by_frame;
             constexpr Vec3 forehead{0, -70, 30};
             double worst = 0;
             for (std::size_t i = 0; i < poses.size(); ++i)
               worst = std::max(worst, length(found[i](forehead) - poses[i](to_rest(forehead))));
             return text("the forehead is at most {:.2f} mm off", worst);
           }}};
}

std::vector<Demo> lesion_demos() {
  const auto both_visits = [](const Phantom& visits) { return std::vector<Data>{visits.image, visits.partner}; };
  return {{"change", "visits", [](const Phantom&) { return Arguments(); },
           [](const Phantom&, const Outcome& outcome) {
             return text("Dice {:.3f} of what changed",
                         dice(binarised(outcome.result.voxels("lesions")), 1, lesion_phantom().change, 1));
           },
           both_visits, "change-visits"},
          {"recist", "visits",
           [](const Phantom& visits) {
             return Arguments{{"labels", NamedData("truth", visits.truth)},
                              {"second-labels", NamedData("later truth", visits.partner_truth)}};
           },
           [](const Phantom&, const Outcome&) { return "the balls sum to 29 and then 28 mm, with 1 gone and 1 new"; },
           both_visits}};
}

std::vector<Demo> demos() {
  return {
      {"brain", "brain", [](const Phantom&) { return Arguments(); }, tissue_dice},
      {"bcfcm", "brain", [](const Phantom& head) { return Arguments{{"mask", NamedData("truth", head.truth)}}; },
       tissue_dice},
      {"grow", "torso", [](const Phantom& torso) { return Arguments{{"seed", torso.seeds}}; },
       [](const Phantom& torso, const Outcome& outcome) {
         const Image labels = outcome.result.voxels("labels");
         return text("Dice {:.3f} bone, {:.3f} arteries and kidneys, {:.3f} lungs", dice(labels, 1, torso.truth, 1),
                     dice(labels, 2, torso.truth, 2), dice(labels, 3, torso.truth, 3));
       }},
      {"watershed", "torso", [](const Phantom&) { return Arguments{{"regions", 200}}; },
       [](const Phantom& torso, const Outcome& outcome) {
         const Image labels = outcome.result.voxels("labels");
         return text("merging whole regions gives Dice {:.3f} lungs, {:.3f} liver",
                     achievable_overlap(labels, torso.truth, 3).dice(),
                     achievable_overlap(labels, torso.truth, 4).dice());
       }},
      {"strokes", "torso",
       [](const Phantom& torso) {
         return Arguments{{"strokes", NamedData("strokes", strokes_for(torso.truth, {liver}))}};
       },
       liver_dice},
      {"filter", "torso", [](const Phantom&) { return Arguments{{"median", 2.0}}; },
       [](const Phantom& torso, const Outcome& outcome) {
         const auto noise = [&](const Image& image) { return sum_labels(torso.truth, image).of(liver).deviation(); };
         return text("deviation in the liver {:.1f} before, {:.1f} after", noise(torso.image),
                     noise(outcome.result.voxels("result")));
       }},
      {"tidy", "torso", [](const Phantom&) { return Arguments{{"interpolate", true}}; }, liver_dice, sparse_liver},
      {"compare", "pair", [](const Phantom&) { return Arguments(); },
       [](const Phantom& pair, const Outcome&) {
         return text("counting voxels gives a mean Dice of {:.3f}", mean_dice(pair.partner_truth, pair.truth, 3));
       },
       [](const Phantom& pair) { return std::vector<Data>{Labels{pair.partner_truth}, Labels{pair.truth}}; }},
      {"multires", "landscape",
       [](const Phantom& scene) { return Arguments{{"reference", NamedData("truth", scene.truth)}}; },
       [](const Phantom&, const Outcome& outcome) {
         return text("merging whole segments gives a mean IoU of {:.3f}", outcome.result.number("achievable_iou"));
       }},
      {"register", "pair",
       [](const Phantom& pair) { return Arguments{{"labels", NamedData("truth", pair.partner_truth)}}; },
       [](const Phantom& pair, const Outcome& outcome) {
         return text("white matter Dice {:.3f} before, {:.3f} after", dice(pair.partner_truth, 3, pair.truth, 3),
                     dice(outcome.result.voxels("warped_labels"), 3, pair.truth, 3));
       },
       [](const Phantom& pair) { return std::vector<Data>{pair.image, pair.partner}; }},
      {"soundspeed", "echoes", [](const Phantom&) { return Arguments(); },
       [](const Phantom&, const Outcome& outcome) {
         return text("{:+.1f} m/s from {:.0f}", outcome.result.number("speed") - echo_phantom_speed,
                     echo_phantom_speed);
       }},
      {"beamform", "echoes", [](const Phantom&) { return Arguments{{"target", std::vector{6.0, 34.0}}}; },
       [](const Phantom&, const Outcome& outcome) {
         const auto& found = outcome.result.get<Table>("targets").columns;
         return text("the wire at 6, 34 mm shows at {:.2f}, {:.2f}", found[1].values[0], found[2].values[0]);
       }},
  };
}

}  // namespace

void demo(const std::string& folder, const DeviceFlags& devices, Context& context) {
  // The demo compares the devices unless one is named.
  DeviceFlags compared = devices;
  if (devices.device == "auto") compared.device = "both";
  context.resources.gpu = compared.open_gpus()[0];
  RunOptions options = devices.options();
  if (options.device == DeviceChoice::automatic) {
    const GpuStatus gpu = context.resources.gpu_status();
    options.device = gpu.available ? DeviceChoice::both : DeviceChoice::threads;
    if (!gpu.available) print(text("No GPU ({}), so all threads race against one.\n\n", gpu.reason));
  }
  std::map<std::string, Phantom> phantoms;
  for (const Sample& sample : catalogue().samples) phantoms[sample.name] = sample.make();
  phantoms["visits"] = lesion_phantom().visits;
  phantoms["cloudy landscape"] = cloudy_landscape({480, 360, 1});
  phantoms["canopy"] = canopy_phantom({240, 200, 1});
  phantoms["heart"] = heart_phantom();
  phantoms["moving head"] = {moving_head().series, {}};

  std::vector<Demo> all = demos();
  std::ranges::move(map_demos(), std::back_inserter(all));
  std::ranges::move(survey_demos(), std::back_inserter(all));
  std::ranges::move(lesion_demos(), std::back_inserter(all));
  std::ranges::move(series_demos(), std::back_inserter(all));
  for (const Demo& one : all) {
    const Task& task = task_named(one.task);
    const Phantom& phantom = phantoms.at(one.sample);
    Request request{{}, one.arguments(phantom)};
    for (const Data& input : one.inputs(phantom))
      request.inputs.emplace_back("sample:" + one.sample + (request.inputs.empty() ? "" : ":partner"), input);
    const io::Path place = std::filesystem::absolute(folder) / one.folder;
    io::ResultsFolder results(place);
    const Outcome outcome =
        io::Runner(catalogue().tasks).run_into(job_for(task, request, options), results, context).outcome;
    print(text("{}, on the {} sample ({})\n  {}\n{}  against the truth: {}\n  picture: {}\n\n", task.title, one.sample,
               size_text(request.inputs[0].image().size()), outcome.result.summary, timing_text(outcome),
               one.accuracy(phantom, outcome), (place / "preview.png").string()));
  }
  // Nothing is fetched for a demonstration.
  for (const Task& task : catalogue().tasks) {
    if (std::ranges::count(all, task.name, &Demo::task) == 0)
      print(text("{} needs a network, and is left out; see tessera-cli {} --help\n", task.title, task.name));
  }
}

}  // namespace tessera::cli
