#include "app/catalogue.hpp"
#include "core/base/text.hpp"
#include "core/methods/predict/blending.hpp"
#include "core/samples/landscape.hpp"
#include "tests/support/images.hpp"
#include "tests/support/onnx_file.hpp"
#include "tests/support/places.hpp"
#include "tests/support/pretend_gpu.hpp"

namespace tessera::test {
namespace {

/// `keys` are those of its description.
Outcome predicted(const TinyNetwork& net, const Image& image, const std::string& keys,
                  DeviceChoice device = DeviceChoice::cpu) {
  const TemporaryFolder folder;
  net.write(folder / "net.onnx");
  const Text description{
      text(R"({{"file": "{}"{}{}}})", (folder / "net.onnx").string(), keys.empty() ? "" : ",", keys)};
  return run("predict", image, {{"model", NamedData("net.onnx", description)}}, device);
}

/// The blend of all windows at a cell, straight from the definition.
double blended_at(const predict::Layout& layout, network::Cells cell,
                  const std::function<double(network::Cells, network::Cells)>& score) {
  double sum = 0;
  double total = 0;
  for (const int z : layout.starts[0]) {
    for (const int y : layout.starts[1]) {
      for (const int x : layout.starts[2]) {
        const network::Cells own{cell[0] - z, cell[1] - y, cell[2] - x};
        double weight = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
          const double place = (own.at(axis) + 0.5) / layout.window.at(axis);
          weight *= place > 0 && place < 1 ? std::exp(-32 * (place - 0.5) * (place - 0.5)) : 0;
        }
        sum += weight * score({z, y, x}, own);
        total += weight;
      }
    }
  }
  return sum / total;
}

}  // namespace

TEST_CASE("windows are blended as their definition says, in any orientation and for any part of the image") {
  Random random(GENERATE(range(1, 25)));
  const Extent size{3 + random.below(20), 3 + random.below(20), 2 + random.below(20)};
  predict::Convention convention;
  convention.orientation = std::array{"SPL", "RAS", "AIL", "IRP"}.at(random.below(4));
  convention.overlap = random.between(0, 0.7);
  const predict::InputForm form{{2 + random.below(9), 2 + random.below(9), 2 + random.below(9)}};
  const predict::Layout layout =
      predict::layout_for(Image::deferred(SampleType::uint8, size, Geometry::patient({1, 1, 1})), form, convention);
  const auto score = [](network::Cells first, network::Cells own) {
    return std::sin(first[0] + 2 * first[1] + 3 * first[2] + 0.3 * own[0] + 0.2 * own[1] - 0.1 * own[2]);
  };
  const auto score_window = [&](network::Cells first) {
    const Extent window{layout.window[2], layout.window[1], layout.window[0]};
    std::vector<float> scores;
    for (std::int64_t i = 0; i < window.count(); ++i)
      scores.push_back(static_cast<float>(score(first, {window.voxel(i).z, window.voxel(i).y, window.voxel(i).x})));
    return network::Tensor::of({1, window.count()}, scores);
  };
  const Box wanted = joined(Box{random.voxel_in(size), {1, 1, 1}}, Box{random.voxel_in(size), {1, 1, 1}});
  std::vector<float> blends(wanted.size.count(), NAN);
  Context context;
  predict::blend_windows(
      layout, wanted, score_window,
      [&](Voxel at, std::span<const float> own) { blends[wanted.size.offset(wanted.inner(at))] = own[0]; }, context);
  int wrong = 0;
  for (std::int64_t i = 0; i < wanted.size.count(); ++i) {
    network::Cells cell{};
    for (std::size_t axis = 0; axis < 3; ++axis)
      cell.at(axis) = static_cast<int>(
          layout.grid.at(axis).in_grid(wanted.outer(wanted.size.voxel(i))[layout.grid.at(axis).along] + 0.5));
    wrong += std::abs(blends[i] - blended_at(layout, cell, score)) < 1e-5 ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE("a network gives the same labels in every form that it is exported in", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  if (device == DeviceChoice::gpu) require_networks_on_gpu();
  const auto [shape, depth] = GENERATE(table<network::Shape, int>(
      {{{1, 1, 24, 20}, 1}, {{-1, 1, -1, -1}, 5}, {{1, 1, 20, 24, 18}, 31}, {{-1, 1, -1, -1, -1}, 9}}));
  const Image truth = random_patches({45, 37, depth}, 3, 4, 2);
  const Image image = image_on(truth, SampleType::int16, [&](Voxel at) { return 100 * truth.value(at) - 50; });
  for (const auto& [last, ending] : {std::pair(false, ""), {true, ""}, {false, "Softmax"}, {false, "ArgMax"}}) {
    TinyNetwork net = TinyNetwork::of_levels(shape, {0, 0.5, 1});
    net.channels_last = last;
    net.ending = ending;
    CAPTURE(shape, last, ending);
    const Outcome outcome =
        predicted(net, image, R"("range": [-50, 150], "classes": ["background", "dim", "bright"])", device);
    CHECK(largest_difference(output(outcome), truth) == 0);
    CHECK(outcome.result.get<Labels>("labels").style(2).name == "bright");
  }
}

TEST_CASE("the orientation and the spacing say which neighbour a network sees") {
  // It marks the voxel before a bright one along its last axis.
  const TinyNetwork net{{1, 1, -1, -1, -1}, network::Tensor::of({1, 1, 1, 1, 3}, {0, 0, 10}), {-4}};
  const auto is_bright = [](Voxel at) { return at.x / 2 == 3 && at.y / 2 == 3 && at.z / 2 == 3; };
  const Image scan = image_of(SampleType::uint8, {14, 14, 14}, is_bright);
  const auto [letters, step] = GENERATE(
      table<std::string, Voxel>({{"SPL", {-1, 0, 0}}, {"SPR", {1, 0, 0}}, {"RSA", {0, 1, 0}}, {"RAS", {0, 0, -1}}}));
  const Image found = output(predicted(net, scan, text(R"("mean": 0, "orientation": "{}")", letters)));
  CHECK(largest_difference(found, image_on(scan, SampleType::uint8, [&](Voxel at) {
                             return is_bright({at.x - step.x, at.y - step.y, at.z - step.z});
                           })) == 0);
  const Image slab = image_on(scan, SampleType::uint8, [](Voxel at) { return at.x >= 6 && at.x < 10; });
  const Image coarse = output(predicted(net, slab, R"("mean": 0, "orientation": "SPL", "spacing": 2)"));
  CHECK(largest_difference(coarse, image_on(scan, SampleType::uint8, [](Voxel at) { return at.x >= 4 && at.x < 8; })) ==
        0);
}

TEST_CASE("each way of scaling puts a network's threshold where it should be") {
  const Image ramp = image_of(SampleType::int16, {101, 3, 1}, [](Voxel at) { return 2 * at.x; });
  TinyNetwork net{{1, 1, -1, -1}, network::Tensor::of({1, 1, 1, 1}, {10}), {-5.01F}};
  net.ending = GENERATE("", "Sigmoid");
  const auto [keys, first] = GENERATE(table<std::string, int>({{R"("range": [0, 100])", 26},
                                                               {R"("percentiles": [0, 80])", 41},
                                                               {R"("z_score": true)", 65},
                                                               {R"("clip": [0, 150], "mean": 100, "std": 40)", 61},
                                                               {R"("range": [0, 200], "mean": 0.2, "std": 0.5)", 46},
                                                               {R"("range": [0, 200], "threshold": 0.9)", 73}}));
  CAPTURE(keys, net.ending);
  CHECK(count_of(output(predicted(net, ramp, keys)), 0) == 3 * first);
}

TEST_CASE("Deepness's metadata gives the scaling, the spacing and the classes") {
  Image scene(SampleType::uint8, {90, 60, 1}, landscape_phantom({1, 1, 1}).image.geometry(), 3);
  for (std::int64_t i = 0; std::uint8_t& sample : scene.writable<std::uint8_t>()) sample = i++ / 3 % 90 < 40 ? 51 : 204;
  TinyNetwork net = TinyNetwork::of_levels({1, 3, -1, -1}, {-1.2F, 1.2F});
  const double metres = voxel_sides(scene).lengths.x;
  net.metadata = {{"model_type", R"("Segmentor")"},
                  {"class_names", GENERATE(R"({"0": "field", "1": "road"})", "{0: 'field', 1: 'road'}")},
                  {"resolution", text("{}", 200 * metres)},
                  {"tile_size", "16"},
                  {"tiles_overlap", "0"},
                  {"standardization_mean", "[0.5, 0.5, 0.5]"},
                  {"standardization_std", "[0.25, 0.25, 0.25]"}};
  const Outcome outcome = predicted(net, scene, "");
  CHECK(outcome.result.warnings.size() == 1);
  CHECK(outcome.result.number("windows") == 3 * 2);
  // Its first class is no background, and so has a label too.
  CHECK(outcome.result.get<Labels>("labels").style(1).name == "field");
  CHECK(count_of(output(outcome), 1) == 40 * 60);
  CHECK(count_of(output(outcome), 2) == 50 * 60);
  net.metadata["model_type"] = R"("Detector")";
  CHECK_THROWS_WITH(predicted(net, scene, ""), ContainsSubstring("a Detector model"));
}

TEST_CASE("what is not described is said, and a description that does not fit is refused by its key") {
  const Image scan = tissue_blocks({12, 10, 8}, 1);
  const TinyNetwork net = TinyNetwork::of_levels({1, 1, -1, -1, -1}, {0, 1});
  CHECK_THAT(predicted(net, scan, "").result.warnings.at(0),
             ContainsSubstring("orientation SPL") && ContainsSubstring("percentiles"));
  for (const auto& [keys, cause] : {std::pair(R"("spacng": 1)", "unknown key 'spacng'"),
                                    {R"("spacing": [1, 1])", "spacing has 2 numbers"},
                                    {R"("spacing": "1 mm")", "spacing must be"},
                                    {R"("orientation": "RLS")", "orientation must be"},
                                    {R"("range": [0, 1], "z_score": true)", "only one of"},
                                    {R"("classes": ["a", "b", "c"])", "3 are named"},
                                    {R"("bands": ["nir"])", "needs the band nir"},
                                    {R"("spacing": 0.001)", "is for voxels of"}})
    CHECK_THROWS_WITH(predicted(net, scan, keys), ContainsSubstring(cause));
  CHECK_THROWS_WITH(predicted(net, tissue_blocks({12, 10, 1}, 1), ""), ContainsSubstring("takes volumes"));
}

TEST_CASE("a description in other units than the image is pointed out") {
  const Image scan = image_of(SampleType::int16, {40, 30, 1}, [](Voxel at) { return 40 * at.x; });
  const auto [keys, doubt] = GENERATE(
      table<std::string, std::string>({{R"("range": [0, 255])", "Check its units"},
                                       {R"("range": [0, 1600], "mean": 123, "std": 58)", "in the image's own units"},
                                       {R"("range": [0, 1600], "spacing": 30)", "spacing is 30 mm"},
                                       {R"("range": [0, 1600], "mean": -1)", "the whole image one class"}}));
  CHECK_THAT(joined(predicted(TinyNetwork::of_levels({1, 1, -1, -1}, {0, 1}), scan, keys).result.warnings),
             ContainsSubstring(doubt));
}

TEST_CASE("a network that leaves a rim has its windows overlap by that") {
  const Image image = image_of(SampleType::uint8, {70, 53, 1}, [](Voxel at) { return (at.x / 9 + at.y / 7) % 2; });
  TinyNetwork net = TinyNetwork::of_levels({1, 1, -1, -1}, {0, 1}, 5);
  const Image whole = output(predicted(net, image, R"("mean": 0)"));
  net.input = {1, 1, 24, 24};
  net.padded = false;
  CHECK(largest_difference(output(predicted(net, image, R"("mean": 0)")), whole) == 0);
}

TEST_CASE("without the CUDA provider a network runs on the CPU, and says so") {
  const TemporaryFolder folder;
  TinyNetwork::of_levels({1, 1, -1, -1}, {0, 1}).write(folder / "net.onnx");
  Task task = task_named("predict");
  task.networks.value().gpu_objection = [] { return "it is missing"; };
  Context context;
  context.resources.gpu = std::make_shared<PretendGpu>(GpuStatus{true, "Card", {}});
  const NamedData model("net", Text{text(R"({{"file": "{}", "mean": 0}})", (folder / "net.onnx").string())});
  const Outcome outcome =
      run_task(task, {{{"", tissue_blocks({9, 9, 1}, 1)}}, {{"model", model}}}, {DeviceChoice::gpu}, context);
  CHECK(outcome.runs.at(0).device == Device::cpu);
  CHECK(outcome.result.warnings.at(0) == "Only the CPU ran: it is missing.");
}

}  // namespace tessera::test
