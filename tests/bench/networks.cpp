// The built-in networks, whose weights are fetched if need be, and a user's own.
#include "core/base/text.hpp"
#include "core/labels/overlap.hpp"
#include "core/labels/runs.hpp"
#include "core/task/cache.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

Request click_on(const Image& image, Voxel at) {
  return {{{"", image}}, {{"point", std::vector{Prompt{centre_of(at)}}}, {"through", "none"}}, {.preview = true}};
}

/// The pointer is somewhere else each time, on a tile whose embedding is there.
void time_pointing(Bench& bench, const Image& image, Voxel start) {
  for (const auto& [place, ceilings] : bench.places()) {
    Cache cache;
    Voxel at = start;
    bench.time_work("from the pointer to its outline", place, [&] {
      ++at.x;
      run_at(place, "prompt", click_on(image, at), &cache);
    });
  }
}

/// A box around the liver in a CT of 512 x 512, followed through 100 slices.
Case organ_case(const Bench& bench) {
  constexpr int first = 175;
  constexpr int count = 100;
  const Image whole = large_ct(bench.input("strokes_ct_image"));
  const Box slab{{0, 0, first}, {whole.size().x, whole.size().y, count}};
  const Image truth = cropped(on_large_ct(bench.input("strokes_ct_labels"), whole), slab);
  const Box middle{{0, 0, count / 2}, {slab.size.x, slab.size.y, 1}};
  const Box box = box_around(clipped(runs_by_label(truth).at(1), middle, slab.size), slab.size);
  const Prompt prompt{centre_of(box.corner), centre_of(box.outer({box.size.x, box.size.y, 1}))};
  const auto quality = [truth](const TaskResult& result) {
    const Image found = result.voxels("labels");
    return text("{} slices, Dice {:.3f}", box_around(runs_of(found), found.size()).size.z, dice(found, 1, truth, 1));
  };
  return {"prompt", {{{"", cropped(whole, slab)}}, {{"box", std::vector{prompt}}}}, quality};
}

}  // namespace

void network_cases(Bench& bench) {
  const auto roofs = [&] { return bench.input("kampala_rgb_15cm"); };
  bench.add("prompt/view", [&] { bench.time({"prompt", click_on(roofs(), {300, 300, 0})}); });
  bench.add("prompt/pointer", [&] { time_pointing(bench, roofs(), {300, 300, 0}); });
  bench.add("prompt/pointer-ct",
            [&] { time_pointing(bench, large_ct(bench.input("strokes_ct_image")), {350, 250, 225}); });
  bench.add("large/prompt-organ", [&] { bench.time(organ_case(bench)); });
  bench.add("deep/kampala", [&] { bench.time({"objects", {{{"", roofs()}}, {{"features", "deep"}}}}); });
  bench.add("predict/meshnet", [&] {
    const Text description{text(R"({{"file": "{}"}})", bench.file("niivue_meshnet.onnx").string())};
    bench.time({"predict", {{{"", bench.input("tissue_ibsr01")}}, {{"model", NamedData("", description)}}}});
  });
}

}  // namespace tessera::bench
