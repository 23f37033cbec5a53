#include "core/labels/overlap.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"

namespace tessera::test {

TEST_CASE("six organs come from strokes on a real CT and MR", "[real]") {
  const auto [name, least] = GENERATE(std::pair("ct", 0.92), std::pair("mr", 0.895));
  const auto file = [&](const char* part) {
    return real_data(std::string("patients/strokes_") + name + "_" + part + ".nii.gz");
  };
  const TemporaryFolder folder;
  const Json report =
      report_of({"strokes", file("image"), "--strokes", file("strokes"), "--device", "both"}, folder / "found");
  check_devices_agreed(report);
  CHECK(report["parameters"]["background"] == 7);
  const Json compared = report_of({"compare", folder / "found/labels.nii.gz", file("labels")}, folder / "compared");
  CHECK(compared["results"]["dice"] > least);
  CHECK(read_text(folder / "compared/agreement.csv")
            .starts_with("label,name,dice,volume (mL),reference volume (mL),mean surface"));
}

TEST_CASE("a real liver comes back from every fourth slice", "[real]") {
  const Image truth = as_labels(open(real_data("patients/strokes_ct_labels.nii.gz")));
  const TemporaryFolder folder;
  const auto drawn = [&](Voxel at) { return (truth.size().z - 1 - at.z) % 4 == 0 && truth.value(at) == 1; };
  io::write_nifti(image_on(truth, SampleType::uint8, drawn), folder / "drawn.nii");
  report_of({"tidy", folder / "drawn.nii", "--interpolate"}, folder / "out");
  CHECK(dice(as_labels(open(folder / "out/labels.nii.gz")), 1, truth, 1) > 0.97);
}

TEST_CASE("names and colours pass through tidy, and each label gets a mesh of its own") {
  const TemporaryFolder folder;
  const Image blocks = image_of(SampleType::uint8, {12, 8, 8}, [](Voxel at) {
    return at.x < 4 ? 1 : at.x > 7 ? 3 : 0;
  });
  io::save({"organs", Labels{blocks, {{1, {"Left/kidney", 0x102030}}, {3, {"Spleen", 0xA0B0C0}}}}}, {},
           folder / "organs.nii.gz");
  io::write_nifti(image_of(SampleType::int16, blocks.size(), [](Voxel at) { return 10 * at.x; }), folder / "scan.nii");
  report_of({"tidy", folder / "organs.nii.gz", "--margin", "-1", "--values", folder / "scan.nii"}, folder / "out");
  CHECK_THAT(read_text(folder / "out/statistics.csv"),
             ContainsSubstring("3,Spleen,#a0b0c0,192,0.192,100,8.164965809,90,110,100,"));
  report_of({"tidy", folder / "organs.nii.gz", "--margin", "-1"}, folder / "plain");
  CHECK_THAT(read_text(folder / "plain/statistics.csv"), ContainsSubstring("192,0.192,,,,,,"));

  REQUIRE(cli({"convert", folder / "out/labels.nii.gz", folder / "mesh.stl"}).status == 0);
  CHECK_THAT(read_text(folder / "mesh_3_Spleen.stl").substr(0, 80), ContainsSubstring("COLOR=\xA0\xB0\xC0\xFF Spleen"));
  CHECK(file_size(folder / "mesh_1_Left-kidney.stl") + file_size(folder / "mesh_3_Spleen.stl") ==
        file_size(folder / "mesh.stl") + 84);
  write_text(folder / "mesh_2_mine.stl", "the user's own");
  io::save({"one", Labels{image_of(SampleType::uint8, {4, 4, 4}, [](Voxel) { return 1; })}}, {}, folder / "mesh.stl");
  CHECK_FALSE(exists(folder / "mesh_3_Spleen.stl"));
  CHECK(exists(folder / "mesh_2_mine.stl"));
}

}  // namespace tessera::test
