#include <numeric>

#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/image/stack.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/landscape.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// It reaches from the village to the river.
constexpr Box village_part{{480, 100, 0}, {400, 560, 1}};

struct Village {
  Image scene = cropped(landscape_phantom({880, 660, 1}).image, village_part);
  Labels cover = landscape_cover({880, 660, 1});

  Village() { cover.image = cropped(cover.image, village_part); }

  /// The true cover in every other column of 50 pixels.
  NamedData half(int which) const {
    const auto known = [&](Voxel at) { return at.x / 50 % 2 == which ? cover.image.value(at) : 0; };
    return {text("half {}", which), Labels{image_on(scene, SampleType::uint8, known), cover.styles}};
  }
};

const Village& village() {
  static const Village made;
  return made;
}

/// Squares of 10 pixels as objects, each with a random value.
struct Squares {
  Extent size{200, 200, 1};
  Image objects = image_of(SampleType::uint16, size, [](Voxel at) { return 1 + at.x / 10 + 20 * (at.y / 10); });
  Image scene = image_of(SampleType::uint8, size,
                         [this](Voxel at) { return scramble(static_cast<std::uint64_t>(objects.value(at))) % 250; });

  Outcome classify(Arguments arguments) const {
    arguments.set("objects", NamedData("squares", objects));
    return run("classify", scene, arguments);
  }
  NamedData samples(const std::function<double(Voxel)>& label) const {
    return {"samples", image_of(SampleType::uint8, size, label)};
  }
};

NamedData rules_of(const std::string& words) { return {"rules", Text{words}}; }

}  // namespace

TEMPLATE_TEST_CASE("samples give a map of the true cover, and a model that repeats it with the bands in any order", "",
                   OnCpu, OnGpu) {
  const Outcome outcome = run("classify", village().scene, {{"train", village().half(0)}}, TestType::device());
  const Image classes = output(outcome, "classes");
  for (Label one = 1; one <= 5; ++one) CHECK(dice(classes, one, village().cover.image, one) > 0.95);
  CHECK(outcome.result.number("macro_f1") > 0.9);
  CHECK(outcome.result.get<Labels>("classes").style(3).name == "water");
  const std::vector<double> mapped = values_of(classes);
  CHECK_THAT(outcome.result.get<Table>("accuracy").columns[2].values[2],
             WithinRel(static_cast<double>(std::ranges::count(mapped, 3)) / 1e4, 1e-6));
  CHECK((mapped ==
         values_of(output(run("classify", village().scene, {{"train", village().half(0)}}, DeviceChoice::cpu, 1),
                          "classes"))));

  const Arguments saved{{"model", NamedData("model", outcome.result.at("model"))}};
  const Outcome again = run("classify", with_channels(village().scene, {3, 0, 2, 1}), saved, TestType::device());
  CHECK((mapped == values_of(output(again, "classes")) && again.result.warnings.empty()));
  CHECK_THROWS_WITH(run("classify", with_channels(village().scene, {0, 1, 2}), saved),
                    ContainsSubstring("lacks near_infrared"));
}

TEST_CASE_METHOD(Squares, "the accuracy never comes from the objects that were trained on") {
  // These classes have nothing to do with the values, so a forest can only learn them by heart.
  const NamedData noise =
      samples([&](Voxel at) { return 1 + scramble(77 * static_cast<std::uint64_t>(objects.value(at))) / 8 % 2; });
  for (const Arguments& arguments : {Arguments{{"train", noise}}, Arguments{{"train", noise}, {"reference", noise}}}) {
    const Outcome outcome = classify(arguments);
    CHECK(label_agreement(output(outcome, "classes"), noise.image()) > 0.9);
    CHECK_THAT(outcome.result.number("overall_accuracy"), WithinAbs(0.5, 0.1));
    CHECK(figure<std::string>(outcome, "accuracy_from") == "cross-validation by blocks");
  }
}

TEST_CASE_METHOD(Squares, "rules stand alone or correct a forest, and the confusion matrix counts their voxels") {
  const NamedData truth = samples([&](Voxel at) { return scene.value(at) < 100 ? 1 : 2; });
  const Outcome ruled =
      classify({{"rules", rules_of("# dark first\n1 dark: mean_1 < 50\r\n\n2 bright: else")}, {"reference", truth}});
  const std::vector<double> values = values_of(scene);
  const auto below = [&](double limit) {
    return static_cast<double>(std::ranges::count_if(values, [&](double value) { return value < limit; }));
  };
  CHECK_THAT(ruled.result.number("overall_accuracy"), WithinRel(1 - (below(100) - below(50)) / 40'000, 1e-9));
  const Table table = ruled.result.get<Table>("accuracy");
  CHECK_THAT(table.columns[3].values[0], WithinRel(2 * below(50) / (below(50) + below(100)), 1e-9));
  CHECK((table.columns[8].title == "mapped as bright" && table.columns[8].values[0] == below(100) - below(50)));

  const Outcome corrected =
      classify({{"train", truth}, {"rules", rules_of("glare: class_name == 'Class 2' and mean_1 > 200")}});
  const std::vector<double> classes = values_of(output(corrected, "classes"));
  CHECK(static_cast<double>(std::ranges::count(classes, 3)) == 40'000 - below(201));
  CHECK(static_cast<double>(std::ranges::count(classes, 1)) == below(100));
}

TEST_CASE_METHOD(Squares, "samples, rules and models that cannot be used say why") {
  CHECK_THROWS_WITH(classify({}), ContainsSubstring("give samples"));
  CHECK_THROWS_WITH(classify({{"train", samples([](Voxel at) { return at.x < 30 ? 4 : 0; })}}),
                    ContainsSubstring("one class"));
  const Image elsewhere = image_of(
      SampleType::uint8, size, [](Voxel at) { return 1 + at.x / 100; }, Geometry::patient({1, 1, 1}, {900, 0, 0}));
  CHECK_THROWS_WITH(classify({{"train", NamedData("far", elsewhere)}}),
                    ContainsSubstring("nothing of far lies on the image"));
  CHECK_THROWS_WITH(classify({{"rules", rules_of("a: 1\nb mean_1 > 2")}}), ContainsSubstring("line 2"));
  CHECK_THROWS_WITH(classify({{"rules", rules_of("a: ndvi > 0")}}),
                    ContainsSubstring("no column ndvi") && ContainsSubstring("median_1"));

  const Outcome learnt =
      classify({{"train", samples([&](Voxel at) { return scene.value(at) < 100 ? 1 : 2; })}, {"trees", 3}});
  std::string model = learnt.result.get<Text>("model").content;
  CHECK_THROWS_WITH(classify({{"model", rules_of(model.substr(0, model.size() / 2))}}), ContainsSubstring("cut short"));
  const Image brighter = image_of(SampleType::uint16, size, [&](Voxel at) { return 40 * scene.value(at); });
  CHECK_THAT(run("classify", brighter, {{"model", rules_of(model)}}).result.warnings.at(0),
             ContainsSubstring("where the model was made"));
  model.insert(model.find("[[", model.find("\"nodes\"")) + 2, "99");
  CHECK_THROWS_WITH(classify({{"model", rules_of(model)}}), ContainsSubstring("damaged"));
}

TEST_CASE_METHOD(
    Squares, "a map says how much of the image it covers, how little was checked, and which classes have no match") {
  const auto warnings = [](const Outcome& outcome) {
    return std::accumulate(outcome.result.warnings.begin(), outcome.result.warnings.end(), std::string());
  };
  const NamedData few = samples([](Voxel at) { return at.y < 10 && at.x < 60 ? 1 + at.x / 30 : 0; });
  CHECK_THAT(warnings(classify({{"train", few}})), ContainsSubstring("Only 6 objects were checked"));

  const Labels reference{samples([](Voxel at) { return 1 + at.x / 100; }).image(), {{1, {"Bright"}}, {2, {"Shade"}}}};
  const Outcome ruled =
      classify({{"rules", rules_of("bright: mean_1 > 100\ndark: else")}, {"reference", NamedData("map", reference)}});
  CHECK_THAT(warnings(ruled), ContainsSubstring("reference's Shade") && ContainsSubstring("map's dark"));

  scene.set_validity(image_of(SampleType::uint8, size, [](Voxel at) { return at.y < 20; }));
  const Outcome clouded = run("classify", scene, {{"train", few}});
  CHECK(clouded.result.number("mapped_share") == 0.1);
  CHECK_THAT(warnings(clouded), ContainsSubstring("Only 10% of the image is mapped"));
}

TEST_CASE("the watershed regions of a scan are classified from a few marked slices") {
  const Phantom torso = torso_phantom(4);
  const NamedData regions("regions", run("watershed", torso.image, {{"regions", 1500}}).result.at("labels"));
  const auto marked = [&](Voxel at) { return at.z % 12 == 6 ? 1 + torso.truth.value(at) : 0; };
  const NamedData samples("slices", image_on(torso.image, SampleType::uint8, marked));
  const Image classes = output(run("classify", torso.image, {{"train", samples}, {"objects", regions}}), "classes");
  CHECK(dice(classes, 4, torso.truth, 3) > 0.85);
  CHECK_THROWS_WITH(run("classify", torso.image, {{"train", samples}}), ContainsSubstring("watershed"));
}

TEMPLATE_TEST_CASE("change is found in other light and out of place, and none is invented", "", OnCpu, OnGpu) {
  constexpr Extent size{500, 400, 1};
  const Image before = landscape_phantom(size).image;
  Phantom later = later_landscape(size);
  Geometry misplaced = later.image.geometry();
  misplaced.to_world.origin.x += 3;
  later.image.set_geometry(misplaced);
  const Outcome outcome = run("change", Request{{{"before", before}, {"after", later.image}}, {}}, TestType::device());
  CHECK(dice(output(outcome, "change"), 2, later.truth, 2) > 0.95);
  CHECK_THAT(figure<std::vector<double>>(outcome, "offset_px")[0], WithinAbs(3, 0.2));
  const std::vector<double> classes = values_of(output(outcome, "change"));
  CHECK_THAT(outcome.result.number("changed_area"),
             WithinRel(static_cast<double>(std::ranges::count(classes, 2)), 1e-6));

  CHECK(run("change", Request{{{"before", before}, {"after", before}}, {}}, TestType::device())
            .result.number("changed_area") == 0);
  CHECK_THROWS_WITH(run("change", Request{{{"before", before}, {"after", channel_of(before, 0)}}, {}}),
                    ContainsSubstring("4 bands and the second 1"));
}

}  // namespace tessera::test
