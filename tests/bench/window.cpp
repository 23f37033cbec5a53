// What the window does between a click and its next picture, short of handing the pixels to the screen.
#include "core/cpu/parallel.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/modality.hpp"
#include "core/image/no_data.hpp"
#include "core/view/slice_renderer.hpp"
#include "core/view/view_state.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

struct Desk {
  Image head;
  Document document;
  LayerId source;

  explicit Desk(const Image& image)
      : head(image), source(document.add({.name = {}, .image = head, .display = {.window = {0, 255}}})) {}

  LayerId run(const std::string& task, const Arguments& arguments, Device device) {
    const TaskResult result = run_at({.device = device, .threads = 0}, task, {{{"", head}}, arguments});
    return document.add_results(source, "", result_layers(task_named(task), result, Measured{head}));
  }

  /// Three slices of 700 x 500 pixels, and the sums for the label table.
  void redraw(LayerId labels) const {
    layer_sums(*document.find(labels));
    for (const Orientation orientation : {Orientation::axial, Orientation::coronal, Orientation::sagittal})
      render_slice(document.family(source), SlicePlane(head, orientation).fit(128, 700, 500));
  }
};

void time_edits(Bench& bench) {
  Desk desk(bench.input("head256"));
  Document& document = desk.document;
  const LayerId regions = desk.run("watershed", {{"gradient", "morphological"}, {"regions", 300}}, Device::cpu);
  const Place place{Device::cpu, hardware_threads()};
  Label next = 10;
  bench.time_work("a merge of ten regions, redrawn", place, [&] {
    Selection picks;
    for (int i = 0; i < 10; ++i) picks.insert({regions, 2 + (next += 37) % 298});
    HandEdits(document, desk.source).merge(picks);
    desk.redraw(regions);
  });
  bench.time_work("an undo, redrawn", place, [&] {
    document.undo();
    desk.redraw(regions);
  });
  bench.time_work("a slider step, redrawn", place, [&] {
    next += 100;
    const Cut cut = cut_by_count(*document.find(regions)->as<RegionTree>()->hierarchy, next);
    document.set("", regions, &RegionTree::grouping, Grouping::of(std::make_shared<const Cut>(cut)));
    desk.redraw(regions);
  });
}

/// All three views of a CT under a label at every voxel, each of 700 x 500 pixels and at a new angle every time.
void time_turning(Bench& bench) {
  Desk desk(large_ct(bench.input("ct_abdomen_3mm")));
  desk.run("watershed", {{"regions", 300}}, bench.places()[0].first.device);
  const Extent size = desk.head.size();
  const Vec3 middle = desk.head.geometry().to_world(centre_of({size.x / 2, size.y / 2, size.z / 2}));
  ObliqueAxes turn = upright_axes();
  bench.time_work("three turned planes with labels, drawn", {Device::cpu, hardware_threads()}, [&] {
    turn = turned_about(turned_about(turn, 0, 0.11), 1, 0.07);
    for (const Orientation orientation : orientations)
      render_slice(desk.document.family(desk.source),
                   SlicePlane(desk.head, orientation, turn).fit_through(middle, 700, 500));
  });
}

/// From the key to the three views of a case that has been read meanwhile, with the last one closed.
void time_next_case(Bench& bench) {
  const Image ct = large_ct(bench.input("ct_abdomen_3mm"));
  const Image organs =
      run_at({.device = Device::cpu, .threads = 0}, "watershed", {{{"", ct}}, {{"regions", 12}}}).voxels("labels");
  Context context;
  Workspace read{{opened_layer({"", ct}, context)}, {}, {}, 2};
  read.layers[0].id = 1;
  read.layers.push_back(as_hand_labels(label_layer("", {organs}, measured_on(read.layers[0]))));
  read.layers[1].id = 2;
  read.layers[1].source = 1;
  ViewState state;
  bench.time_work("a case of 512 x 512 x 289 with its labels, drawn", {Device::cpu, hardware_threads()}, [&] {
    const LayerId before = state.source_id();
    state.add(read);
    likely_modality(ct);
    layer_sums(*state.labels());
    for (const Orientation orientation : orientations)
      render_slice(state.shown(), SlicePlane(ct, orientation).fit_through(state.navigation.cursor_world(), 700, 500));
    state.close(before);
  });
}

void time_filters(Bench& bench) {
  const std::map<std::string, Arguments> steps{{"median", {{"median", 1.0}}},
                                               {"gaussian", {{"gaussian", 2.0}}},
                                               {"resample", {{"spacing", 1.5}}},
                                               {"fill", {{"fill", true}}}};
  for (const auto& [name, arguments] : steps) {
    bench.add("filter/" + name, [&] {
      Image ct = large_ct(bench.input("ct_abdomen_3mm"));
      if (name == "fill") ct = with_no_data(ct, 0);
      bench.time({"filter", {{{"", ct}}, arguments}});
    });
  }
}

}  // namespace

void window_cases(Bench& bench) {
  time_filters(bench);
  bench.add("case/ct", [&] { time_next_case(bench); });
  bench.add("turn/ct", [&] { time_turning(bench); });
  bench.add("edit/head256", [&] { time_edits(bench); });
  for (const auto& [task, arguments] : {std::pair<std::string, Arguments>("bcfcm", {}),
                                        {"grow", white_matter_seeds()},
                                        {"watershed", {{"regions", 300}}}}) {
    bench.add("click/" + task, [&] {
      Desk desk(bench.input("head256"));
      const Place place = bench.places()[0].first;
      bench.time_work("a run on head256, drawn", place, [&] {
        desk.redraw(desk.run(task, arguments, place.device));
        desk.document.undo();
      });
    });
  }
}

}  // namespace tessera::bench
