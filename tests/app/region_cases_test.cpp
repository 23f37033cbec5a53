#include "io/formats/nifti/nifti.hpp"
#include "tests/app/program.hpp"

namespace tessera::test {

TEST_CASE("grow takes negative ranges and seeds with their own labels") {
  const TemporaryFolder folder;
  io::write_nifti(image_of(SampleType::int16, {6, 1, 1}, [](Voxel at) { return 100 * at.x - 300; }), folder / "a.nii");
  const Json report =
      report_of({"grow", "--seed", "1,0,0", "--seed", "5,0,0,9,100,200", folder / "a.nii", "--range", "-200,-100"},
                folder / "out");
  CHECK(report["results"]["voxels"] == 4);
  CHECK(values_of(open(folder / "out/labels.nii.gz")) == std::vector<double>{0, 1, 1, 0, 9, 9});
  CHECK(cli({"grow", folder / "a.nii", "-o", folder / "out", "--seed", "6,0,0"}).status == 1);
  CHECK(cli({"grow", folder / "a.nii", "-o", folder / "out"}).status == 2);
}

TEST_CASE("growing and the watershed count as ITK does on a real head", "[real]") {
  const TemporaryFolder folder;
  const std::string head = real_data("cases/head256.nii.gz");
  const auto results = [&](std::vector<std::string> words) {
    words.insert(words.end(), {head, "--device", "both"});
    const Json report = report_of(words, folder.path());
    check_devices_agreed(report);
    return report["results"];
  };
  std::vector<std::string> grow{"grow", "--range", "100,125"};
  for (const char* seed : {"109,97,145", "163,113,137", "152,113,155", "101,97,136", "161,112,117", "167,94,105"})
    grow.insert(grow.end(), {"--seed", seed});
  CHECK(results(grow)["voxels"] == 646'668);
  CHECK(results({"watershed", "--gradient", "morphological", "--depth", "10"})["regions"] == 10'080);
  CHECK(results({"watershed", "--gradient", "morphological", "--depth", "0"})["regions"] == 230'430);
  CHECK(connected_parts(open(folder / "labels.nii.gz")) == 230'430);
}

}  // namespace tessera::test
