#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "tests/app/program.hpp"
#include "tests/app/regions.hpp"

namespace tessera::test {

namespace {

Image patient(const std::string& name) { return open(real_data("patients/" + name + ".nii.gz")); }

double millilitres(const Image& labels, double label) {
  return static_cast<double>(count_of(labels, label)) * labels.geometry().voxel_volume() / 1000;
}

}  // namespace

TEST_CASE("brain writes its files, with the names that a table gives the atlas's labels") {
  const TemporaryFolder folder;
  const Phantom brain = brain_phantom(4);
  io::write_nifti(head_phantom(4).image, folder / "head.nii");
  io::write_nifti(brain.image, folder / "atlas.nii");
  io::write_nifti(brain.truth, folder / "parts.nii");
  const bool beside = GENERATE(true, false);
  write_text(folder / (beside ? "parts.csv" : "names.csv"),
             ",Other ID,Label Name,ID,hemisphere,color\n0,7.0,\"Fluid, "
             "outer\",1,,#0000ff\n1,3.0,=cortex,2,,#00ff00\n2,9,core,3,Left,#ff0000\n");
  std::vector<std::string> words{"brain",          folder / "head.nii", "--atlas", folder / "atlas.nii",
                                 "--atlas-labels", folder / "parts.nii"};
  if (!beside) words.insert(words.end(), {"--atlas-labels-names", folder / "names.csv"});
  const Json report = report_of(words, folder / "out");
  CHECK(report["parameters"]["atlas"].size() == 1);
  CHECK(report["results"]["grey_ml"] > 300);
  for (const char* name : {"mask", "labels", "corrected", "bias", "regions"})
    CHECK(open(folder / "out" / (std::string(name) + ".nii.gz")).size() == Extent{46, 54, 44});
  CHECK_THAT(read_text(folder / "out/statistics.csv"), ContainsSubstring("White matter"));
  CHECK_THAT(read_text(folder / "out/regions.csv"),
             ContainsSubstring("2,'=cortex,") && ContainsSubstring("3,Left core,"));
}

TEST_CASE("the masks of real heads", "[real]") {
  const auto [name, least] = GENERATE(table<std::string, double>(
      {{"oasis1000", 0.96}, {"oasis1001", 0.96}, {"ms01_t1", 0.95}, {"ms04_t1", 0.95}, {"ms01_t2", 0.92}}));
  const Outcome outcome = run("brain", patient("head_" + name));
  CHECK(dice(output(outcome, "mask"), 1, as_labels(patient("head_" + name + "_mask")), 1) > least);
  // That scan lacks the top and the bottom of the brain.
  CHECK(figure<bool>(outcome, "reliable") == (name != "ms01_t1"));
}

TEST_CASE("a real head is measured under strong shading, in noisy air and above shoulders", "[real]") {
  const auto [name, least] =
      GENERATE(table<std::string, double>({{"shading_7t", 0.95}, {"mp2rage", 0.94}, {"long_neck", 0.95}}));
  const Image truth = open(real_data("faults/meaning/" + name + "/truth.nii.gz"));
  const Outcome outcome = run("brain", open(real_data("faults/meaning/" + name + "/head.nii.gz")));
  const Image brain = image_of(SampleType::uint8, truth.size(), [&](Voxel at) { return truth.value(at) > 0; });
  CHECK(dice(output(outcome, "mask"), 1, brain, 1) > least);
  CHECK(figure<bool>(outcome, "reliable"));
  if (name == "shading_7t") CHECK(dice(output(outcome), 3, as_labels(truth), 2) > 0.86);
}

TEST_CASE("real scans whose volumes must not be trusted", "[real]") {
  const std::string name = GENERATE("p04_1_flair", "strokes_mr_image", "heart_001_ed");
  CHECK_FALSE(figure<bool>(run("brain", patient(name)), "reliable"));
}

TEST_CASE("BrainWeb's volumes come out within 3%", "[real]") {
  const std::string stem =
      GENERATE(as<std::string>(), "cases/tissue_brainweb_simulator", "cases/tissue_brainweb_f40_n3");
  const Image truth = open(real_data(stem + "_labels.nii.gz"));
  const TaskResult result = run("brain", open(real_data(stem + "_image.nii.gz"))).result;
  CHECK_THAT(result.number("grey_ml"), WithinRel(millilitres(truth, 2), 0.03));
  CHECK_THAT(result.number("white_ml"), WithinRel(millilitres(truth, 3), 0.03));
}

TEST_CASE("the field helps on real brains", "[real]") {
  double sum = 0;
  for (const std::string name : {"ibsr01", "ibsr07", "oasis1128"}) {
    const Image scan = patient(name.starts_with("oasis") ? name : "tissue_" + name);
    const Image labels = output(run("bcfcm", scan, {{"mask", NamedData("mask", patient("tissue_" + name + "_mask"))}}));
    const Image truth = as_labels(patient("tissue_" + name + "_labels"));
    sum += dice(labels, 2, truth, 2) + dice(labels, 3, truth, 3);
  }
  CHECK(sum / 6 > 0.785);
  const Arguments rough{{"mask", NamedData("rough", patient("p01_1_t1w_rough_mask"))}};
  CHECK(run("bcfcm", patient("p01_1_t1w"), rough).result.number("field_span") < 1.3);
}

TEST_CASE("one real brain serves as the atlas of another", "[real]") {
  const Image labels = patient("oasis1001_labels");
  const Image truth = as_labels(patient("head_oasis1000_labels"));
  const Arguments atlas{{"atlas", NamedData("atlas", patient("oasis1001"))},
                        {"atlas-labels", NamedData("labels", labels)}};
  const Image regions = output(run("brain", patient("head_oasis1000"), atlas), "regions");
  CHECK(dice_of_regions(regions, truth, truth) > 0.58);
}

}  // namespace tessera::test
