#include "core/document/new_layers.hpp"
#include "core/document/sample_edits.hpp"
#include "core/task/cache.hpp"
#include "core/view/slice_renderer.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

Image named_scene(const Bench& bench, int side) {
  Image scene = mirrored_to(bench.input("rotterdam_bgrn_1m"), {side, side, 1});
  scene.metadata().band_names = {"blue", "green", "red", "nir"};
  return scene;
}

TaskResult run_first(const Bench& bench, const std::string& task, const Request& request, Cache* cache = nullptr) {
  return run_at({.device = bench.places()[0].first.device, .threads = 0}, task, request, cache);
}

void time_table(Bench& bench, int side) {
  const Image scene = named_scene(bench, side);
  const Data segments = run_first(bench, "multires", {{{"", scene}}, {{"coarser", 2}}}).at("labels");
  bench.time({"objects", {{{"", scene}}, {{"objects", NamedData("", segments)}}}});
}

/// From a click to the new map on the screen, as the window does it. The classes go by the objects' infrared.
void time_sample(Bench& bench) {
  const Image scene = named_scene(bench, 3000);
  Document document;
  const LayerId source = document.open(intensity_layer({}, scene));
  const Measured on = measured_on(*document.find(source));
  const LayerId regions = document.add_results(
      source, "",
      result_layers(task_named("multires"), run_first(bench, "multires", {{{"", scene}}, {{"segments", 50'000}}}), on));
  for (const char* name : {"a", "b", "c", "d", "e"}) class_called(document, source, name);
  int clicks = 0;
  const auto click = [&] {
    ++clicks;
    const Voxel at{clicks * 977 % 3000, clicks * 613 % 3000, 0};
    mark_sample(document, source, at, 1 + std::min(4, static_cast<int>(scene.value(at, 3)) / 200));
  };
  while (clicks < 200) click();
  Cache cache;
  bench.time_work("a 200th sample among 50,000 objects, to the map drawn", bench.places()[0].first, [&] {
    click();
    const Arguments arguments{{"train", NamedData("", labels_of(*document.samples(source)))},
                              {"objects", NamedData("", data_of(*document.find(regions)))}};
    TaskResult result = run_first(bench, "classify", {{{"", scene}}, arguments, {.preview = true}}, &cache);
    std::erase_if(result.products,
                  [](const Product& product) { return product.output != "classes" && product.output != "doubtful"; });
    const std::vector<Layer> maps = result_layers(task_named("classify"), result, std::nullopt);
    std::vector<const Layer*> layers = document.family(source);
    for (const Layer& map : maps) layers.push_back(&map);
    render_slice(layers, SlicePlane(scene, Orientation::axial).fit(0, 1000, 1000));
  });
}

}  // namespace

void object_cases(Bench& bench) {
  bench.add("calculate/2400",
            [&] { bench.time({"calculate", {{{"", named_scene(bench, 2400)}}, {{"expression", "ndvi"}}}}); });
  bench.add("objects/2400", [&] { time_table(bench, 2400); });
  bench.add("click/sample", [&] { time_sample(bench); });
  bench.add("large/objects", [&] { time_table(bench, 10980); });
}

}  // namespace tessera::bench
