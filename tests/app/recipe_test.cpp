#include "io/jobs/recipe/recipe.hpp"

#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {
namespace {

/// A scan, and a recipe beside it that has it as the input `scan`.
class Kitchen {
 public:
  Kitchen() { io::write_nifti(tissue_blocks({40, 36, 20}, 1), folder / "scan.nii"); }

  Program::Ending cook(const std::string& steps, const std::vector<std::string>& more = {}) const {
    write_text(folder / "a.recipe", "tessera-recipe 1\ninput scan scan.nii\n" + steps);
    return cli({"recipe", folder / "a.recipe", "-o", out}, more);
  }

  TemporaryFolder folder;
  io::Path out = folder / "out";
};

}  // namespace

TEST_CASE_METHOD(Kitchen, "a recipe gives what its commands give one by one") {
  require_success(
      cook("tissues = bcfcm scan --classes 3\n"
           "basins = watershed tissues.corrected --regions 12  # on what the first step gave\n"
           "_same = register scan tissues.corrected --model shift\n"
           "carried = apply basins --transform _same.displacement\n"
           "convert carried \"my labels.nrrd\"\n",
           {"basins.regions=9"}));
  report_of({"bcfcm", folder / "scan.nii", "--classes", "3"}, folder / "one");
  report_of({"watershed", folder / "one/corrected.nii.gz", "--regions", "9"}, folder / "two");
  CHECK(read_text(out / "tissues/statistics.csv") == read_text(folder / "one/statistics.csv"));
  CHECK(largest_difference(open(out / "basins/labels.nii.gz"), open(folder / "two/labels.nii.gz")) == 0);
  CHECK(label_agreement(as_labels(open(out / "my labels.nrrd")), as_labels(open(folder / "two/labels.nii.gz"))) > 0.9);
  CHECK(read_json(out / "report.json")["results"]["basins.regions"] == 9);
  CHECK_FALSE(std::filesystem::exists(out / "_same"));
}

TEST_CASE_METHOD(Kitchen, "a recipe is checked whole before any of it runs") {
  const auto [last, cause] = GENERATE(table<std::string, std::string>({
      {"b = watershd scan", "no task called watershd"},
      {"b = watershed scan --regoins 3", "--regoins"},
      {"b = watershed scan --regions many", "whole number"},
      {"b = watershed a.corected", "no output called corected"},
      {"b = watershed later", "neither an input nor"},
      {"b = apply scan --transform a.labels", "where a transform is needed"},
      {"a = watershed scan", "name a is taken"},
      {"convert a.labels ../labels.nii", "without a folder"},
      {"convert a.labels labels.jpg", "must end in"},
      {"convert a.labels labels.dcm", "--reference"},
      {"watershed scan", "a line must be"},
      {"convert a.labels \"open", "not closed"},
      {"input other", "other=FILE"},
  }));
  const auto ending = cook("a = bcfcm scan\n" + last + "\n");
  CHECK(ending.status == 2);
  CHECK_THAT(ending.err, ContainsSubstring("line 4") && ContainsSubstring(cause));
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE_METHOD(Kitchen, "a recipe that fails keeps the earlier results, and one that ends replaces them") {
  REQUIRE(cook("a = watershed scan --regions 3\nold = bcfcm scan\nconvert a a.nii\n").status == 0);
  write_text(out / "old/notes.txt", "mine");
  const std::string before = read_text(out / "a/statistics.csv");
  const auto failed = cook("a = watershed scan --regions 5\nconvert a a.dcm --reference scan\n");
  CHECK((failed.status == 1 && read_text(out / "a/statistics.csv") == before));
  CHECK_THAT(failed.err, ContainsSubstring("line 4") && ContainsSubstring("out/a.dcm: DICOM"));

  REQUIRE(cook("a = watershed scan --regions 5\n").status == 0);
  CHECK(read_text(out / "a/statistics.csv") != before);
  CHECK_FALSE((std::filesystem::exists(out / "a.nii") || std::filesystem::exists(out / "old/labels.nii.gz")));
  CHECK(read_text(out / "old/notes.txt") == "mine");
}

TEST_CASE_METHOD(Kitchen, "a recipe and a batch write a folder of DICOM, and replace only their own") {
  namespace fs = std::filesystem;
  const Image ct = random_patches({24, 20, 5}, 900, 2, 1);
  write_series(folder / "ct", ct);
  const std::string start = "input ct ct\ntwice = calculate ct --expression 2*a\n";
  for (int run = 0; run < 2; ++run) {
    require_success(cook(start + "convert twice doubled/ --reference ct\n"));
    CHECK(largest_difference(open(out / "doubled"), open(out / "twice/result.nii.gz")) < 0.05);
  }
  REQUIRE(cook(start + "convert twice other.dicom --reference ct\n").status == 0);
  CHECK((fs::exists(out / "other.dicom/00005.dcm") && !fs::exists(out / "doubled")));

  fs::copy(folder / "ct", out / "mine");
  CHECK_THAT(cook(start + "convert twice mine/ --reference ct\n").err, ContainsSubstring("new or empty"));
  write_text(out / "other.dicom/00002.dcm", "edited");
  CHECK(cook(start + "convert twice other.dicom --reference ct\n").status == 1);
  CHECK(read_text(out / "other.dicom/00002.dcm") == "edited");

  write_text(folder / "cases.csv", "case,task,input,output\none,convert,ct,copy.dicom\n");
  REQUIRE(cli({"batch", folder / "cases.csv", "-o", folder / "batch"}).status == 0);
  CHECK(largest_difference(open(folder / "batch/one/copy.dicom"), open(folder / "ct")) == 0);
}

TEST_CASE("a recipe's text comes back word for word, and a later version is refused") {
  Random random(3);
  constexpr std::string_view letters = "ab \t\"'\\#=-\xC3";
  for (int trial = 0; trial < 200; ++trial) {
    io::Argv words(1 + random.below(4));
    for (std::string& word : words) {
      for (int left = random.below(6); left > 0; --left) word += letters[random.below(letters.size())];
    }
    const io::Recipe written{.about = "two\nlines", .steps = {{"step", "task", words}}};
    REQUIRE(io::parse_recipe(io::recipe_text(written), "").steps.at(0).words == words);
  }
  CHECK_THROWS_WITH(io::parse_recipe("tessera-recipe 2\n", ""), ContainsSubstring("version 2"));
}

TEST_CASE("a recipe of version 1 still runs") {
  const Kitchen kitchen;
  const Json report = report_of(
      {"recipe", io::Path(TESSERA_FIXTURES) / "version-1.recipe", "scan=" + (kitchen.folder / "scan.nii").string()},
      kitchen.out);
  CHECK(report["results"]["parts.regions"] == 4);
  CHECK(std::filesystem::exists(kitchen.out / "the parts.nrrd"));
}

TEST_CASE("the shipped recipe for organs turns the sample's strokes into its liver, as a SEG") {
  const TemporaryFolder folder;
  report_of({"recipe", "organs", "--samples"}, folder.path());
  const Image truth = torso_phantom(2).truth;
  const Image segments = open(folder / "organs.dcm");
  CHECK(segments.metadata().segments.at(0).name == "Liver");
  CHECK(dice(on_grid_of(truth, as_labels(segments)), 1, truth, 4) > 0.95);
}

TEST_CASE_METHOD(Kitchen, "the layers of saved work are listed, converted, and taken by tasks") {
  Context context;
  Layer scan = opened_layer({"scan", open(folder / "scan.nii")}, context);
  scan.id = 1;
  const Image block = image_on(scan.image, SampleType::uint8, [](Voxel at) { return at.x < 10 ? 7 : 0; });
  Layer labels = label_layer("My labels", {block, {{7, {"Liver", 0x112233}}}}, measured_on(scan));
  labels.id = 2;
  labels.source = 1;
  const std::string work = folder / "work.tessera";
  io::write_workspace({{scan, labels}, {}, {}, 1}, work);

  CHECK(Json::parse(cli({"info", work, "--json"}).out)["images"].at(1)["name"] == "My labels");
  CHECK_THAT(cli({"convert", work, folder / "a.nii"}).err, ContainsSubstring("2 'My labels'"));
  REQUIRE(cli({"convert", work, folder / "a.csv", "--layer", "My labels"}).status == 0);
  REQUIRE(cli({"convert", work, folder / "a.nii", "--image", "2"}).status == 0);
  REQUIRE(cli({"convert", folder / "a.nii", folder / "b.csv", "--reference", folder / "scan.nii"}).status == 0);
  CHECK(read_text(folder / "a.csv") == read_text(folder / "b.csv"));
  CHECK_THAT(read_text(folder / "a.csv"), ContainsSubstring("7,Liver,#112233,7200,"));

  report_of({"watershed", work, "--layer", "scan", "--mask", work, "--mask-layer", "My labels", "--regions", "1"}, out);
  CHECK(dice(as_labels(open(out / "labels.nii.gz")), 1, block, 7) == 1);
}

}  // namespace tessera::test
