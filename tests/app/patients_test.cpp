// What was drawn on one patient is never laid over another, or written under their name.
#include "core/document/hand_edits.hpp"
#include "io/formats/save.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"

namespace tessera::test {
namespace {

/// Labels on the series `a` as a SEG and as contours, each in a folder of its own.
struct TwoSeries {
  TwoSeries() {
    write_series(folder / "a", scan, {{"PatientName", "Roe^Ann"}, {"PatientID", "17"}});
    const Image block = image_of(SampleType::uint8, scan.size(), [](Voxel at) { return at.x > 3 && at.x < 9; });
    io::save({"", Labels{block}}, {}, folder / "labels.nii");
    for (const std::string form : {"seg", "rtstruct"}) {
      std::filesystem::create_directory(folder / form);
      REQUIRE(cli({"convert", folder / "labels.nii", drawn(form), "--reference", folder / "a", "--as", form}).status ==
              0);
    }
  }

  std::string drawn(const std::string& form) const { return folder / form / "drawn.dcm"; }

  /// At the same place as `a`, and unless the tags say otherwise of the same patient and frame of reference.
  std::string other_series(DicomTags tags) const {
    tags.insert({{"PatientName", "Roe^Ann"}, {"PatientID", "17"}, {"SeriesInstanceUID", "1.2.3.5"}});
    write_series(folder / "b", scan, tags);
    return folder / "b";
  }

  TemporaryFolder folder;
  Image scan = random_patches({16, 12, 5}, 200, 2, 1);
  std::string out = folder / "out.dcm";
};

}  // namespace

TEST_CASE_METHOD(TwoSeries,
                 "a SEG or contours of another patient or frame of reference are refused wherever they are given") {
  const auto [tag, value, cause] = GENERATE(
      table<std::string, std::string, std::string>({{"PatientID", "18", "another patient"},
                                                    {"PatientName", "Doe^Bob", "another patient"},
                                                    {"FrameOfReferenceUID", "1.2.3.8", "another frame of reference"}}));
  const std::string labels = drawn(GENERATE("seg", "rtstruct"));
  const std::string b = other_series({{tag, value}});
  const std::vector<std::vector<std::string>> commands{
      {"convert", labels, out, "--reference", b},
      {"convert", labels, out, "--reference", b, "--as", "rtstruct"},
      {"convert", labels, out, "--reference", b, "--as", "report"},
      {"convert", labels, folder / "out.csv", "--reference", b},
      {"watershed", b, "--mask", labels, "-o", folder / "out"},
      {"tidy", labels, "--values", b, "--fill-holes", "-o", folder / "out"},
      {"register", folder / "a", b, "--labels", labels, "-o", folder / "out"}};
  for (const auto& words : commands) {
    CAPTURE(words);
    const auto ending = cli(words);
    CHECK(ending.status == 1);
    CHECK_THAT(ending.err, ContainsSubstring(cause) && !ContainsSubstring("Roe"));
  }
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE_METHOD(TwoSeries, "they go onto another series of their patient, and after apply onto any") {
  const std::string labels = drawn(GENERATE("seg", "rtstruct"));
  CHECK(cli({"convert", labels, out, "--reference", other_series({{"PatientName", "ROE^ANN^^"}})}).status == 0);

  const std::string b = other_series({{"PatientID", "18"}, {"FrameOfReferenceUID", "1.2.3.8"}});
  io::save({"", Transform()}, {}, folder / "same.tfm");
  REQUIRE(cli({"apply", labels, out, "--transform", folder / "same.tfm", "--like", b}).status == 0);
  CHECK(open(out).metadata().identity.patient_id == "18");
}

TEST_CASE_METHOD(TwoSeries, "a scan, a task's result and saved labels are not written under another patient's name") {
  const std::string b = other_series({{"PatientID", "18"}});
  CHECK_THAT(cli({"convert", folder / "a", folder / "series/", "--reference", b}).err,
             ContainsSubstring("another patient"));

  write_text(folder / "a.recipe",
             "tessera-recipe 1\ninput a a\ninput b b\nregions = watershed a\nconvert regions r.dcm --reference b\n");
  CHECK_THAT(cli({"recipe", folder / "a.recipe", "-o", folder / "out"}).err, ContainsSubstring("another patient"));

  Document document;
  Image as_released = open(folder / "a");
  as_released.metadata().identity = {};
  HandEdits(document, document.open({"a", as_released})).paint({{4, 4, 2}, {6, 4, 2}}, 1);
  io::write_workspace({document.layers(), {}, {}}, folder / "work.tessera");
  CHECK_THAT(cli({"convert", folder / "work.tessera", out, "--layer", "My labels", "--reference", b}).err,
             ContainsSubstring("another patient"));
}

TEST_CASE_METHOD(TwoSeries, "a folder of results knows its patient without naming them, through further tasks too") {
  REQUIRE(cli({"watershed", folder / "a", "-o", folder / "first"}).status == 0);
  REQUIRE(cli({"tidy", folder / "first/labels.nii.gz", "--fill-holes", "-o", folder / "second"}).status == 0);
  CHECK_THAT(read_text(folder / "first/report.json"), !ContainsSubstring("Roe") && !ContainsSubstring("\"17\""));
  const std::string labels = folder / GENERATE("first", "second") / "labels.nii.gz";
  CHECK(cli({"convert", labels, out, "--reference", other_series({})}).status == 0);

  const std::string b =
      other_series(GENERATE(DicomTags{{"PatientID", "18"}}, DicomTags{{"FrameOfReferenceUID", "1.8"}}));
  for (const std::string& output : {out, (folder / "series/").string()})
    CHECK_THAT(cli({"convert", labels, output, "--reference", b}).err, ContainsSubstring("another patient or frame"));
  io::save({"", Transform()}, {}, folder / "same.tfm");
  REQUIRE(cli({"apply", labels, folder / "moved.nii", "--transform", folder / "same.tfm", "--like", b}).status == 0);
  CHECK(cli({"convert", folder / "moved.nii", out, "--reference", b}).status == 0);
}

TEST_CASE_METHOD(TwoSeries, "layers of one name in saved work are told apart by their images") {
  Document document;
  for (const char* name : {"first", "second"})
    HandEdits(document, document.open({name, scan})).paint({{4, 4, 2}, {6, 4, 2}}, 1);
  io::write_workspace({document.layers(), {}, {}}, folder / "work.tessera");
  CHECK_THAT(cli({"convert", folder / "work.tessera", folder / "out.csv", "--layer", "My labels"}).err,
             ContainsSubstring("keep --layer") && ContainsSubstring("2 'My labels' of second"));
}

}  // namespace tessera::test
