// The networks on real images. All prompts and samples are computed from the truth.
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/overlap.hpp"
#include "core/task/cache.hpp"
#include "io/formats/open.hpp"
#include "io/jobs/load/network_inputs.hpp"
#include "tests/app/program.hpp"

namespace tessera::test {
namespace {

/// A scene with its buildings. Its runs share a cache, as those of the window do.
class Town {
 public:
  explicit Town(const std::string& name) : scene(open(real_data("geo/scenes/" + name + ".tif"))) {
    context_.resources.cache = &cache_;
    roofs = io::open_labels(real_data("geo/scenes/" + name + "_buildings.geojson"), scene, context_, {}).image();
  }

  TaskResult run(const std::string& task, const Arguments& arguments) {
    return run_task(task_named(task), {{{"scene", scene}}, arguments}, {}, context_).result;
  }

  /// The F1 of roofs in the east, after learning from these samples, in which roofs are 2.
  double east_f1(const Image& samples) {
    const Image classes =
        run("classify", {{"train", NamedData("samples", Labels{samples})}, {"features", "deep"}}).voxels("classes");
    const Box east{{scene.size().x / 2, 0, 0}, {scene.size().x - scene.size().x / 2, scene.size().y, 1}};
    return dice(cropped(classes, east), 2, cropped(cover(), east), 2);
  }

  Image cover() const {
    return image_on(scene, SampleType::uint8, [this](Voxel at) { return roofs.value(at) > 0 ? 2 : 1; });
  }
  Image west() const {
    return image_on(scene, SampleType::uint8,
                    [all = cover()](Voxel at) { return 2 * at.x < all.size().x ? all.value(at) : 0; });
  }

  Image scene, roofs;

 private:
  Cache cache_;
  Context context_ = usual_context();
};

/// The pixel of a set that is farthest from its rim.
Voxel deepest_in(const Runs& runs, Extent size) {
  const Box box = box_around(runs, size);
  const BitVolume set = bits_of(runs, box, size);
  const auto is_inside = [&](int x, int y) { return box.size.contains({x, y, 0}) && set.test(x, y); };
  std::vector<Vec3> rim;
  for (int y = -1; y <= box.size.y; ++y) {
    for (int x = -1; x <= box.size.x; ++x) {
      if (!is_inside(x, y) &&
          (is_inside(x - 1, y) || is_inside(x + 1, y) || is_inside(x, y - 1) || is_inside(x, y + 1)))
        rim.push_back(centre_of({x, y, 0}));
    }
  }
  std::pair<double, Voxel> best;
  for (std::int64_t i = 0; i < box.size.count(); ++i) {
    const Voxel at = box.size.voxel(i);
    double depth = is_inside(at.x, at.y) ? HUGE_VAL : 0;
    for (auto edge = rim.begin(); edge != rim.end() && depth > best.first; ++edge)
      depth = std::min(depth, length(*edge - centre_of(at)));
    if (depth > best.first) best = {depth, box.outer(at)};
  }
  return best.second;
}

double overlap_of(const Image& found, const Image& truth) {
  const double both = dice(found, 1, truth, 1);
  return both / (2 - both);
}

}  // namespace

TEST_CASE("Kampala's roofs are outlined from a click, three clicks and a box", "[real]") {
  Town town("kampala_rgb_15cm");
  const Extent size = town.scene.size();
  std::array<std::vector<double>, 4> overlaps;
  for (auto [label, runs] : whole_shapes(town.roofs)) {
    for (LabelRun& run : runs) run.label = 1;
    Image roof = Image::zeros(SampleType::uint8, size, town.scene.geometry());
    Image found = roof;
    paint_runs(roof, runs);
    std::vector<Prompt> points;
    for (std::size_t click = 0; click < 3; ++click) {
      const Voxel at = deepest_in(changes_between(found, roof), size);
      points.push_back({.low = centre_of(at), .label = 1, .excludes = roof.value(at) == 0});
      found = town.run("prompt", {{"point", points}}).voxels("labels");
      overlaps.at(click).push_back(overlap_of(found, roof));
    }
    overlaps[3].push_back(
        overlap_of(town.run("prompt", {{"prompts", NamedData("roof", Labels{roof})}}).voxels("labels"), roof));
  }
  CHECK(mean_of(overlaps[0]) >= 0.74);
  CHECK(mean_of(overlaps[2]) >= 0.83);
  CHECK(mean_of(overlaps[3]) >= 0.82);
}

TEST_CASE("deep features find Atlanta's buildings", "[real]") {
  Town town("atlanta_pan_50cm");
  CHECK(town.east_f1(town.west()) >= 0.45);
}

TEST_CASE("deep features find Kampala's buildings, also from five samples a class", "[real]") {
  Town town("kampala_rgb_15cm");
  const Image west = town.west();
  CHECK(town.east_f1(west) >= 0.77);
  Random random(1);
  std::vector<double> scores;
  while (scores.size() < 10) {
    Image samples = Image::zeros(SampleType::uint8, west.size(), west.geometry());
    for (int drawn = 0; drawn < 10;) {
      const Voxel at = random.voxel_in(west.size());
      if (west.value(at) != 1 + drawn % 2) continue;
      paint_runs(samples, {{west.size().offset(at), 1, static_cast<Label>(1 + drawn++ % 2)}});
    }
    scores.push_back(town.east_f1(samples));
  }
  CHECK(mean_of(scores) >= 0.70);
}

// Two cores take three minutes for all twelve organs, so the CPU does the smallest.
TEMPLATE_TEST_CASE("organs are found from one box each", "[real]", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  if (device == DeviceChoice::gpu) require_networks_on_gpu();
  for (const Json& known : read_json(real_data("patients/expected.json"))) {
    const bool is_ct = known.at("name") == "strokes_ct";
    if (!known.contains("boxes") || (device == DeviceChoice::cpu && is_ct)) continue;
    std::vector<Prompt> boxes;
    for (int label = 1; const std::vector<double> numbers : known.at("boxes")) {
      boxes.push_back(box_prompt(numbers).value());
      boxes.back().label = label++;
    }
    if (device == DeviceChoice::cpu) boxes = {boxes.at(3)};
    const auto image = [&](const char* key) { return open(real_data("patients/" + known.at(key).get<std::string>())); };
    const Image found = output(run("prompt", image("image"), {{"box", boxes}}, device));
    std::vector<double> scores;
    for (const Prompt& box : boxes) scores.push_back(dice(found, box.label, as_labels(image("labels")), box.label));
    CHECK(mean_of(scores) >= (is_ct ? 0.86 : 0.85));
  }
}

TEST_CASE("brainchop's network finds grey and white matter in a scan that is stored in another order", "[real]") {
  const Image stored = open(real_data("patients/tissue_ibsr01.nii.gz"));
  const Extent size = stored.size();
  Geometry geometry = stored.geometry();
  const Affine place = geometry.to_world;
  geometry.to_world = {{place.axes[2] * -1, place.axes[0], place.axes[1]}, place(centre_of({0, 0, size.z - 1}))};
  const Image turned = image_of(
      SampleType::float32, {size.z, size.x, size.y},
      [&](Voxel at) { return stored.value({at.y, at.z, size.z - 1 - at.x}); }, geometry);
  const NamedData model("net", io::open_network(real_data("models/niivue_meshnet.onnx")));
  const Image found = on_grid_of(stored, output(run("predict", turned, {{"model", model}}, DeviceChoice::automatic)));
  const Image truth = as_labels(open(real_data("patients/tissue_ibsr01_labels.nii.gz")));
  CHECK((dice(found, 1, truth, 3) + dice(found, 2, truth, 2)) / 2 >= 0.79);
}

}  // namespace tessera::test
