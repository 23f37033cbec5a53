#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "core/task/cache.hpp"
#include "core/view/slice_renderer.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

/// An abdomen of 512 x 512 x 289, with six organs and their strokes.
struct Abdomen {
  Image ct, organs, strokes;

  explicit Abdomen(const Bench& bench) : ct(large_ct(bench.input("strokes_ct_image"))) {
    organs = on_large_ct(bench.input("strokes_ct_labels"), ct);
    strokes = on_large_ct(bench.input("strokes_ct_strokes"), ct);
  }

  Image every_fourth_slice() const {
    Runs runs = runs_of(organs);
    std::erase_if(runs, [&](const LabelRun& run) { return run.first / ct.size().stride(2) % 4 != 0; });
    Image labels = Image::zeros(SampleType::uint16, ct.size(), ct.geometry());
    paint_runs(labels, runs);
    return labels;
  }
};

void draw_views(const std::vector<const Layer*>& layers) {
  const Image& image = layers[0]->image;
  for (const Orientation orientation : {Orientation::axial, Orientation::coronal, Orientation::sagittal})
    render_slice(layers, SlicePlane(image, orientation).fit(200, 700, 500));
}

/// The last of six organs gets its line, and the preview follows from the one before.
void time_stroke(Bench& bench, const Abdomen& abdomen) {
  const Layer scan{.name = {}, .image = abdomen.ct, .display = {.window = {-200, 300}}};
  Image fewer = abdomen.strokes;
  Runs last = runs_by_label(fewer).at(6);
  for (LabelRun& run : last) run.label = 0;
  paint_runs(fewer, last);
  for (const auto& [place, ceilings] : bench.places()) {
    const auto preview = [&](const Image& strokes, Cache& cache) {
      return run_at(place, "strokes",
                    {{{"", abdomen.ct}}, {{"strokes", NamedData("", Labels{strokes})}}, {.preview = true}}, &cache);
    };
    Cache before;
    preview(fewer, before);
    bench.time_work("a stroke, followed and drawn", place, [&] {
      Cache cache(before);
      const Layer shown = result_layers(task_named("strokes"), preview(abdomen.strokes, cache), std::nullopt).at(0);
      draw_views({&scan, &shown});
    });
  }
}

/// As the window does it: worked out, made in the document, and drawn. The undo that resets it is counted too.
void time_clean_up(Bench& bench, const Image& ct, const Image& labels, const Arguments& arguments) {
  Document document;
  const LayerId source = document.open({.name = {}, .image = ct, .display = {.window = {-200, 300}}});
  HandEdits(document, source).take(runs_of(labels), {});
  const Place place = bench.places()[0].first;
  bench.time_work("six organs cleaned, drawn and undone", place, [&] {
    const Labels cleaned =
        run_at(place, "tidy", {{{"", labels_of(*document.assigned(source))}}, arguments}).get<Labels>("labels");
    const Runs changes = changes_between(document.assigned(source)->image, cleaned.image);
    const std::uint64_t before = document.edits();
    HandEdits(document, source).take(changes, cleaned.styles);
    draw_views(document.family(source));
    if (document.edits() != before) document.undo();
  });
}

}  // namespace

void stroke_cases(Bench& bench) {
  std::optional<Abdomen> made;
  const auto abdomen = [&]() -> const Abdomen& { return made ? *made : made.emplace(bench); };
  bench.add("strokes/ct", [&] {
    bench.time({"strokes", {{{"", abdomen().ct}}, {{"strokes", NamedData("", Labels{abdomen().strokes})}}}});
  });
  bench.add("click/stroke", [&] { time_stroke(bench, abdomen()); });
  bench.add("compare/ct", [&] {
    const Labels grown = run_at(bench.places()[0].first, "tidy", {{{"", Labels{abdomen().organs}}}, {{"margin", 3.0}}})
                             .get<Labels>("labels");
    bench.time({"compare", {{{"", grown}, {"", Labels{abdomen().organs}}}, {}}});
  });
  for (const auto& [name, arguments] : {std::pair<std::string, Arguments>("fill-holes", {{"fill-holes", true}}),
                                        {"smooth", {{"smooth", 2.0}}},
                                        {"grow", {{"margin", 5.0}}},
                                        {"shrink", {{"margin", -5.0}}},
                                        {"islands", {{"min-size", 1.0}}},
                                        {"interpolate", {{"interpolate", true}}}}) {
    const auto labels = [&] { return name == "interpolate" ? abdomen().every_fourth_slice() : abdomen().organs; };
    bench.add("tidy/" + name, [&] { bench.time({"tidy", {{{"", Labels{labels()}}}, arguments}}); });
    bench.add("click/" + name, [&] { time_clean_up(bench, abdomen().ct, labels(), arguments); });
  }
}

}  // namespace tessera::bench
