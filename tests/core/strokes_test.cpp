#include "core/samples/strokes.hpp"
#include "app/catalogue.hpp"
#include "core/base/text.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/stroke_edits.hpp"
#include "core/labels/branch.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "core/task/cache.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Arguments drawn(const Labels& strokes) { return {{"strokes", NamedData("strokes", strokes)}}; }

/// A ball of 60 on 20, under noise of about 9.
Phantom lesion(Extent size, double radius, std::uint64_t seed) {
  Random random(seed);
  const Geometry geometry = Geometry::patient({0.7, 0.7, 1});
  const Vec3 middle = geometry.to_world(centre_of({size.x / 2, size.y / 2, size.z / 2}));
  const auto inside = [&](Voxel at) { return length(geometry.to_world(centre_of(at)) - middle) < radius; };
  const auto value = [&](Voxel at) { return (inside(at) ? 60 : 20) + random.between(-15, 15); };
  return {image_of(SampleType::float32, size, value, geometry), image_of(SampleType::uint8, size, inside, geometry)};
}

/// A ball with a radius of 10 that is two deviations of the noise bright, a line of 7 and loops with a radius of 16.
struct Faint {
  Image truth, image;
  Labels strokes;

  Faint(int slices, int seed) {
    const Voxel middle{24, 24, slices / 2};
    const auto radius = [&](Voxel at) { return length(centre_of(at) - centre_of(middle)); };
    Random random(seed);
    truth = image_of(SampleType::uint8, {49, 49, slices}, [&](Voxel at) { return radius(at) < 10; });
    image = image_on(truth, SampleType::float32, [&](Voxel at) {
      return 2 * truth.value(at) + random.between(-1, 1) + random.between(-1, 1) + random.between(-1, 1);
    });
    strokes.image = image_on(truth, SampleType::uint8, [&](Voxel at) {
      const bool in_view = at.z == middle.z || (slices > 1 && at.y == middle.y);
      if (in_view && std::abs(radius(at) - 16) < 0.6) return 2;
      return at.z == middle.z && at.y == middle.y && radius(at) < 4 ? 1 : 0;
    });
    strokes.styles[2] = {"Background"};
  }
};

}  // namespace

TEMPLATE_TEST_CASE("strokes find a small lesion, and a large one from a coarser grid", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  for (const double radius : {4.0, 42.0}) {
    const Phantom scan = lesion({150, 150, 110}, radius, 1);
    const Image labels = output(run("strokes", scan.image, drawn(strokes_for(scan.truth, {1})), device));
    CAPTURE(radius);
    CHECK(dice(labels, 1, scan.truth, 1) > (radius < 10 ? 0.9 : 0.975));
    CHECK(count_of(labels, 2) == 0);
  }
}

TEMPLATE_TEST_CASE("a faint lesion is found from a short line and a loose loop, in 2D too", "", OnCpu, OnGpu) {
  const Faint faint(GENERATE(1, 49), GENERATE(1, 2, 3));
  const Outcome outcome = run("strokes", faint.image, drawn(faint.strokes), TestType::device());
  CHECK(dice(output(outcome), 1, faint.truth, 1) > 0.82);
  CHECK_THAT(joined(outcome.result.warnings), !ContainsSubstring("collapsed"));
  if (TestType::device() == DeviceChoice::gpu)
    CHECK(label_agreement(output(outcome), output(run("strokes", faint.image, drawn(faint.strokes)))) == 1);
}

TEMPLATE_TEST_CASE("each step of tightness takes voxels away and adds none", "", OnCpu, OnGpu) {
  const Faint faint(49, 4);
  Image before;
  for (const double steps : {-6, -2, 0, 2, 6}) {
    Arguments arguments = drawn(faint.strokes);
    arguments.set("tightness", std::vector{steps});
    const Image labels = output(run("strokes", faint.image, arguments, TestType::device()));
    const Runs changes = changes_between(before.empty() ? labels : before, labels);
    CHECK(changes.empty() == before.empty());
    CHECK(std::ranges::count(changes, 1U, &LabelRun::label) == 0);
    before = labels;
  }
}

TEMPLATE_TEST_CASE("a loop that runs off the image still holds its object", "", OnCpu, OnGpu) {
  const Faint faint(1, 6);
  const Box band{{GENERATE(0, 11), 11, 0}, {38, 27, 1}};
  const Labels strokes{cropped(faint.strokes.image, band), faint.strokes.styles};
  const Outcome outcome = run("strokes", cropped(faint.image, band), drawn(strokes), TestType::device());
  CHECK(dice(output(outcome), 1, cropped(faint.truth, band), 1) > 0.8);
  CHECK(connected_parts(output(outcome)) == 1);
}

TEMPLATE_TEST_CASE("a sharp object that is longer than its loop is wide comes out whole", "", OnCpu, OnGpu) {
  Random random(1);
  const Image rod = image_of(SampleType::uint8, {40, 40, 60},
                             [](Voxel at) { return std::hypot(at.x - 20, at.y - 20) < 8 && std::abs(at.z - 30) < 22; });
  const Image scan = image_on(rod, SampleType::int16, [&](Voxel at) { return 100 * rod.value(at) + random.below(10); });
  const Image strokes = image_on(rod, SampleType::uint8, [](Voxel at) {
    const double radius = at.z == 30 ? std::hypot(at.x - 20, at.y - 20) : 99;
    return radius < 3 ? 1 : std::abs(radius - 11) < 0.6 ? 2 : 0;
  });
  const Image labels = output(run("strokes", scan, drawn({strokes}), TestType::device()));
  CHECK(dice(labels, 1, rod, 1) > 0.97);
}

TEST_CASE("a result that has collapsed onto its line says what to draw, and one that only fills its loop says so") {
  const Faint faint(49, 5);
  Labels open = faint.strokes;
  open.image = image_on(open.image, SampleType::uint8,
                        [&](Voxel at) { return open.image.value(at) == 2 && at.x > 16 ? 0 : open.image.value(at); });
  CHECK_THAT(joined(run("strokes", faint.image, drawn(open)).result.warnings),
             ContainsSubstring("collapsed onto its strokes. Draw"));
  Random random(1);
  const Image noise = image_on(faint.image, SampleType::float32, [&](Voxel) { return random.between(0, 1); });
  CHECK_THAT(joined(run("strokes", noise, drawn(faint.strokes)).result.warnings),
             ContainsSubstring("follows the loop"));
}

TEMPLATE_TEST_CASE("a small lesion comes out the same with another drawn far away", "", OnCpu, OnGpu) {
  Random random(2);
  const Image truth = image_of(SampleType::uint8, {130, 130, 100}, [](Voxel at) {
    return length(centre_of(at) - Vec3{15, 15, 15}) < 4 ? 1 : length(centre_of(at) - Vec3{110, 110, 80}) < 6 ? 2 : 0;
  });
  const Image scan =
      image_on(truth, SampleType::int16, [&](Voxel at) { return 40 * truth.value(at) + random.below(30); });
  Arguments both = drawn(strokes_for(truth, {1, 2}));
  both.set("tightness", std::vector{0.0, 8.0});
  const Image together = output(run("strokes", scan, both, TestType::device()));
  CHECK(dice(together, 1, output(run("strokes", scan, drawn(strokes_for(truth, {1})), TestType::device())), 1) == 1);
  CHECK((count_of(together, 2) > 0 && count_of(together, 2) < count_of(truth, 2)));
}

TEMPLATE_TEST_CASE("a rough object does not soften the edge of an even one", "", OnCpu, OnGpu) {
  Random random(3);
  const Image truth = image_of(SampleType::uint8, {150, 70, 1}, [](Voxel at) {
    return std::abs(at.y - 35) > 14 ? 0 : std::abs(at.x - 30) < 17 ? 1 : std::abs(at.x - 95) < 42 ? 2 : 0;
  });
  const Image scene = image_on(truth, SampleType::float32, [&](Voxel at) {
    return truth.value(at) == 2 ? random.between(200, 400) : 8 * truth.value(at) + random.between(0, 2);
  });
  const Image strokes = image_on(truth, SampleType::uint8, [&](Voxel at) {
    if (std::max(std::abs(at.x - 75) - 39, std::abs(at.y - 35)) == 33) return 3;
    return at.y != 35 ? 0 : std::abs(at.x - 30) < 5 ? 1 : std::abs(at.x - 95) < 35 ? 2 : 0;
  });
  const Image labels = output(run("strokes", scene, drawn({strokes}), TestType::device()));
  CHECK(dice(labels, 1, truth, 1) > 0.97);
  CHECK(dice(labels, 2, truth, 2) > 0.93);
}

TEST_CASE("strokes give the same labels on every device and for any number of threads") {
  const Phantom scan = lesion({130, 130, 90}, 36, 2);
  const Arguments arguments = drawn(strokes_for(scan.truth, {1}));
  const Image labels = output(run("strokes", scan.image, arguments));
  CHECK(label_agreement(labels, output(run("strokes", scan.image, arguments, DeviceChoice::cpu, 1))) == 1);
  require_gpu();
  CHECK(label_agreement(labels, output(run("strokes", scan.image, arguments, DeviceChoice::gpu))) == 1);
}

TEMPLATE_TEST_CASE("strokes on a plain image meet half way, as the walk's equation has it", "", OnCpu, OnGpu) {
  const Image plain = image_of(SampleType::int16, {60, 9, 1}, [](Voxel) { return 7; });
  const Image lines = image_of(SampleType::uint16, plain.size(), [](Voxel at) {
    return at.x == 4 ? 1 : at.x == 41 ? 700 : 0;
  });
  const Outcome outcome = run("strokes", plain, drawn({lines}), TestType::device());
  CHECK(largest_difference(output(outcome), image_of(SampleType::uint16, plain.size(),
                                                     [](Voxel at) { return at.x <= 22 ? 1 : 700; })) == 0);
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("every voxel"));
}

TEMPLATE_TEST_CASE("an edge in any band of a scene holds the strokes, and no-data takes no label", "", OnCpu, OnGpu) {
  const int band = GENERATE(0, 3);
  const Image truth = image_of(SampleType::uint8, {120, 90, 1},
                               [](Voxel at) { return std::abs(at.x - 60) < 35 && std::abs(at.y - 40) < 20; });
  Image scene(SampleType::float32, truth.size(), truth.geometry(), 4);
  Random random(band);
  for (std::int64_t i = 0; float& value : scene.writable<float>()) {
    const Voxel at = truth.size().voxel(i / 4);
    const double scale = std::pow(10, i % 4);
    value = at.x == 50 && at.y > 45
                ? no_value
                : static_cast<float>(scale * (random.between(0, 1) + (i % 4 == band ? 4 * truth.value(at) : 0)));
    ++i;
  }
  const Image labels = output(run("strokes", scene, drawn(strokes_for(truth, {1})), TestType::device()));
  CHECK(dice(labels, 1, truth, 1) > 0.93);
  CHECK(labels.value({50, 50, 0}) == 0);
}

TEMPLATE_TEST_CASE("a preview starts from the last one's solution, and a run does not", "", OnCpu, OnGpu) {
  const Phantom scan = lesion({60, 60, 40}, 12, 3);
  Request request{{{"scan", scan.image}}, drawn(strokes_for(scan.truth, {1})), {.preview = true}};
  Cache cache;
  Context context = usual_context();
  context.resources.cache = &cache;
  const auto again = [&] { return run_task(task_named("strokes"), request, {TestType::device()}, context); };
  const Outcome first = again();
  const Outcome second = again();
  CHECK(second.result.number("steps") < first.result.number("steps") / 2);
  request.purpose.preview = false;
  CHECK(again().result.number("steps") == first.result.number("steps"));
  CHECK(label_agreement(output(first), output(second)) > 0.999);
}

TEST_CASE("strokes that are too few, or lie elsewhere, get a message that says what to draw") {
  const Phantom scan = lesion({30, 30, 20}, 6, 4);
  Labels strokes = strokes_for(scan.truth, {1});
  CHECK_THROWS_WITH(run("strokes", scan.image), ContainsSubstring("no strokes: draw a line"));
  CHECK_THROWS_WITH(run("strokes", scan.image, drawn({scan.truth})), ContainsSubstring("draw a loop"));
  CHECK(run("strokes", scan.image, drawn({strokes.image})).arguments.get<int>("background") == 2);
  strokes.image.set_geometry(Geometry::patient({1, 1, 1}, {500, 0, 0}));
  CHECK_THROWS_WITH(run("strokes", scan.image, drawn(strokes)), ContainsSubstring("off the image"));
}

TEST_CASE("strokes serve the watershed as markers") {
  const Phantom scan = lesion({50, 50, 36}, 11, 5);
  const Image labels = output(run("watershed", scan.image, drawn(strokes_for(scan.truth, {1}))));
  CHECK(dice(labels, 1, scan.truth, 1) > 0.93);
  CHECK(count_of(labels, 2) == 0);
}

TEST_CASE("an accepted result replaces the one before, but nothing that was done by hand") {
  Document document;
  const auto columns = [](int first, int end) {
    return Labels{image_of(SampleType::uint8, {10, 1, 1}, [=](Voxel at) { return at.x >= first && at.x < end; })};
  };
  const LayerId source = document.open({"scan", columns(0, 0).image});
  const auto by_hand = [&] { return values_of(document.assigned(source)->image); };
  HandEdits edits(document, source);
  edits.paint({{7, 0, 0}, {7, 0, 0}}, 5);
  accept_result(document, source, columns(0, 5));
  edits.paint({{3, 0, 0}, {3, 0, 0}}, 0);
  edits.paint({{9, 0, 0}, {9, 0, 0}}, 1);
  const std::vector<double> before = by_hand();
  CHECK(accept_result(document, source, columns(2, 9)) == 5);
  CHECK(by_hand() == std::vector<double>{0, 0, 1, 0, 1, 1, 1, 5, 1, 1});
  document.undo();
  CHECK(by_hand() == before);
}

TEST_CASE("the same strokes accepted in another frame keep the first result, and undo takes that back") {
  Document document;
  const auto column = [](int x) {
    return Labels{image_of(SampleType::uint8, {4, 1, 1}, [=](Voxel at) { return at.x == x; })};
  };
  const LayerId source = document.open({"cine", Image::zeros(SampleType::uint8, {4, 1, 2}).slices_as_frames()});
  draw_stroke(document, source, {{1, 0, 0}, {1, 0, 0}}, 1);
  accept_result(document, source, column(1));
  document.set_display(source, {.frame = 1});
  accept_result(document, source, column(2));
  CHECK(values_of(labels_in_all_frames(*document.assigned(source)).image) == values_of(column(1).image));
  CHECK(values_of(document.assigned(source)->image) == values_of(column(2).image));
  CHECK(values_of(document.strokes(source)->image) == values_of(column(1).image));
  document.undo();
  CHECK_FALSE(document.assigned(source)->label_frames());
  CHECK(values_of(document.assigned(source)->image) == values_of(column(1).image));
}

TEST_CASE("a region grows and shrinks along its own branch, and the others stay") {
  const int seed = GENERATE(1, 2, 3);
  const auto regions =
      run("watershed", random_patches({30, 24, 8}, 200, 2, seed), {{"regions", 12}}).result.get<Regions>("labels");
  const Label basin = 1 + Random(seed).below(static_cast<int>(regions.hierarchy->basins));
  const auto members = [&](const Cut& cut) { return std::ranges::count(cut.region_of, cut.region_of[basin]); };
  for (const auto step : {up_the_branch, down_the_branch}) {
    Cut cut = *regions.cut;
    while (const auto next = step(*regions.hierarchy, cut, basin)) {
      CHECK((members(*next) > members(cut)) == (step == up_the_branch));
      CHECK(connected_parts(region_labels(regions.basins, *next)) == next->regions);
      cut = *next;
    }
    CHECK(members(cut) == (step == up_the_branch ? regions.hierarchy->basins : 1));
  }
}

TEST_CASE("one seed at the default tolerance does not leak into the tissue around") {
  // A ball of 100 in a body of 45, in air and beside bone, which make the image's spread wide.
  Random random(6);
  const auto in_ball = [](Voxel at) { return length(centre_of(at) - Vec3{30, 30, 20}) < 10; };
  const auto value = [&](Voxel at) {
    return (at.x < 5 ? -1000 : at.x > 56 ? 900 : in_ball(at) ? 100 : 45) + random.between(-12, 12);
  };
  const Image scan = image_of(SampleType::int16, {60, 60, 40}, value, Geometry::patient({3, 3, 3}));
  const Image labels = output(run("grow", scan, {{"seed", std::vector<Seed>{{{30, 30, 20}, {}, {}}}}}));
  CHECK(dice(labels, 1, image_of(SampleType::uint8, scan.size(), in_ball), 1) > 0.95);
}

}  // namespace tessera::test
