#include <map>

#include "core/labels/attributes.hpp"
#include "core/labels/strips.hpp"
#include "core/methods/objects/objects.hpp"
#include "core/samples/phantom.hpp"
#include "tests/support/images.hpp"
#include "tests/support/memory_limit.hpp"

namespace tessera::test {
namespace {

using Cells = std::map<std::string, double>;

/// The measures of one object of a one-band image, straight from their definitions.
Cells measured_plainly(const Image& image, const Image& labels, Label label) {
  const Extent size = image.size();
  const auto has = [&](Voxel at) {
    return size.contains(at) && labels.value(at) != 0 && has_value(image.view().at(size.offset(at)));
  };
  const Interval range = objects::usual_grey_range(image);
  const auto grey = [&](Voxel at) {
    return std::clamp<double>(std::floor((image.view().at(size.offset(at)) - static_cast<float>(range.low)) *
                                         static_cast<float>(32 / (range.high - range.low))),
                              0, 31);
  };
  std::map<double, std::vector<double>> values;
  for (std::int64_t i = 0; i < size.count(); ++i) {
    if (has(size.voxel(i))) values[labels.value(size.voxel(i))].push_back(image.value(size.voxel(i)));
  }
  std::vector<double> own = values[label];
  std::vector<double> around;
  std::vector<double> contrasts;
  std::vector<double> squares;
  if (own.empty()) return {};
  double faces = 0;
  for (std::int64_t i = 0; i < size.count() * face_count; ++i) {
    const Voxel at = size.voxel(i / face_count);
    const Voxel other = across_face(at, static_cast<int>(i % face_count));
    if (!has(at) || labels.value(at) != label || (size.z == 1 && other.z != 0)) continue;
    const bool inside = has(other) && labels.value(other) == label;
    faces += inside ? 0 : 1;
    if (inside) contrasts.push_back(std::pow(grey(at) - grey(other), 2));
    if (has(other) && !inside) around.push_back(mean_of(values[labels.value(other)]));
  }
  std::ranges::sort(own);
  for (const double value : own) squares.push_back(std::pow(value - mean_of(own), 2));
  return {{size.z > 1 ? "voxels" : "pixels", own.size()},
          {size.z > 1 ? "voxel_faces_mm2" : "perimeter_mm", faces},
          {"mean_1", mean_of(own)},
          {"std_1", std::sqrt(mean_of(squares))},
          {"min_1", own.front()},
          {"max_1", own.back()},
          {"median_1", (own[(own.size() - 1) / 2] + own[own.size() / 2]) / 2},
          {"texture_contrast", contrasts.empty() ? 0 : mean_of(contrasts)},
          {"vs_neighbours_1", around.empty() ? 0 : mean_of(own) - mean_of(around)}};
}

std::shared_ptr<const AttributeTable> table_of(const Outcome& outcome) {
  return output(outcome, "objects").metadata().attributes;
}

}  // namespace

TEMPLATE_TEST_CASE("objects are measured as their definitions have it", "", OnCpu, OnGpu) {
  const Extent size = GENERATE(Extent{45, 23, 1}, Extent{17, 9, 7}, Extent{1, 40, 1});
  const SampleType type = GENERATE(SampleType::uint8, SampleType::int16, SampleType::float32);
  Random random(size.x);
  const auto value = [&](Voxel) -> double {
    if (type == SampleType::float32) return random.below(20) == 0 ? NAN : random.between(-300, 900);
    return type == SampleType::uint8 ? random.below(6) * 50 : random.below(60'000) - 30'000;
  };
  const Image image = image_of(type, size, value);
  const Image patches = random_patches(size, 9, 4, 2);
  const Image labels = image_of(SampleType::uint16, size, [&](Voxel at) { return 100 * patches.value(at); });
  const auto table = table_of(run("objects", image, {{"objects", NamedData("given", labels)}}, TestType::device()));
  REQUIRE(table->rows() > 2);
  for (std::size_t row = 0; row < table->rows(); ++row) {
    for (const auto& [title, expected] :
         measured_plainly(image, labels, static_cast<Label>(table->number(table->find("label").value(), row)))) {
      CAPTURE(title, row);
      CHECK_THAT(table->number(table->find(title).value(), row),
                 WithinRel(expected, 1e-5) || WithinAbs(expected, 3e-3));
    }
  }
}

TEMPLATE_TEST_CASE("the table of segments agrees with their export, and is the same on any device", "", OnCpu, OnGpu) {
  const Image scene = landscape_phantom({300, 200, 1}).image;
  const auto regions = run("multires", scene, {{"scale", std::vector{30.0, 60.0}}}).result.get<Regions>("labels");
  const Arguments arguments{{"objects", NamedData("segments", regions)}};
  const auto table = table_of(run("objects", scene, arguments, TestType::device()));
  CHECK(values_of(table->measures) ==
        values_of(table_of(run("objects", scene, arguments, DeviceChoice::cpu, 1))->measures));

  const Attributes exported = measure_labels(regions.basins, scene);
  const Attributes parents = measure_labels(flattened(levels_of(regions)[1]).image, scene);
  const auto cell = [&](const std::string& title, std::size_t row) {
    return table->number(table->find(title).value(), row);
  };
  const std::size_t red = std::ranges::find(exported.columns, "mean_red") - exported.columns.begin();
  const std::vector<Label> parent_of = flattened(regions).parents;
  for (std::size_t row = 0; row < table->rows(); row += 7) {
    for (std::size_t column = 0; column < exported.columns.size(); ++column) {
      if (table->find(exported.columns[column]))
        CHECK_THAT(cell(exported.columns[column], row), WithinRel(exported.row(row)[column], 1e-5));
    }
    const double infrared = cell("mean_near_infrared", row);
    CHECK_THAT(cell("ndvi", row),
               WithinAbs((infrared - cell("mean_red", row)) / (infrared + cell("mean_red", row)), 1e-6));
    CHECK_THAT(cell("vs_parent_red", row),
               WithinAbs(cell("mean_red", row) - parents.row(parent_of[row + 1] - 1)[red], 1e-2));
  }
}

TEST_CASE("a ball has the surface of a sphere, and not that of its voxels' faces") {
  const Image ball = image_of(SampleType::uint8, {45, 45, 45},
                              [](Voxel at) { return std::hypot(at.x - 22, at.y - 22, at.z - 22) < 20; });
  const auto table = table_of(run("objects", ball, {{"objects", NamedData("ball", Labels{ball, {{1, {"Ball"}}}})}}));
  CHECK(table->words(table->find("name").value(), 0) == "Ball");
  const double sphere = 4 * std::numbers::pi * 400;
  CHECK_THAT(table->number(table->find("surface_mm2").value(), 0), WithinRel(sphere, 0.1));
  CHECK_THAT(table->number(table->find("voxel_faces_mm2").value(), 0), WithinRel(1.5 * sphere, 0.03));
}

TEMPLATE_TEST_CASE("no segment crosses a parcel, and each carries its parcel's number", "", OnCpu, OnGpu) {
  const Image scene = landscape_phantom({150, 900, 1}).image;
  const Image parcels = image_on(scene, SampleType::uint8, [](Voxel at) { return (at.x + 2 * at.y) / 97 % 4 * 3; });
  Arguments arguments = GENERATE(Arguments{{"scale", std::vector{300.0}}, {"coarser", 2}}, Arguments{{"segments", 60}},
                                 Arguments{{"min-size", 5000}, {"fitting", "best"}});
  arguments.set("parcels", NamedData("parcels", parcels));
  const bool tiled = arguments.has("coarser");
  const MemoryLimit limit(TestType::device(), tiled ? 13'000'000 : 1'000'000'000);
  const Outcome outcome = run("multires", scene, arguments, TestType::device());
  CHECK((outcome.result.number("tiles") > 1) == tiled);
  const Labels coarsest = flattened(levels_of(outcome.result.get<Regions>("labels")).back());
  const AttributeTable& fields = *coarsest.image.metadata().attributes;
  const std::vector<double> labels = values_of(coarsest.image);
  std::vector<double> carried;
  for (const double label : labels)
    carried.push_back(std::fmax(fields.number(0, static_cast<std::size_t>(label) - 1), 0));
  CHECK(fields.title(0) == "parcel");
  CHECK((carried == values_of(parcels)));
}

TEST_CASE("a strip keeps the objects that its edge has not touched, and leaves the others whole") {
  // Columns of three objects, whose middle one ends lower and lower. The last column is one object.
  const auto label = [](Voxel at) { return at.x == 3 ? 10 : 1 + 3 * at.x + (at.y >= 40) + (at.y >= 50 + 12 * at.x); };
  const std::vector<Labels> strip{{image_of(SampleType::uint8, {4, 80, 1}, label)}};
  const KeptObjects kept = keep_finished(strip, false);
  CHECK((kept.finished_rows == 40 && kept.cut == 1 && kept.counts == std::vector<Label>{6}));
  CHECK((kept.levels[0].image.value({1, 61, 0}) == 4 && kept.levels[0].image.value({2, 40, 0}) == 0));
  CHECK(keep_finished(strip, true).counts[0] == 10);
}

}  // namespace tessera::test
