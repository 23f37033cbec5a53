#include <catch2/generators/catch_generators.hpp>
#include <sstream>

#include "core/image/resample.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/overlap.hpp"
#include "tests/app/program.hpp"
#include "tests/app/regions.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Json register_files(const std::string& fixed, const std::string& moving, const io::Path& folder,
                    std::vector<std::string> words = {}) {
  words.insert(words.begin(), {"register", real_data(fixed), real_data(moving), "--device", "both"});
  const Json report = report_of(words, folder);
  CAPTURE(fixed, report["results"]);
  CHECK(report["results"]["jacobian_min"] > 0);
  CHECK(report["results"]["reliable"] == true);
  check_devices_agreed(report);
  return report["results"];
}

void register_case(const std::string& name, const io::Path& folder, const std::vector<std::string>& words = {}) {
  register_files("cases/" + name + "_fixed.nii.gz", "cases/" + name + "_moving.nii.gz", folder, words);
}

void register_patient(const std::string& fixed, const std::string& moving, const io::Path& folder,
                      const std::vector<std::string>& words = {}) {
  register_files("patients/" + fixed + ".nii.gz", "patients/" + moving + ".nii.gz", folder, words);
}

/// In ascending order, for a table whose rows are a fixed point and its place in the moving image.
std::vector<double> landmark_errors(const std::string& landmarks, const io::Path& folder) {
  const Image field = open(folder / "displacement.nii.gz");
  std::string table = read_text(real_data(landmarks));
  const bool flat = table.find('z') == std::string::npos;
  std::ranges::replace(table, ',', ' ');
  std::istringstream rows(table.substr(table.find('\n')));
  const auto read = [&](Vec3& point) { return rows >> point.x >> point.y && (flat || rows >> point.z); };
  std::vector<double> errors;
  for (Vec3 from, to; read(from) && read(to);)
    errors.push_back(length(from + vector_at(field, field.geometry().to_world.inverse()(from)) - to));
  std::ranges::sort(errors);
  return errors;
}

/// The mean Dice coefficient of the labels that both patients have, after carrying the moving one's across.
double dice_after(const std::string& fixed, const std::string& moving) {
  const TemporaryFolder folder;
  const io::Path labels = real_data("patients/" + moving + "_labels.nii.gz");
  register_patient(fixed, moving, folder.path(), {"--labels", labels});
  return dice_of_regions(open(folder / "warped_labels.nii.gz"), open(real_data("patients/" + fixed + "_labels.nii.gz")),
                         open(labels));
}

}  // namespace

TEST_CASE("registration finds the landmarks of real scans", "[real]") {
  const auto [name, most] =
      GENERATE(table<std::string, double>({{"reg3d_t1_t1", 0.25}, {"reg3d_t1_t2", 0.65}, {"reg2d_t1_pd", 0.58}}));
  const TemporaryFolder folder;
  register_case(name, folder.path(), {"--force", GENERATE(as<std::string>(), "auto", "mi")});
  CAPTURE(name);
  CHECK(mean_of(landmark_errors("cases/" + name + "_landmarks.csv", folder.path())) <= most);
}

TEST_CASE("scans of one visit stay aligned under the rigid model", "[real]") {
  std::vector<double> errors;
  for (const std::string moving : {"p01_1_t1w", "p01_2_t2w", "p04_1_t1w", "p12_2_t2w"}) {
    const TemporaryFolder folder;
    register_patient(moving.substr(0, 6) + "flair", moving, folder.path(), {"--model", "rigid"});
    errors.push_back(mean_of(landmark_errors("patients/rigid_" + moving + "_landmarks.csv", folder.path())));
  }
  CHECK(mean_of(errors) <= 0.7);
}

TEST_CASE("two people's brains are registered with no flags", "[real]") {
  CHECK(dice_after("oasis1000", "oasis1001") + dice_after("oasis1002", "oasis1003") >= 2 * 0.61);
}

TEST_CASE("the inverse between two people's brains leads back, either way round", "[real]") {
  const TemporaryFolder folder;
  register_patient("oasis1000", "oasis1001", folder.path(), {"--inverse"});
  const Image forward = open(folder / "displacement.nii.gz");
  const Image inverse = open(folder / "inverse_displacement.nii.gz");
  for (const auto& [name, there, back] : {std::tuple{"oasis1000", forward, inverse}, {"oasis1001", inverse, forward}}) {
    const Image brain = open(real_data("patients/" + std::string(name) + "_labels.nii.gz"));
    const Affine to_back = back.geometry().to_world.inverse();
    std::vector<double> errors;
    for (std::int64_t i = 0; i < brain.size().count(); i += 37) {
      const Voxel at = brain.size().voxel(i);
      if (brain.value(at) == 0) continue;
      const Vec3 step = vector_at(there, centre_of(at));
      errors.push_back(length(step + vector_at(back, to_back(there.geometry().to_world(centre_of(at)) + step))));
    }
    CHECK(mean_of(errors) <= 0.1);
  }
}

TEST_CASE("a beating heart is registered with no flags", "[real]") {
  CHECK(dice_after("heart_001_es", "heart_001_ed") + dice_after("heart_061_es", "heart_061_ed") >= 2 * 0.78);
}

TEST_CASE("most of a heart's contraction is found, whichever phase is fixed", "[real]") {
  const auto [name, end] =
      GENERATE(table<std::string, int>({{"acdc_022", 1}, {"acdc_061", 1}, {"acdc_063", 1}, {"echo_2ch", 17}}));
  const bool systole_fixed = GENERATE(true, false);
  const std::string stem = real_data("series/cines/" + name + "_cine.nii.gz").parent_path() / name;
  const TemporaryFolder folder;
  for (const auto& [phase, frame] : {std::pair{"diastole.nii", 0}, {"systole.nii", end}})
    REQUIRE(cli({"convert", stem + "_cine.nii.gz", folder / phase, "--frame", std::to_string(frame)}).status == 0);
  const Image full = as_labels(open(stem + "_start.nii.gz"));
  const Image emptied = as_labels(open(stem + "_end.nii.gz"));
  report_of({"register", folder / (systole_fixed ? "systole.nii" : "diastole.nii"),
             folder / (systole_fixed ? "diastole.nii" : "systole.nii"), "--labels",
             stem + (systole_fixed ? "_start.nii.gz" : "_end.nii.gz")},
            folder / "out");
  const Image carried = open(folder / "out/warped_labels.nii.gz");
  const auto cavity = [](const Image& labels) { return static_cast<double>(count_of(labels, 1)); };
  const double found = 1 - cavity(systole_fixed ? carried : emptied) / cavity(systole_fixed ? full : carried);
  CAPTURE(name, systole_fixed);
  CHECK_THAT(found, WithinRel(1 - cavity(emptied) / cavity(full), systole_fixed ? 0.25 : 0.12));
}

TEST_CASE("a cavity that empties inside a still body is followed") {
  const auto chest = [](double radius) {
    Random random(static_cast<int>(radius));
    const auto value = [&](Voxel at) {
      const double from_heart = std::hypot(at.x - 50, at.y - 44, 2.0 * (at.z - 8));
      const double body = at.x < 22 ? 900 : 150 + 130 * std::sin(at.x / 4.0) * std::sin(at.y / 5.0);
      return (from_heart < radius ? 600 : from_heart < 16 ? 150 : body) + random.between(-15, 15);
    };
    return image_of(SampleType::float32, {96, 96, 16}, value, Geometry::patient({2, 2, 4}));
  };
  const Image warped = output(run("register", Request{{{"systole", chest(7)}, {"diastole", chest(12)}}, {}}), "warped");
  const auto blood = [](const Image& image) {
    return image_of(SampleType::uint8, image.size(), [&](Voxel at) { return at.x > 26 && image.value(at) > 400; });
  };
  CHECK(dice(blood(warped), 1, blood(chest(7)), 1) > 0.85);
}

TEST_CASE("lungs and tissue sections are registered with no flags", "[real]") {
  const TemporaryFolder folder;
  register_patient("lung_fixed", "lung_moving", folder / "lung");
  CHECK(mean_of(landmark_errors("patients/lung.csv", folder / "lung")) <= 1.4);
  for (const auto& [tissue, stain, most] :
       {std::tuple{"histology_kidney", "_pancytokeratin", 1.8}, {"histology_lesion", "_prospc", 2.6}}) {
    const std::string name = tissue;
    register_patient(name + "_he", name + stain, folder / name);
    const std::vector<double> errors = landmark_errors("patients/" + name + ".csv", folder / name);
    CHECK(errors[errors.size() / 2] <= most);
  }
}

TEST_CASE("a follow-up shrinks one way as much as it grows the other", "[real]") {
  const auto mean_jacobian = [](const std::string& fixed, const std::string& moving) {
    const TemporaryFolder folder;
    register_patient(fixed, moving, folder.path());
    const Image brain = as_labels(open(real_data("patients/" + fixed + "_mask.nii.gz")));
    return sum_labels(brain, open(folder / "jacobian.nii.gz")).of(1).mean();
  };
  CHECK_THAT(mean_jacobian("p01_1_flair", "p01_2_flair") * mean_jacobian("p01_2_flair", "p01_1_flair"),
             WithinAbs(1, 0.003));
}

TEST_CASE("the offset between two dates of a scene is found in metres", "[real]") {
  const auto [moving, east, north] =
      GENERATE(table<std::string, double, double>({{"2003", 0, 0}, {"2003_crop", 0, 0}, {"2003_shift", 78, 54}}));
  const TemporaryFolder folder;
  const Json results = register_files("geo/labelled/taizhou/2000.tif", "geo/labelled/taizhou/" + moving + ".tif",
                                      folder.path(), {"--model", GENERATE(as<std::string>(), "shift", "rigid")});
  const std::vector<double> offset = results["offset_m"];
  CHECK(std::hypot(offset[0] - east, offset[1] - north) < 0.2 * 30);
}

TEST_CASE("bands that are chosen for a scene are chosen for its partner too", "[real]") {
  const TemporaryFolder folder;
  const std::vector<double> offset = register_files("geo/labelled/taizhou/2000.tif", "geo/labelled/taizhou/2003.tif",
                                                    folder.path(), {"--model", "shift", "--bands", "4"})["offset_m"];
  CHECK(std::hypot(offset[0], offset[1]) < 0.25 * 30);
}

TEST_CASE("a section that lies turned is found", "[real]") {
  const TemporaryFolder folder;
  const std::string place = "faults/reports/histology_turned/";
  register_files(place + "fixed.tif", place + "moving.tif", folder.path());
  const std::vector<double> fixed = values_of(open(real_data(place + "fixed.tif")));
  const std::vector<double> warped = values_of(open(folder / "warped.tif"));
  std::vector<double> gaps;
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (std::isfinite(warped[i])) gaps.push_back(std::abs(warped[i] - fixed[i]));
  }
  CHECK(gaps.size() > fixed.size() * 3 / 4);
  CHECK(mean_of(gaps) < 3);
}

TEST_CASE("a disc flows into a C without folding", "[real]") {
  const TemporaryFolder folder;
  register_case("circle_to_c", folder.path(), {"--force", GENERATE(as<std::string>(), "auto", "difference", "mi")});
  const auto shape = [](const Image& image) {
    return image_of(SampleType::uint8, image.size(),
                    [&, half = summarise(image).max / 2](Voxel at) { return image.value(at) > half; });
  };
  CHECK(dice(shape(open(folder / "warped.nii.gz")), 1, shape(open(real_data("cases/circle_to_c_fixed.nii.gz"))), 1) >=
        0.99);
}

TEST_CASE("every pair of hippocampi overlaps better after registration", "[real]") {
  double mean = 0;
  for (const std::string name : {"hippo_001_003", "hippo_004_006", "hippo_007_008"}) {
    const TemporaryFolder folder;
    const io::Path labels = real_data("cases/" + name + "_moving_labels.nii.gz");
    register_case(name, folder.path(), {"--labels", labels});
    const auto score =
        [truth = as_labels(open(real_data("cases/" + name + "_fixed_labels.nii.gz")))](const io::Path& path) {
          return (dice(as_labels(open(path)), 1, truth, 1) + dice(as_labels(open(path)), 2, truth, 2)) / 2;
        };
    CHECK(score(folder / "warped_labels.nii.gz") > score(labels));
    mean += score(folder / "warped_labels.nii.gz") / 3;
  }
  CHECK(mean >= 0.81);
}

}  // namespace tessera::test
