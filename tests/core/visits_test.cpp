// Change between two volumes, and the review of its candidates.
#include "app/catalogue.hpp"
#include "core/base/text.hpp"
#include "core/document/candidates.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/crop.hpp"
#include "core/image/mask.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/lesions.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Outcome change_between(const Image& first, const Image& second, const Arguments& arguments = {},
                       DeviceChoice device = DeviceChoice::cpu, int threads = 0) {
  return run("change", {{{"first", first}, {"second", second}}, arguments}, device, threads);
}

std::vector<std::string> kinds_in(const Outcome& outcome) {
  return outcome.result.get<Table>("table").columns.at(1).words;
}

}  // namespace

TEMPLATE_TEST_CASE("change finds the lesions that came, grew and went, and not the one that stayed", "", OnCpu, OnGpu) {
  const LesionPhantom phantom = lesion_phantom(1.5);
  const Outcome outcome = change_between(phantom.visits.image, phantom.visits.partner, {}, TestType::device());
  CHECK(outcome.result.warnings.empty());
  const std::vector<std::string> kinds = kinds_in(outcome);
  CHECK(std::multiset(kinds.begin(), kinds.end()) == std::multiset<std::string>{"enlarging", "gone", "new"});
  CHECK(kinds.at(0) == "enlarging");
  CHECK(dice(binarised(output(outcome, "lesions")), 1, phantom.change, 1) > 0.7);
  // The balls are 320 above the white matter, in the first scan's units.
  const SumsByLabel sums = sum_labels(phantom.visits.truth, output(outcome, "difference"));
  CHECK_THAT(sums.of(3).mean(), WithinAbs(-260, 70));
  CHECK_THAT(sums.of(2).mean(), WithinAbs(0, 25));
  CHECK_THAT(sum_labels(phantom.visits.truth, output(outcome, "aligned")).of(1).mean(), WithinAbs(880, 50));
}

TEST_CASE("change of volumes is the same on any number of threads, and nearly so on the GPU") {
  const Phantom visits = lesion_phantom(2.5).visits;
  const Outcome one = change_between(visits.image, visits.partner, {}, DeviceChoice::cpu, 1);
  const Outcome five = change_between(visits.image, visits.partner, {}, DeviceChoice::cpu, 5);
  CHECK(largest_difference(output(one, "difference"), output(five, "difference")) == 0);
  require_gpu();
  CHECK(change_between(visits.image, visits.partner, {}, DeviceChoice::both).agreement.value().share > 0.97);
}

TEMPLATE_TEST_CASE("a scan against itself has no candidate, and is not called unchanged", "", OnCpu, OnGpu) {
  const Image scan = lesion_phantom(2.5).visits.image;
  const Outcome outcome = change_between(scan, scan, {{"aligned", GENERATE(false, true)}}, TestType::device());
  CHECK(outcome.result.number("candidates") == 0);
  CHECK_THAT(outcome.result.summary, ContainsSubstring("does not rule out change"));
}

TEMPLATE_TEST_CASE("a mask or a box limits the search, and what the second scan lacks is told", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const Phantom visits = lesion_phantom(2).visits;
  const Extent size = visits.image.size();
  const Image right = image_on(visits.image, SampleType::uint8, [&](Voxel at) {
    return visits.image.geometry().to_world(centre_of(at)).x < 0 && std::abs(at.z - size.z * 0.6) < size.z / 6.0;
  });
  const auto with = [&](const Image& second, const Arguments& arguments) {
    return change_between(visits.image, second, arguments, device);
  };
  CHECK(kinds_in(with(visits.partner, {{"mask", NamedData("right", right)}})).at(0) == "gone");
  const Rectangle everything{{0, size.x - 1.0}, {0, size.y - 1.0}};
  CHECK(kinds_in(with(visits.partner, {{"roi", everything}})) == kinds_in(with(visits.partner, {})));
  const Outcome cut = with(cropped(visits.partner, {{0, 0, size.z * 2 / 5}, {size.x, size.y, size.z * 3 / 5}}), {});
  CHECK_THAT(joined(cut.result.warnings), ContainsSubstring("outside the second scan"));
}

TEMPLATE_TEST_CASE("in a CT of the body a dark lesion is found in HU, and called unchecked", "", OnCpu, OnGpu) {
  const Phantom torso = torso_phantom(3);
  const Runs liver = runs_by_label(torso.truth).at(4);
  Vec3 middle;
  for (const LabelRun& run : liver)
    middle = middle + centre_of(torso.truth.size().voxel(run.first + run.count / 2)) *
                          (1.0 * run.count / static_cast<double>(voxels_in(liver)));
  Random random(1);
  const Image later = image_on(torso.image, SampleType::int16, [&](Voxel at) {
    return torso.image.value(at) + random.between(-15, 15) - (length(centre_of(at) - middle) < 3.5 ? 50 : 0);
  });
  const Outcome outcome = change_between(torso.image, later, {}, TestType::device());
  CHECK(kinds_in(outcome) == std::vector<std::string>{"darker"});
  CHECK(output(outcome, "lesions").value(nearest_voxel(middle)) == 1);
  CHECK_THAT(output(outcome, "difference").value(nearest_voxel(middle)), WithinAbs(-50, 15));
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("unchecked"));
}

TEST_CASE("change names different contrasts, patients and orders, and refuses what cannot be compared") {
  const Phantom visits = lesion_phantom(3).visits;
  const auto reason = [](const Image& first, const Image& second) {
    return figure<std::string>(change_between(first, second), "reason");
  };
  CHECK_THAT(reason(head_phantom(3).image, visits.partner), ContainsSubstring("different contrasts"));
  Image first = visits.image;
  Image second = visits.partner;
  first.metadata().date = "2025-01-01";
  second.metadata().date = "2024-01-01";
  CHECK_THAT(reason(first, second), ContainsSubstring("dated later"));
  first.metadata().identity.patient_id = "1";
  second.metadata().identity.patient_id = "2";
  CHECK_THAT(reason(first, second), ContainsSubstring("different patients"));
  CHECK_THROWS_WITH(change_between(first, torso_phantom(6).image), ContainsSubstring("different contrasts"));
  CHECK_THROWS_WITH(change_between(first, cropped(second, {{}, {20, 20, 1}})), ContainsSubstring("2D"));
  CHECK_THROWS_WITH(change_between(first, second, {{"scale", 5.0}}), ContainsSubstring("--scale"));
}

TEST_CASE("accepted candidates become labels with counts and volumes, and verdicts can be taken back") {
  const Image numbers =
      image_of(SampleType::uint8, {9, 10, 10}, [](Voxel at) { return at.x % 3 == 0 ? 1 + at.x / 3 : 0; });
  Document document;
  const LayerId source = document.open({"scan", numbers});
  const TaskResult result{
      {{"lesions", Labels{numbers, {{1, {"New 1"}}, {2, {"Gone 2"}}, {3, {"New 3"}}}}}}, {}, {}, {}, 0, {}, {}, {}};
  const LayerId id = document.add_results(
      source, "Change", result_layers(task_named("change"), result, measured_on(*document.find(source))));
  const auto summary = [&] { return review_summary(document, *document.find(id)); };
  for (const Label label : {1, 2, 3}) give_verdict(document, id, label, Verdict::accepted);
  CHECK(summary() == "3 accepted, 0 rejected, 0 to review.\nNew: 2, with 0.200 mL.\nGone: 1, with 0.100 mL.");
  give_verdict(document, id, 2, Verdict::rejected);
  CHECK(count_of(document.assigned(source)->image, 0) == 700);
  document.undo();
  CHECK(values_of(document.assigned(source)->image) == values_of(numbers));

  const LayerId again = document.add_results(
      source, "Change", result_layers(task_named("change"), result, measured_on(*document.find(source))));
  give_verdict(document, again, 2, Verdict::accepted);
  CHECK_THAT(review_summary(document, *document.find(again)), ContainsSubstring("Gone: 1, with 0.100 mL"));
  give_verdict(document, id, 2, Verdict::rejected);
  CHECK(count_of(document.assigned(source)->image, 4) == 100);
  document.undo();
  document.undo();
  inherit_verdicts(document, again);
  CHECK(review_summary(document, *document.find(again)) == summary());

  HandEdits edits(document, source);
  edits.remove({1});
  edits.paint({{1, 1, 1}, {1, 5, 1}}, edits.new_label());
  CHECK(summary() == "2 accepted, 1 rejected, 0 to review.\nGone: 1, with 0.100 mL.\nNew: 1, with 0.100 mL.");
}

}  // namespace tessera::test
