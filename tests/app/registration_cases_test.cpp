#include <catch2/generators/catch_generators.hpp>
#include <sstream>

#include "core/image/resample.hpp"
#include "core/labels/overlap.hpp"
#include "tests/app/program.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

void register_case(const std::string& name, const io::Path& folder, std::vector<std::string> words = {}) {
  words.insert(words.begin(), {"register", real_data("cases/" + name + "_fixed.nii.gz"),
                               real_data("cases/" + name + "_moving.nii.gz"), "--device", "both"});
  const Json report = report_of(words, folder);
  CHECK(report["results"]["jacobian_min"] > 0);
  CHECK(report.value("agreement", 1.0) == 1);
}

}  // namespace

TEST_CASE("registration finds the landmarks of real scans", "[real]") {
  const auto [name, most] =
      GENERATE(table<std::string, double>({{"reg3d_t1_t1", 0.25}, {"reg3d_t1_t2", 0.65}, {"reg2d_t1_pd", 0.58}}));
  const TemporaryFolder folder;
  register_case(name, folder.path());
  const Image field = open(folder / "displacement.nii.gz");
  std::string table = read_text(real_data("cases/" + name + "_landmarks.csv"));
  std::ranges::replace(table, ',', ' ');
  std::istringstream rows(table.substr(table.find('\n')));
  double error = 0, count = 0;
  for (Vec3 from, to; rows >> from.x >> from.y >> from.z >> to.x >> to.y >> to.z; ++count) {
    error += length(from + vector_at(field, field.geometry().to_world.inverse()(from)) - to);
  }
  CAPTURE(name);
  CHECK(error / count <= most);
}

TEST_CASE("a disc flows into a C without folding", "[real]") {
  const TemporaryFolder folder;
  register_case("circle_to_c", folder.path(), {"--force", GENERATE(as<std::string>(), "difference", "mi")});
  const auto shape = [](const Image& image) {
    return image_of(SampleType::uint8, image.size(),
                    [&, half = std::ranges::max(values_of(image)) / 2](Voxel at) { return image.value(at) > half; });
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
