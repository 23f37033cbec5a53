#include <numeric>

#include "core/labels/details.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/overlap.hpp"
#include "tests/reference/tidy.hpp"
#include "tests/support/patterns.hpp"

namespace tessera::test {
namespace {

using reference::LabelGrid;

/// Three labels in patches, the first of them with holes, on voxels of uneven sides.
LabelGrid random_labels(int seed, int variant = 0) {
  Random random(seed);
  const Extent size{5 + random.below(9), 4 + random.below(8), seed % 4 == 0 ? 1 : 3 + random.below(5)};
  LabelGrid grid{size, {random.between(0.6, 1.5), random.between(0.6, 1.5), random.between(1, 3)}, {}};
  for (const double level : values_of(random_patches(size, 7, 2 + seed % 2, seed + 100 * variant)))
    grid.labels.push_back(
        random.below(9) == 0 ? 0 : std::array<Label, 7>{0, 1, 1, 1, 1, 2, 300}.at(static_cast<int>(level)));
  return grid;
}

Image image_from(const LabelGrid& grid) {
  return image_of(
      SampleType::uint16, grid.size, [&](Voxel at) { return grid.labels[grid.size.offset(at)]; },
      Geometry::patient(grid.sides));
}

std::vector<Label> labels_in(const Outcome& outcome) {
  const std::vector<double> values = values_of(output(outcome));
  return {values.begin(), values.end()};
}

Image ball_at(Vec3 middle, double radius, Extent size = {60, 56, 30}) {
  const auto inside = [&](Vec3 at) { return length(at - middle) <= radius; };
  return as_labels(scan_of(size, {{{0.8, 0, 0}, {0, 0.9, 0}, {0, 0, 1.5}}}, inside));
}

Image every_fourth_slice(const Image& labels, int axis) {
  return image_on(labels, SampleType::uint8, [&](Voxel at) { return at[axis] % 4 == 1 ? labels.value(at) : 0; });
}

}  // namespace

TEMPLATE_TEST_CASE("clean-up matches plain searches on uneven voxels", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const int seed = GENERATE(range(0, 12));
  CAPTURE(seed);
  const LabelGrid grid = random_labels(seed);
  const auto tidied = [&](const Arguments& arguments) {
    return labels_in(run("tidy", image_from(grid), arguments, device));
  };
  const double margin = Random(seed).between(0.7, 3.5);
  CHECK(tidied({{"margin", margin}}) == reference::with_margin(grid, margin));
  CHECK(tidied({{"margin", -margin / 2}}) == reference::with_margin(grid, -margin / 2));
  CHECK(tidied({{"fill-holes", true}, {"label", std::vector{1.0}}}) == reference::with_holes_filled(grid, 1));
  CHECK(tidied({{"keep-largest", true}}) == reference::without_islands(grid, 0, true));
  CHECK(tidied({{"min-size", 6 * voxel_measure(image_from(grid))->amount}}) ==
        reference::without_islands(grid, 6, false));

  const std::vector<Label> smooth = tidied({{"smooth", 1.0}});
  std::map<Label, std::vector<double>> shares;
  for (const Label label : {0, 1, 2, 300}) shares[label] = reference::blurred_share(grid, label, 1);
  for (std::size_t i = 0; i < smooth.size(); ++i) {
    const double best = std::max({shares[1][i], shares[2][i], shares[300][i]});
    CHECK((smooth[i] == 0 ? shares[0][i] > 0.4999 : shares[0][i] < 0.5001 && shares[smooth[i]][i] > best - 1e-4));
  }
}

TEST_CASE("clean-up leaves locked labels, other labels and all outside its box alone") {
  const LabelGrid grid = random_labels(5);
  const Labels labels{image_from(grid), {{2, {"Kept", 0, true, true}}}};
  const Arguments all_steps{{"smooth", 1.0}, {"margin", 2.0}, {"fill-slices", true}, {"keep-largest", true}};
  Arguments of_one = all_steps;
  Arguments in_box = all_steps;
  of_one.set("label", std::vector{1.0});
  in_box.set("roi", Rectangle{{0, 4}, {0, 99}, Interval{0, 2}});
  const auto whole = labels_in(run("tidy", labels, all_steps));
  const auto one = labels_in(run("tidy", labels, of_one));
  const auto boxed = labels_in(run("tidy", labels, in_box));
  CHECK(whole != grid.labels);
  Arguments with_lock = all_steps;
  with_lock.set("locked", std::vector{2.0});
  CHECK(labels_in(run("tidy", Labels{labels.image}, with_lock)) == whole);
  for (std::int64_t i = 0; i < grid.size.count(); ++i) {
    CHECK((whole[i] == 2) == (grid.labels[i] == 2));
    CHECK((one[i] == 300) == (grid.labels[i] == 300));
    CHECK(boxed[i] == (grid.size.voxel(i).x < 4 && grid.size.voxel(i).z < 2 ? whole[i] : grid.labels[i]));
  }
  CHECK_THROWS_WITH(run("tidy", labels), ContainsSubstring("nothing to do"));
  CHECK_THAT(run("tidy", labels, {{"margin", -50.0}}).result.warnings.at(0), ContainsSubstring("Nothing is left"));
}

TEST_CASE("a clean-up that removes many labels says how many") {
  const Labels specks{image_of(SampleType::uint8, {30, 2, 1}, [](Voxel at) { return at.x + 1; })};
  CHECK_THAT(run("tidy", specks, {{"min-size", 100.0}}).result.warnings.at(0), ContainsSubstring("and 22 more"));
}

TEST_CASE("labels are added, subtracted, intersected, thresholded and split") {
  const int seed = GENERATE(1, 2, 4);
  const LabelGrid grid = random_labels(seed);
  const LabelGrid other = random_labels(seed, 1);
  const NamedData operand("other", image_from(other));
  const auto on_two = [&](Arguments arguments) {
    arguments.set("label", std::vector{2.0});
    return labels_in(run("tidy", image_from(grid), arguments));
  };
  const auto added = on_two({{"add", operand}, {"other-label", 1}});
  const auto less = on_two({{"subtract", operand}});
  const auto shared = on_two({{"intersect", operand}, {"other-label", 1}});
  const auto taken = on_two({{"values", operand}, {"threshold", Interval{1, 2}}});
  for (std::int64_t i = 0; i < grid.size.count(); ++i) {
    const Label own = grid.labels[i];
    const Label theirs = other.labels[i];
    CHECK(added[i] == (theirs == 1 ? 2 : own));
    CHECK(less[i] == (own == 2 && theirs != 0 ? 0 : own));
    CHECK(shared[i] == (own == 2 && theirs != 1 ? 0 : own));
    CHECK(taken[i] == (own == 0 && (theirs == 1 || theirs == 2) ? 2 : own));
  }
  const Image split = output(run("tidy", image_from(grid), {{"split", true}}));
  CHECK(std::ssize(runs_by_label(split)) == connected_parts(image_from(grid)));
  CHECK(connected_parts(split) == connected_parts(image_from(grid)));
}

TEST_CASE("a tube is filled slice by slice, and a hole in an inner label goes to that one") {
  const auto radius = [](Voxel at) { return std::max(std::abs(at.x - 6), std::abs(at.y - 6)); };
  const Image tubes = image_of(SampleType::uint8, {13, 13, 5}, [&](Voxel at) {
    return radius(at) == 5 ? 1 : radius(at) == 2 ? 2 : 0;
  });
  CHECK(run("tidy", tubes, {{"fill-holes", true}}).result.number("changed_voxels") == 0);
  const Image filled = output(run("tidy", tubes, {{"fill-slices", true}}));
  CHECK(largest_difference(filled, image_of(SampleType::uint8, {13, 13, 5}, [&](Voxel at) {
                             return radius(at) > 5 ? 0 : radius(at) > 2 ? 1 : 2;
                           })) == 0);
}

TEMPLATE_TEST_CASE("the slices between drawn ones are filled, along whichever axis they lie", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const Image ball = ball_at({}, 20);
  for (int axis = 0; axis < 3; ++axis)
    CHECK(dice(output(run("tidy", every_fourth_slice(ball, axis), {{"interpolate", true}}, device)), 1, ball, 1) >
          0.95);

  const auto in_vessel = [](Voxel at) { return std::hypot(at.x - 2 * at.z - 5, at.y - 8) < 3; };
  const Image vessel = image_of(SampleType::uint8, {50, 16, 18}, in_vessel);
  CHECK(dice(output(run("tidy", every_fourth_slice(vessel, 2), {{"interpolate", true}}, device)), 1, vessel, 1) > 0.95);

  const Image pair = image_of(SampleType::uint8, {30, 8, 8}, [](Voxel at) { return at.x < 8 || at.x > 20; });
  const TaskResult untouched = run("tidy", pair, {{"interpolate", true}}, device).result;
  CHECK(untouched.number("changed_voxels") == 0);
  CHECK_THAT(untouched.warnings.at(0), ContainsSubstring("empty slices"));
}

TEMPLATE_TEST_CASE("Dice and surface distances match plain searches", "", OnCpu, OnGpu) {
  const int seed = GENERATE(range(0, 8));
  CAPTURE(seed);
  const LabelGrid first = random_labels(seed);
  const LabelGrid second = random_labels(seed, 1);
  const Image found = image_from(first);
  const Image wanted = image_from(second);
  const Outcome outcome = run("compare", {{{"found", found}, {"wanted", wanted}}, {}}, TestType::device());
  const std::vector<Column> columns = outcome.result.get<Table>("agreement").columns;
  CHECK_THAT(columns[2].values[0], WithinAbs(dice(found, 1, wanted, 1), 1e-12));
  const std::vector<double> distances = reference::surface_distances(first, second, 1);
  const auto count = static_cast<double>(distances.size());
  CHECK_THAT(columns[5].values[0], WithinAbs(std::reduce(distances.begin(), distances.end()) / count, 1e-5));
  const auto below = static_cast<std::size_t>(0.95 * (count - 1));
  CHECK(std::clamp(columns[6].values[0], distances[below] - 1e-5, distances[below + 1] + 1e-5) == columns[6].values[0]);
  CHECK_THAT(columns[7].values[0], WithinAbs(distances.back(), 1e-5));
  const std::vector<double> differences = values_of(output(outcome, "differences"));
  for (std::size_t i = 0; i < differences.size(); ++i) {
    const Label own = first.labels[i];
    const Label theirs = second.labels[i];
    CHECK(differences[i] == (own == theirs ? 0 : theirs == 0 ? 1 : own == 0 ? 2 : 3));
  }
}

TEMPLATE_TEST_CASE("labels that lie far apart are measured too", "", OnCpu, OnGpu) {
  const auto dot_at = [](Voxel place) {
    return image_of(SampleType::uint8, {90, 70, 5}, [=](Voxel at) { return at == place; });
  };
  const Outcome outcome =
      run("compare", {{{"a", dot_at({2, 3, 1})}, {"b", dot_at({82, 63, 1})}}, {}}, TestType::device());
  CHECK(outcome.result.number("dice") == 0);
  CHECK(outcome.result.get<Table>("agreement").columns[5].values[0] == 100);
}

TEST_CASE("a label's details match sorting, all pairs, and a ball") {
  const int seed = GENERATE(range(0, 8));
  const LabelGrid grid = random_labels(seed);
  Random random(seed);
  const Image measured = image_of(
      SampleType::int16, grid.size, [&](Voxel) { return random.below(900) - 400; }, Geometry::patient(grid.sides));
  std::vector<double> values;
  double diameter = 0;
  for (std::int64_t a = 0; a < grid.size.count(); ++a) {
    if (grid.labels[a] != 1) continue;
    values.push_back(measured.value(grid.size.voxel(a)));
    for (std::int64_t b = 0; b < a; ++b) diameter = std::max(diameter, grid.labels[b] == 1 ? grid.distance(a, b) : 0);
  }
  std::ranges::sort(values);
  const LabelDetails details = details_of(runs_by_label(image_from(grid)).at(1), measured);
  CHECK(details.minimum == values.front());
  CHECK(details.maximum == values.back());
  CHECK(details.median == (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2);
  CHECK_THAT(details.diameter, WithinRel(diameter, 1e-9));

  const Image ball = ball_at({0.3, 0, 0.2}, 12.0 + seed);
  CHECK_THAT(details_of(runs_of(ball), ball).surface, WithinRel(4 * M_PI * std::pow(12 + seed, 2), 0.04));
}

TEST_CASE("a label that lies under another is cleaned and compared whole") {
  const auto band = [](Label label, int from, int to) {
    return image_of(SampleType::uint8, {20, 5, 5}, [=](Voxel at) { return at.x >= from && at.x < to ? label : 0; });
  };
  const Image liver = band(1, 2, 18);
  Image both = liver;
  paint_runs(both, runs_of(band(2, 5, 8)));
  keep_covered(both, runs_by_label(liver));
  const Image cleaned = output(run("tidy", Labels{both}, {{"keep-largest", true}}));
  CHECK(voxels_in(whole_shapes(cleaned).at(1)) == 16 * 25);
  CHECK(values_of(cleaned) == values_of(both));
  const Request pair{{{"both", Labels{both}}, {"liver", Labels{liver}}}, {{"roi", Rectangle{{0, 10}, {0, 5}}}}};
  CHECK(run("compare", pair).result.number("dice") == 0.5);
}

}  // namespace tessera::test
