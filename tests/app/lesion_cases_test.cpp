// Real tumours from strokes, and real visits of patients with multiple sclerosis.
#include "core/image/mask.hpp"
#include "core/image/resample.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/drawing.hpp"
#include "tests/app/program.hpp"

namespace tessera::test {
namespace {

Image visit(const std::string& patient, const char* part) {
  return open(real_data("lesions/visits/" + patient + "_" + part + ".nii.gz"));
}

Outcome changed(const Image& first, const Image& second) { return run("change", {{{"a", first}, {"b", second}}, {}}); }

/// Turned, moved and shaded, under Rician noise of a twentieth of its tissue.
Image rescanned(const Image& scan) {
  const Extent size = scan.size();
  const Affine to_world = scan.geometry().to_world;
  const Vec3 middle = to_world(centre_of({size.x / 2, size.y / 2, size.z / 2}));
  const auto place = [&](Voxel at) {
    const Vec3 point = to_world(centre_of(at));
    return point + cross({0.07, -0.035, 0.05}, point - middle) + Vec3{2, -3, 1.5};
  };
  const Image moved = resampled(scan, scan, place, Interpolation::linear);
  const double noise = 0.05 * 1.3 * percentiles(scan, 0, 0.8).high;
  return image_on(scan, SampleType::float32, [&](Voxel at) {
    const double x = 2.0 * at.x / size.x - 1;
    const double y = 2.0 * at.y / size.y - 1;
    const double gain = 1.3 * std::exp(0.15 * x + 0.1 * (2.0 * at.z / size.z - 1) - 0.15 * (x * x + y * y));
    const double signal = std::isnan(moved.value(at)) ? 0 : gain * moved.value(at);
    return std::hypot(signal + noise * drawing::normal(2 * size.offset(at)),
                      noise * drawing::normal(2 * size.offset(at) + 1));
  });
}

/// Points 16 mm apart or more, around which the brain is deep and even.
std::vector<Vec3> even_places(const Image& scan, int count) {
  const Image brain = output(run("brain", scan), "mask");
  const double usual = sum_labels(brain, scan).of(1).mean();
  const auto is_even = [&](Vec3 point) {
    for (std::int64_t i = 0; i < 27; ++i) {
      const Vec3 way = centre_of(Extent{3, 3, 3}.voxel(i)) - Vec3{1, 1, 1};
      const auto near = voxel_at(scan, point + way * 3);
      const auto far = voxel_at(scan, point + way * 10);
      if (!near || !far || brain.value(*far) == 0 || std::abs(scan.value(*near) / usual - 1) > 0.2) return false;
    }
    return true;
  };
  std::vector<Vec3> places;
  for (Random random(1); std::ssize(places) < count;) {
    const Vec3 point =
        scan.geometry().to_world(centre_of(random.voxel_in(scan.size())) + Vec3{0, 0, random.between(-0.5, 0.5)});
    if (is_even(point) && std::ranges::all_of(places, [&](Vec3 other) { return length(other - point) > 16; }))
      places.push_back(point);
  }
  return places;
}

}  // namespace

TEST_CASE("fifteen real tumours and lesions come from strokes", "[real]") {
  std::vector<double> scores;
  for (const auto& file : std::filesystem::directory_iterator(real_data("lesions/strokes"))) {
    const std::string path = file.path();
    if (!path.ends_with("_image.nii.gz")) continue;
    const auto part = [&](const char* name) {
      return as_labels(open(path.substr(0, path.rfind('_') + 1) + name + ".nii.gz"));
    };
    const Outcome outcome = run("strokes", open(path), {{"strokes", NamedData("strokes", part("strokes"))}});
    scores.push_back(dice(output(outcome), 1, part("labels"), 1));
  }
  CHECK(scores.size() == 15);
  CHECK(mean_of(scores) >= 0.79);
}

TEST_CASE("change finds real new and growing lesions between two raw FLAIRs, with few false candidates", "[real]") {
  const auto [patient, least] = GENERATE(std::pair("p01", 0.55), std::pair("p03", 0.33));
  const Outcome outcome = changed(visit(patient, "first"), visit(patient, "second"));
  const Image truth = binarised(visit(patient, "truth"));
  const SumsByLabel hits = sum_labels(output(outcome, "lesions"), truth);
  CHECK(dice(binarised(output(outcome, "lesions")), 1, truth, 1) >= least);
  CHECK(std::ranges::count(labels_present(hits), 0.0, [&](Label label) { return hits.of(label).sum; }) <= 10);
  CHECK(hits.of(1).sum > 0);
  CHECK(outcome.result.warnings.empty());
}

TEST_CASE("a real scan against itself, moved, noised and shaded, has at most one candidate", "[real]") {
  const Image scan = visit(GENERATE("p01", "p03"), "first");
  CHECK(changed(scan, rescanned(scan)).result.number("candidates") <= 1);
}

TEST_CASE("balls of 6 mm that are planted in a real second visit are found", "[real]") {
  const std::string patient = GENERATE("p01", "p03");
  const Image first = visit(patient, "first");
  const Image second = visit(patient, "second");
  const std::vector<Vec3> places = even_places(second, 20);
  const auto ball_at = [&](Vec3 index) {
    const Vec3 point = second.geometry().to_world(index);
    return std::ranges::find_if(places, [&](Vec3 place) { return length(place - point) < 3; }) - places.begin() + 1;
  };
  const Image planted = image_on(second, SampleType::float32, [&](Voxel at) {
    double gain = 1;
    for (const double height : {-0.33, 0.0, 0.33})
      gain += ball_at(centre_of(at) + Vec3{0, 0, height}) <= 20 ? 0.4 / 3 : 0;
    return gain * second.value(at);
  });
  const Image balls = image_on(second, SampleType::uint8, [&](Voxel at) { return ball_at(centre_of(at)) % 21; });
  const Image candidates = output(changed(first, planted), "lesions");
  const Request back{{{"b", second}, {"a", first}}, {{"model", "affine"}, {"labels", NamedData("found", candidates)}}};
  const SumsByLabel hits = sum_labels(balls, output(run("register", back), "warped_labels"));
  CHECK(std::ranges::count_if(labels_present(hits), [&](Label ball) { return hits.of(ball).sum > 0; }) >= 19);
}

TEST_CASE("real scans of different patients or contrasts are called so", "[real]") {
  const auto reason = [](const std::string& first, const std::string& second) {
    return figure<std::string>(changed(open(real_data(first + ".nii.gz")), open(real_data(second + ".nii.gz"))),
                               "reason");
  };
  CHECK_THAT(reason("lesions/visits/p01_first", "lesions/visits/p03_second"), ContainsSubstring("different patients"));
  CHECK_THAT(reason("patients/p01_1_flair", "patients/p01_1_t1w"), ContainsSubstring("have different contrasts"));
  CHECK_THAT(reason("patients/p01_2_flair", "patients/p01_2_t2w"), ContainsSubstring("have different contrasts"));
}

}  // namespace tessera::test
