#include "core/cpu/parallel.hpp"
#include "core/document/hand_edits.hpp"
#include "core/samples/drawing.hpp"
#include "core/view/slice_renderer.hpp"
#include "tests/bench/bench.hpp"

#include "app/catalogue.hpp"

namespace tessera::bench {
namespace {

/// A real abdomen, resampled linearly to the paper's size, with noise of 15 HU.
Image large_ct(const Image& small) {
  const Extent from = small.size(), size{512, 512, 289};
  const Vec3 step{(from.x - 1.001) / (size.x - 1), (from.y - 1.001) / (size.y - 1), (from.z - 1.001) / (size.z - 1)};
  const Vec3 spacing = small.geometry().spacing();
  Image large(SampleType::int16, size, Geometry::patient({spacing.x * step.x, spacing.y * step.y, spacing.z * step.z}));
  const auto values = large.writable<std::int16_t>();
  const SampleView view = small.view();
  parallel_for(size.count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const Voxel at = size.voxel(i);
      double value = 15 * drawing::normal(i);
      for (int corner = 0; corner < 8; ++corner) {
        Voxel near;
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
          near[axis] = static_cast<int>(at[axis] * step[axis]) + (corner >> axis & 1);
          weight *= 1 - std::abs(at[axis] * step[axis] - near[axis]);
        }
        value += weight * view.at(from.offset(near));
      }
      values[i] = static_cast<std::int16_t>(std::lround(value));
    }
  });
  return large;
}

/// Seven seeds at seeded random places in the range.
std::vector<Seed> seeds_in(const Image& image, Interval range, bool competing) {
  std::vector<Seed> seeds;
  for (std::uint64_t draw = 0; seeds.size() < 7; ++draw) {
    const Voxel at = image.size().voxel(static_cast<std::int64_t>(scramble(draw) % image.size().count()));
    const double value = image.value(at);
    if (value >= range.low && value <= range.high)
      seeds.push_back({at, competing ? static_cast<int>(seeds.size()) + 1 : 1, range});
  }
  return seeds;
}

/// Edits of the watershed of a head, each up to three redrawn slices of 700 x 500 pixels and the table's sums.
void time_edits(Bench& bench, const Image& head) {
  Document document;
  const LayerId source = document.add({.name = {}, .image = head, .display = {.window = {0, 255}}});
  Context context;
  const Request request{{{"", head}}, {{"gradient", "morphological"}, {"regions", 300}}};
  const LayerId regions = document.add_results(
      source, "", run_task(task_named("watershed"), request, {DeviceChoice::cpu}, context).result.layers);
  const auto redraw = [&] {
    layer_sums(*document.find(regions));
    for (const Orientation orientation : {Orientation::axial, Orientation::coronal, Orientation::sagittal}) {
      render_slice(document.family(source), SlicePlane(head, orientation).fit(128, 700, 500));
    }
  };
  Label next = 10;
  bench.time_work("a merge of ten regions, redrawn", [&] {
    Selection picks;
    for (int i = 0; i < 10; ++i) picks.insert({regions, 2 + (next += 37) % 298});
    HandEdits(document, source).merge(picks);
    redraw();
  });
  bench.time_work("an undo, redrawn", [&] {
    document.undo();
    redraw();
  });
  bench.time_work("a slider step, redrawn", [&] {
    const Cut cut = cut_by_count(*document.find(regions)->hierarchy, next += 100);
    document.set("", regions, &Layer::grouping, Grouping::of(std::make_shared<const Cut>(cut)));
    redraw();
  });
}

}  // namespace

void region_cases(Bench& bench) {
  std::optional<Image> made;
  const auto ct = [&] { return made ? *made : made.emplace(large_ct(bench.input("ct_abdomen_3mm"))); };
  bench.add("grow/head256", [&] {
    std::vector<Seed> seeds;
    for (const Voxel at :
         {Voxel{109, 97, 145}, {163, 113, 137}, {152, 113, 155}, {101, 97, 136}, {161, 112, 117}, {167, 94, 105}})
      seeds.push_back({at, {}, {}});
    bench.time("grow", {{{"", bench.input("head256")}}, {{"seed", seeds}, {"range", Interval{100, 125}}}}, true);
  });
  for (const auto& [tissue, range] : {std::pair("bone", Interval{200, 3000}), std::pair("soft", Interval{0, 200})}) {
    for (const bool competing : {false, true}) {
      bench.add(std::string("grow/ct-") + tissue + (competing ? "-competing" : ""),
                [&] { bench.time("grow", {{{"", ct()}}, {{"seed", seeds_in(ct(), range, competing)}}}); });
    }
  }
  bench.add("watershed/head256", [&] { bench.time("watershed", {{{"", bench.input("head256")}}, {}}, true); });
  bench.add("watershed/head256-morph",
            [&] { bench.time("watershed", {{{"", bench.input("head256")}}, {{"gradient", "morphological"}}}, true); });
  bench.add("watershed/ct", [&] { bench.time("watershed", {{{"", ct()}}, {}}); });
  bench.add("edit/head256", [&] { time_edits(bench, bench.input("head256")); });
}

}  // namespace tessera::bench
