// Lesions' axes, their pairing between visits, and their calipers in the document.
#include "core/labels/lesions.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/lesion_visits.hpp"
#include "core/labels/axial_diameters.hpp"
#include "core/labels/run_components.hpp"
#include "core/samples/lesions.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// Semi-axes along three perpendicular directions.
struct Ellipsoid {
  Vec3 centre;
  std::array<Vec3, 3> directions;
  Vec3 radii;

  double form(Vec3 a, Vec3 b) const {
    double sum = 0;
    for (int i = 0; i < 3; ++i) sum += dot(a, directions.at(i)) * dot(b, directions.at(i)) / (radii[i] * radii[i]);
    return sum;
  }
  bool holds(Vec3 point) const { return form(point - centre, point - centre) <= 1; }

  /// The full axes of the ellipse that the plane at a height cuts from it.
  std::array<double, 2> section(double z) const {
    const Vec3 east{1, 0, 0};
    const Vec3 north{0, 1, 0};
    const Vec3 up{0, 0, z - centre.z};
    const double a = form(east, east);
    const double b = form(east, north);
    const double c = form(north, north);
    const double d = form(east, up);
    const double e = form(north, up);
    const double left = std::max(0.0, 1 - form(up, up) + (c * d * d - 2 * b * d * e + a * e * e) / (a * c - b * b));
    const double spread = std::hypot((a - c) / 2, b);
    return {2 * std::sqrt(left / ((a + c) / 2 - spread)), 2 * std::sqrt(left / ((a + c) / 2 + spread))};
  }
};

struct Spot {
  Vec3 centre;
  double radius;
  Label label = 1;
};

Labels spots(const std::vector<Spot>& all, Extent size = {80, 60, 30}) {
  return {image_of(SampleType::uint8, size, [&](Voxel at) {
    const auto spot =
        std::ranges::find_if(all, [&](const Spot& one) { return length(centre_of(at) - one.centre) < one.radius; });
    return spot == all.end() ? 0 : spot->label;
  })};
}

TaskResult followed(const Labels& first, const Labels& second) {
  const Arguments arguments{
      {"labels", NamedData("a", first)}, {"second-labels", NamedData("b", second)}, {"aligned", true}};
  return run("recist", {{{"first", first.image}, {"second", second.image}}, arguments}).result;
}

LesionSheet sheet_of(const TaskResult& result) { return LesionSheet::of(result.visits.at(0), &result.visits.at(1)); }

std::vector<std::string> statuses(const LesionSheet& sheet) {
  std::vector<std::string> all;
  for (const LesionCourse& course : sheet.courses) all.push_back(course.status());
  return all;
}

/// Visits in a document, each with its labels.
struct Clinic {
  Document document;

  LayerId admit(const Labels& labels) {
    const LayerId scan = document.open({"scan", labels.image});
    HandEdits(document, scan).take(runs_of(labels.image), labels.styles);
    return scan;
  }
  void follow(LayerId first, LayerId second) {
    const std::array layers{*document.assigned(first), *document.assigned(second)};
    const TaskResult result = followed(labels_of(layers[0]), labels_of(layers[1]));
    place_calipers(document, layers, {result.visits[0], result.visits[1]});
  }
  FollowUp of(LayerId scan) const { return follow_up_of(document, scan).value(); }
  void edit(LayerId scan, const std::function<void(std::vector<Measurement>&)>& change) {
    std::vector<Measurement> all = document.find(scan)->marks().measurements;
    change(all);
    document.set("Edit", scan, &Opened::measurements, all);
  }
};

}  // namespace

TEST_CASE("the components of runs are those of a flood through faces, edges and corners") {
  const int seed = GENERATE(range(0, 6));
  Random random(seed);
  const Extent size{13, 9, 1 + seed};
  Image set = image_of(SampleType::uint8, size, [&](Voxel) { return random.below(7) == 0; });
  const std::vector<Runs> components = components_of(runs_of(set), size);
  const auto left = set.writable<std::uint8_t>();
  for (const Runs& component : components) {
    std::vector<Voxel> flooded{size.voxel(component[0].first)};
    REQUIRE(std::exchange(left[component[0].first], 0) == 1);
    for (std::size_t next = 0; next < flooded.size(); ++next) {
      for (int i = 0; i < 27; ++i) {
        const Voxel at{flooded[next].x + i % 3 - 1, flooded[next].y + i / 3 % 3 - 1, flooded[next].z + i / 9 - 1};
        if (size.contains(at) && std::exchange(left[size.offset(at)], 0) == 1) flooded.push_back(at);
      }
    }
    CHECK(std::ssize(flooded) == voxels_in(component));
  }
  CHECK(count_of(set, 1) == 0);
}

TEST_CASE("the axes of turned ellipsoids on thick slices are right within a pixel, however they are stored") {
  const int seed = GENERATE(range(0, 90));
  Random random(seed);
  const auto direction = [&] { return unit({random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)}); };
  const Vec3 first = direction();
  const Vec3 second = unit(cross(first, direction()));
  const Ellipsoid body{{random.between(29, 31), random.between(29, 31), random.between(28, 32)},
                       {first, second, cross(first, second)},
                       {random.between(8, 26), random.between(5, 16), random.between(5, 12)}};
  const double pixel = random.between(0.6, 1.2);
  const double thickness = random.between(2.5, 6);
  Geometry geometry = Geometry::patient({pixel, pixel, thickness});
  Extent size{static_cast<int>(60 / pixel), static_cast<int>(60 / pixel), static_cast<int>(64 / thickness)};
  std::array<double, 2> truth{};
  for (int slice = 0; slice < size.z; ++slice) truth = std::max(truth, body.section(slice * thickness));
  std::swap(geometry.to_world.axes.at(seed % 3), geometry.to_world.axes[2]);
  std::swap(size[seed % 3], size.z);
  const Image labels = image_of(
      SampleType::uint8, size, [&](Voxel at) { return body.holds(geometry.to_world(centre_of(at))); }, geometry);

  const Measurement calipers = axial_diameters(runs_of(labels), labels);
  CAPTURE(seed, pixel);
  CHECK_THAT(long_axis(calipers), WithinAbs(truth[0], pixel));
  CHECK_THAT(short_axis(calipers), WithinAbs(truth[1], pixel));
  CHECK_THAT(dot(calipers.points[1] - calipers.points[0], calipers.far_end - calipers.points[2]), WithinAbs(0, 1e-6));
  for (const Vec3& end : calipers.defining_points()) CHECK_THAT(end.z, WithinAbs(calipers.points[0].z, 1e-9));
}

TEST_CASE("an axis never spans two parts of a label, and a single voxel has one too") {
  const Image two = spots({{{20, 30, 15}, 5.2}, {{60, 30, 15}, 3}}).image;
  CHECK_THAT(long_axis(axial_diameters(runs_of(two), two)), WithinAbs(10.4, 0.5));
  const Image speck = spots({{{20, 30, 15}, 0.5}}).image;
  CHECK_THAT(short_axis(axial_diameters(runs_of(speck), speck)), WithinAbs(0.6, 0.4));
}

TEST_CASE("lesions are paired, new, gone, merged, split or unseen, and only the first visit's count in the sum") {
  const Labels first = spots({{{15, 15, 15}, 8.2},
                              {{40, 10, 15}, 5.2},
                              {{40, 22, 15}, 4.7},
                              {{15, 45, 15}, 4.2},
                              {{45, 45, 15}, 3.2},
                              {{72, 30, 15}, 2.2}});
  const Labels second =
      spots({{{10, 15, 15}, 3.2}, {{20, 15, 15}, 2.2}, {{40, 15, 15}, 10.2}, {{52, 45, 15}, 2.2}, {{30, 52, 5}, 3.2}},
            {64, 60, 30});
  const LesionSheet sheet = sheet_of(followed(first, second));
  CHECK(statuses(sheet) == std::vector<std::string>{"split in 2", "merged, with the joint size", "merged into another",
                                                    "gone", "paired by nearness", "outside the second scan", "new"});
  CHECK_THAT(sheet.sum_of_diameters(0), WithinAbs(2 * (8.2 + 5.2 + 4.7 + 4.2 + 3.2), 3));
  CHECK_THAT(sheet.sum_of_diameters(1), WithinAbs(2 * (3.2 + 2.2 + 10.2 + 2.2), 3));
  CHECK_THAT(sheet.summary(),
             ContainsSubstring("in 5 lesions, or") && ContainsSubstring("measurable; 1 gone, 1 new; 1 left out"));
  CHECK(sheet.table().rows() == 8);
}

TEST_CASE("specks are no lesions, unless they are what is left of one") {
  const TaskResult result =
      followed(spots({{{15, 15, 15}, 6}, {{50, 15, 15}, 6}, {{30, 45, 15}, 0.5}}),
               spots({{{15, 15, 15}, 0.5}, {{49, 15, 15}, 3}, {{55, 15, 15}, 0.5}, {{70, 45, 5}, 0.5}}));
  CHECK(statuses(sheet_of(result)) == std::vector<std::string>{"paired", "paired"});
  CHECK_THAT(result.get<Table>("table").columns.back().words.back(), ContainsSubstring("3 specks"));
}

TEST_CASE("of a lymph node the short axis counts") {
  Labels node{image_of(SampleType::uint8, {40, 20, 3},
                       [](Voxel at) { return std::hypot((at.x - 20) / 15.2, (at.y - 10) / 6.2) < 1; })};
  CHECK_THAT(sheet_of(followed(node, node)).sum_of_diameters(0), WithinAbs(30.4, 0.7));
  node.styles[1] = {"Hilar node"};
  CHECK_THAT(sheet_of(followed(node, node)).sum_of_diameters(0), WithinAbs(12.4, 0.7));
}

TEMPLATE_TEST_CASE("lesions are paired through the registration, wherever the second scan lies", "", OnCpu, OnGpu) {
  Phantom visits = lesion_phantom(2).visits;
  for (Image* image : {&visits.partner, &visits.partner_truth}) {
    Geometry elsewhere = image->geometry();
    elsewhere.to_world.origin = elsewhere.to_world.origin + Vec3{45, -30, 20};
    image->set_geometry(elsewhere);
  }
  Request request{{{"first", visits.image}, {"second", visits.partner}},
                  {{"labels", NamedData("a", visits.truth)}, {"second-labels", NamedData("b", visits.partner_truth)}}};
  const Outcome outcome = run("recist", request, TestType::device());
  CHECK(statuses(sheet_of(outcome.result)) == std::vector<std::string>{"paired", "gone", "paired", "new"});
  CHECK_THAT(outcome.result.number("first_sum_mm"), WithinAbs(29, 3));
  CHECK_THAT(outcome.result.number("second_sum_mm"), WithinAbs(28, 2));
  CHECK(outcome.result.warnings.empty());
  request.arguments.set("second-labels", {});
  CHECK_THROWS_WITH(run("recist", request), ContainsSubstring("--second-labels"));
}

TEST_CASE("edited calipers count and outlast measuring again, and changed labels outdate the table") {
  Clinic clinic;
  const LayerId first = clinic.admit(spots({{{15, 15, 15}, 8.2}, {{50, 30, 15}, 5.2, 2}}));
  const LayerId second = clinic.admit(spots({{{15, 15, 15}, 4.2}, {{50, 30, 15}, 6.2}}));
  clinic.follow(first, second);
  clinic.edit(first, [](std::vector<Measurement>& all) {
    all[0].points[1] = all[0].points[0] + Vec3{20, 0, 0};
    all[0].name = "Liver";
  });
  CHECK_THAT(clinic.of(second).sheet.courses[0].diameter(0), WithinAbs(20, 1e-9));

  HandEdits(clinic.document, first).paint({{50, 30, 15}, {58, 30, 15}, 3}, 2);
  CHECK_THAT(clinic.of(second).outdated, ContainsSubstring("have changed"));
  const LesionSheet before = clinic.of(first).sheet;
  clinic.follow(first, second);
  const FollowUp after = clinic.of(second);
  CHECK(after.outdated.empty());
  CHECK_THAT(after.sheet.courses[0].diameter(0), WithinAbs(20, 1e-9));
  CHECK(after.sheet.courses[0].name == "Liver");
  CHECK(after.sheet.courses[1].diameter(0) > before.courses[1].diameter(0) + 3);
  CHECK(after.sheet.courses[1].lesion.uid == before.courses[1].lesion.uid);

  // Without its calipers a lesion is no target, and neither new nor gone.
  clinic.edit(first, [](std::vector<Measurement>& all) { all.erase(all.begin()); });
  CHECK(statuses(clinic.of(first).sheet) == std::vector<std::string>{"not measured at both", "paired"});
  CHECK(clinic.of(first).sheet.sum_of_diameters(1) == after.sheet.courses[1].diameter(1));
}

TEST_CASE("a third visit takes its lesions' numbers and UIDs from the first, through the second") {
  Clinic clinic;
  const LayerId first = clinic.admit(spots({{{15, 15, 15}, 8}, {{50, 30, 15}, 5}}));
  const LayerId second = clinic.admit(spots({{{15, 15, 15}, 4}, {{50, 30, 15}, 6}}));
  const LayerId third = clinic.admit(spots({{{50, 30, 15}, 7}, {{70, 50, 15}, 9}}));
  clinic.follow(first, second);
  clinic.follow(second, third);
  const LesionSheet early = clinic.of(first).sheet;
  const FollowUp late = clinic.of(third);
  CHECK(late.visits == std::array{second, third});
  CHECK(statuses(late.sheet) == std::vector<std::string>{"gone", "paired", "new"});
  for (int i = 0; i < 2; ++i) CHECK(late.sheet.courses[i].lesion.uid == early.courses[i].lesion.uid);
  CHECK(clinic.of(second).outdated.empty());
  CHECK(follow_up_of(clinic.document, second, third).value().visits == late.visits);
  CHECK(clinic.of(second).sheet.sum_of_diameters(1) == late.sheet.sum_of_diameters(0));
}

}  // namespace tessera::test
