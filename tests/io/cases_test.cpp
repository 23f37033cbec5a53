#include <catch2/generators/catch_generators.hpp>

#include "app/catalogue.hpp"
#include "core/document/hand_edits.hpp"
#include "core/image/crop.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "core/view/view_state.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/save.hpp"
#include "io/formats/volumes/nrrd_header.hpp"
#include "io/jobs/case_list.hpp"
#include "io/jobs/cases/case_layers.hpp"
#include "io/jobs/cases/reviews.hpp"
#include "io/jobs/cases/save_back.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/io/files.hpp"
#include "tests/io/raster_files.hpp"
#include "tests/support/disk.hpp"

namespace tessera::test {
namespace {

io::CaseList cases_at(const io::Path& path) {
  Context context;
  return io::find_cases(path, catalogue().tasks, context);
}

/// "name: file file; ..." for a folder of empty files with these names.
std::string pairs_among(const std::string& names) {
  const TemporaryFolder folder;
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    std::filesystem::create_directories((folder / name).parent_path());
    write_text(folder / name, "");
  }
  std::vector<std::string> lines;
  for (const io::Case& one : cases_at(folder.path()).cases) {
    lines.push_back(one.name + ":");
    for (const io::CaseFile& file : one.files)
      lines.back() += " " + file.path.lexically_relative(folder.path()).string();
  }
  return joined(lines, "; ");
}

Image case_scan() {
  return image_of(SampleType::int16, {24, 20, 6}, [](Voxel at) { return 10 * at.x + at.y; });
}

Image two_blocks(const Image& grid, SampleType type) {
  return image_on(grid, type, [](Voxel at) {
    return at.y < 2 || at.y > 4 ? 0 : at.x == 2 || at.x == 3 ? 1 : at.x == 5 ? 2 : 0;
  });
}

/// The one case of a folder, as the window would hold it.
struct HeldCase : ViewState {
  Context context;

  explicit HeldCase(const io::Path& folder) { add(io::read_case(cases_at(folder).cases.at(0), false, context)); }

  void paint(Voxel at, Label label) {
    HandEdits(document, source_id()).take({{source()->image.size().offset(at), 1, label}}, {});
  }

  io::SavedBack save() {
    std::vector<Labels> layers;
    for (const Layer* layer : family()) {
      if (layer->label_file() == assigned()->label_file()) layers.push_back(labels_of(*layer));
    }
    return io::save_back(assigned()->label_file(), layers, source()->image, context);
  }
};

}  // namespace

TEST_CASE("labels find their scans in the layouts that data sets have") {
  const auto [names, expected] = GENERATE(table<std::string, std::string>({
      {"a/image.nii.gz a/seg.nii.gz b/image.nii.gz", "a: a/seg.nii.gz; b:"},
      {"s10.nii s1.nii s2.nii s1_seg.nii s10_seg.nii", "s1: s1_seg.nii; s2:; s10: s10_seg.nii"},
      {"imagesTr/x_1_0000.nii.gz imagesTr/x_1_0001.nii.gz imagesTr/x_2_0000.nii.gz labelsTr/x_1.nii.gz "
       "labelsTr/x_2.nii.gz",
       "x_1_0000: labelsTr/x_1.nii.gz imagesTr/x_1_0001.nii.gz; x_2_0000: labelsTr/x_2.nii.gz"},
      {"volume-0.nii volume-1.nii segmentation-1.nii", "volume-0:; volume-1: segmentation-1.nii"},
      {"img/img0001.nii.gz label/label0001.nii.gz", "img0001: label/label0001.nii.gz"},
      {"p/p_t1.nii p/p_t2.nii p/p_seg.nii p/shot.png", "p: p/p_seg.nii p/p_t2.nii"},
      {"s/ct.nii.gz s/segmentations/liver.nii.gz s/segmentations/spleen.nii.gz",
       "s: s/segmentations/liver.nii.gz s/segmentations/spleen.nii.gz"},
      {"s/t1.nrrd s/Segmentation.seg.nrrd s/tessera-versions/1/Segmentation.seg.nrrd s/._t1.nrrd",
       "s: s/Segmentation.seg.nrrd"},
      {"sub-1/anat/sub-1_T1w.nii derivatives/labels/sub-1/anat/sub-1_T1w_lesion_mask.nii",
       "sub-1/anat: derivatives/labels/sub-1/anat/sub-1_T1w_lesion_mask.nii"},
      {"images/7.png images/8.png masks/7.png", "7: masks/7.png; 8:"},
      {"case1.nii case2_seg.nii", "case1:"},
      {"1.nii 2.nii 3.nii 4.nii 5.nii 6.nii mask.nii", "1:; 2:; 3:; 4:; 5:; 6:"},
  }));
  CHECK(pairs_among(names) == expected);
}

TEST_CASE("a manifest names its cases, labels and notes, as a spreadsheet saves it") {
  const TemporaryFolder folder;
  write_text(folder / "a.csv",
             "\xEF\xBB\xBFID;Image;Segmentation;Notes\r\nfirst;d\\1.nii;d\\own.nii;\"noisy; moved\"\r\n;2.nii;;\r\n");
  const std::vector<io::Case> cases = cases_at(folder / "a.csv").cases;
  REQUIRE(cases.size() == 2);
  CHECK((cases[0].name == "first" && cases[0].remark == "noisy; moved" && cases[1].name == "2"));
  CHECK((cases[0].scan.path == folder / "d/1.nii" && cases[0].files.at(0).path == folder / "d/own.nii"));
  write_text(folder / "a.csv", "x,y\n1,2\n");
  CHECK_THROWS_WITH(cases_at(folder / "a.csv"), ContainsSubstring("needs a column `input`"));
}

TEST_CASE("labels go back into their file in its format and sample type, and every earlier version is kept") {
  const std::string name = GENERATE("seg.nii.gz", "seg.nii", "seg.nrrd", "seg.mha", "seg.mhd");
  const SampleType type = GENERATE(SampleType::uint8, SampleType::int16, SampleType::float32);
  CAPTURE(name, type);
  const TemporaryFolder folder;
  io::save({"", case_scan()}, {}, folder / "scan.nii");
  const Image original = two_blocks(case_scan(), type);
  io::save({"", original}, {}, folder / name);
  const Contents before = contents_of(folder.path());
  HeldCase held(folder.path());
  CHECK_FALSE(held.save().changed);
  CHECK(differences(before, contents_of(folder.path())).empty());

  held.paint({9, 9, 3}, 2);
  CHECK(held.save().earlier == folder / ("tessera-versions/1/" + name));
  held.paint({2, 2, 0}, 0);
  held.save();
  const Image now = open(folder / name);
  CHECK((now.type() == type && same_grid(now, original)));
  CHECK(values_of(now) == values_of(held.assigned()->image));
  CHECK(values_of(open(folder / ("tessera-versions/1/" + name))) == values_of(original));
  CHECK(open(folder / ("tessera-versions/2/" + name)).value({9, 9, 3}) == 2);
  CHECK_FALSE(std::filesystem::exists(folder / "seg.label"));
}

TEST_CASE("labels keep a grid of their own while it can hold the edits") {
  const TemporaryFolder folder;
  io::save({"", case_scan()}, {}, folder / "scan.nii");
  const Image part = cropped(two_blocks(case_scan(), SampleType::uint8), {{1, 1, 0}, {8, 8, 6}});
  io::save({"", Labels{part, {{1, {"Liver", 0x112233}}, {2, {"Spleen", 0x445566}}}}}, {}, folder / "scan.seg.nrrd");
  HeldCase held(folder.path());
  held.paint({7, 7, 1}, 1);
  CHECK(held.save().warning.empty());
  CHECK(same_grid(open(folder / "scan.seg.nrrd"), part));
  held.paint({20, 15, 1}, 2);
  CHECK_THAT(held.save().warning, ContainsSubstring("grid of its image"));
  const Labels now = named_labels(open(folder / "scan.seg.nrrd"));
  CHECK(values_of(now.image) == values_of(held.assigned()->image));
  CHECK((now.style(2).name == "Spleen" && now.style(1).colour == 0x112233));
}

TEST_CASE("segments that overlap are each saved back whole") {
  const TemporaryFolder folder;
  io::save({"", case_scan()}, {}, folder / "scan.nii");
  Image both = image_on(case_scan(), SampleType::uint8, [](Voxel at) { return at.x < 4 ? 2 : at.x < 12 ? 1 : 0; });
  keep_covered(both, runs_by_label(image_on(both, SampleType::uint8, [](Voxel at) { return at.x < 12; })));
  io::save({"", Labels{both, {{1, {"Liver"}}, {2, {"Tumour"}}}}}, {}, folder / "scan.seg.nrrd");
  HeldCase held(folder.path());
  const Label edited = held.assigned()->styles().begin()->first;
  held.paint({20, 5, 5}, edited);
  held.save();
  const RunsByLabel shapes = whole_shapes(open(folder / "scan.seg.nrrd"));
  CHECK(voxels_in(shapes.at(1)) == 12 * 120 + (edited == 1 ? 1 : 0));
  CHECK(voxels_in(shapes.at(2)) == 4 * 120 + (edited == 2 ? 1 : 0));
}

TEST_CASE("a DICOM segmentation and a structure set beside their series stay what they are") {
  const io::DicomForm form = GENERATE(io::DicomForm::segmentation, io::DicomForm::structure_set);
  const std::string place = GENERATE("p/ct/labels.dcm", "p/rt/labels.dcm");
  CAPTURE(form, place);
  const TemporaryFolder folder;
  write_series(folder / "p/ct", case_scan());
  std::filesystem::create_directories((folder / place).parent_path());
  const Image series = open(folder / "p/ct");
  io::write_findings(form, {{Labels{two_blocks(series, SampleType::uint8), {{1, {"Liver"}}, {2, {"Spleen"}}}}}}, "a",
                     series, folder / place);
  REQUIRE(cases_at(folder.path()).cases.size() == 1);
  HeldCase held(folder.path());
  REQUIRE(held.assigned()->label_file() == folder / place);
  held.paint({9, 9, 3}, 2);
  held.save();
  CHECK(io::is_structure_set(folder / place) == (form == io::DicomForm::structure_set));
  const HeldCase again(folder.path());
  CHECK(again.family().size() == 2);
  CHECK(values_of(again.assigned()->image) == values_of(held.assigned()->image));
}

TEST_CASE("the masks of maps and pictures keep their numbers") {
  const auto [ending, driver] = GENERATE(table<std::string, const char*>({{".tif", "GTiff"}, {".png", "PNG"}}));
  const TemporaryFolder folder;
  RasterFile{.type = GDT_Byte}.write(folder / ("images/a" + ending), driver);
  RasterFile{.type = GDT_Byte, .value = [](Voxel at) { return at.x < 3 ? 255 : 0; }}.write(
      folder / ("masks/a" + ending), driver);
  for (const char* name : {"images/a.png.aux.xml", "masks/a.png.aux.xml"}) std::filesystem::remove(folder / name);
  HeldCase held(folder.path());
  held.paint({6, 4}, 255);
  held.save();
  const Image now = open(folder / ("masks/a" + ending));
  CHECK((now.channels() == 1 && now.type() == SampleType::uint8 && !now.validity()));
  CHECK(count_of(now, 255) == 3 * 6 + 1);
}

TEST_CASE("a mask keeps its type, no-data value, colours and tags when it is painted and named") {
  const auto [type, no_data] = GENERATE(table<GDALDataType, double>({{GDT_Byte, 255}, {GDT_Int16, -9999}}));
  const TemporaryFolder folder;
  RasterFile{}.write(folder / "images/a.tif");
  const auto amend = [&](GDALDataset& file) {
    file.SetMetadataItem("SURVEY", "spring");
    file.GetRasterBand(1)->SetNoDataValue(no_data);
    GDALColorTable palette;
    const GDALColorEntry green{0, 100, 0, 255};
    palette.SetColorEntry(1, &green);
    if (type == GDT_Byte) file.GetRasterBand(1)->SetColorTable(&palette);
  };
  const auto value = [&](Voxel at) { return at.y == 0 ? no_data : at.x < 3 ? 1 : 0; };
  const io::Path mask = RasterFile{.type = type, .value = value, .amend = amend}.write(folder / "masks/a.tif");
  HeldCase held(folder.path());
  held.paint({6, 4}, 1);
  Labels named = labels_of(*held.assigned());
  named.styles[1] = {"Forest", named.style(1).colour};
  io::save_back(mask, {named}, held.source()->image, held.context);

  const GDALDatasetUniquePtr file(GDALDataset::Open(mask.c_str()));
  GDALRasterBand& band = *file->GetRasterBand(1);
  CHECK((band.GetRasterDataType() == type && band.GetNoDataValue() == no_data));
  CHECK(std::string(file->GetMetadataItem("SURVEY")) == "spring");
  if (type == GDT_Byte) CHECK(band.GetColorTable()->GetColorEntry(1)->c2 == 100);
  std::vector<double> values(48);
  REQUIRE(band.RasterIO(GF_Read, 0, 0, 8, 6, values.data(), 8, 6, GDT_Float64, 0, 0) == CE_None);
  CHECK(std::ranges::count(values, no_data) == 8);
  CHECK(std::ranges::count(values, 1) == 3 * 5 + 1);
  CHECK(HeldCase(folder.path()).assigned()->style(1).name == "Forest");
}

TEST_CASE("the segments of a Slicer file keep their IDs, tags and values") {
  const TemporaryFolder folder;
  io::save({"", image_of(SampleType::int16, {4, 1, 2}, [](Voxel at) { return at.x; })}, {}, folder / "scan.nrrd");
  const io::Path file = folder / "scan.seg.nrrd";
  const std::string pairs =
      "Segment0_ID:=2.25.1\nSegment0_Name:=Rib\nSegment0_Layer:=0\nSegment0_LabelValue:=1\n"
      "Segment1_ID:=2.25.2\nSegment1_Name:=Ball\nSegment1_Layer:=1\nSegment1_LabelValue:=1\n"
      "Segment1_Tags:=Segmentation.Status:completed|\n";
  write_text(file,
             "NRRD0004\ntype: uchar\ndimension: 4\nspace: left-posterior-superior\nsizes: 2 4 1 2\n"
             "space directions: none (1,0,0) (0,1,0) (0,0,1)\nkinds: list domain domain domain\nencoding: ascii\n"
             "space origin: (0,0,0)\n" +
                 pairs + "\n1 0 1 1 0 1 0 0 0 0 0 0 0 0 0 0\n");
  const io::KeyValues before = io::read_nrrd_header(file).pairs;
  HeldCase held(folder.path());
  held.paint({3, 0, 1}, 1);
  REQUIRE(held.save().changed);
  io::KeyValues after = io::read_nrrd_header(file).pairs;
  for (const auto& [key, value] : before) CHECK(after[key] == value);
  const RunsByLabel shapes = whole_shapes(open(file));
  CHECK(voxels_in(shapes.at(1)) == 3);
  CHECK(voxels_in(shapes.at(2)) == 2);
}

TEST_CASE("labels that cannot be read are not replaced, and a failed save changes nothing") {
  const TemporaryFolder folder;
  io::save({"", case_scan()}, {}, folder / "scan.nii");
  write_text(folder / "scan_seg.nii.gz", "cut off");
  const HeldCase damaged(folder.path());
  CHECK_THAT(warnings_of(damaged.source()->image), ContainsSubstring("scan_seg.nii.gz"));
  CHECK(damaged.assigned()->label_file().empty());

  io::save({"", two_blocks(case_scan(), SampleType::uint8)}, {}, folder / "scan_seg.nii.gz");
  HeldCase held(folder.path());
  held.paint({9, 9, 3}, 2);
  const Contents before = contents_of(folder.path());
  {
    const FileSizeLimit full(40, FileSizeLimit::Then::write_fails);
    CHECK_THROWS(held.save());
  }
  CHECK(differences(before, contents_of(folder.path())).empty());
}

TEST_CASE("reviews are read as they were stored, and a file of another kind is left alone") {
  const TemporaryFolder folder;
  std::filesystem::copy_file(io::Path(TESSERA_FIXTURES) / "version-1.review.json", folder / "r.json");
  io::change_review(folder / "r.json", "s2", [](io::Review& review) { review.verdict = "rejected"; });
  const io::Reviews reviews = io::read_reviews(folder / "r.json");
  const io::Review& first = reviews.at("s1");
  CHECK((first.verdict == "accepted" && first.note == "cyst, \"small\"" && first.corrected &&
         reviews.at("s2").verdict == "rejected"));
  CHECK((first.of_run("another").verdict.empty() && first.of_run("another").note == first.note));
  write_text(folder / "r.json", "[1]");
  CHECK_THROWS(io::change_review(folder / "r.json", "s2", [](io::Review&) {}));
  CHECK(read_text(folder / "r.json") == "[1]");
}

}  // namespace tessera::test
