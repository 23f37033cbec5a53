#include <catch2/generators/catch_generators.hpp>

#include "app/catalogue.hpp"
#include "core/document/hand_edits.hpp"
#include "core/image/crop.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "core/samples/landscape.hpp"
#include "core/view/view_state.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/save.hpp"
#include "io/formats/volumes/nrrd_header.hpp"
#include "io/jobs/case_list.hpp"
#include "io/jobs/cases/case_layers.hpp"
#include "io/jobs/cases/reviews.hpp"
#include "io/jobs/cases/save_back.hpp"
#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/io/files.hpp"
#include "tests/io/polygon_files.hpp"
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
    return io::save_back(assigned()->label_file(), layers, source()->image, catalogue().tasks, context);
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

TEST_CASE("a NIfTI file of labels changes in no byte but those of the painted voxels") {
  const auto [code, bytes] = GENERATE(table<char, int>({{4, 2}, {0, 8}}));
  const TemporaryFolder folder;
  io::save({"", case_scan()}, {}, folder / "scan.nii");
  const Image zeros =
      Image::zeros(bytes == 2 ? SampleType::int16 : SampleType::float64, case_scan().size(), case_scan().geometry());
  io::save({"", zeros}, {}, folder / "seg.nii");
  std::string file = read_text(folder / "seg.nii");
  // NumPy's 64-bit integers have the code 1024. An extension of 16 bytes moves the voxels from 352 to 368.
  file.replace(70, 2, {code, static_cast<char>(bytes == 8 ? 4 : 0)});
  file.replace(148, 13, "second reader");
  file.replace(108, 4, std::bit_cast<std::array<char, 4>>(368.0F).data(), 4);
  file.replace(348, 4, std::string("\1\0\0\0\x10\0\0\0\6\0\0\0a remark", 20));
  write_text(folder / "seg.nii", file);
  HeldCase held(folder.path());
  held.paint({9, 9, 3}, 2);
  Labels named = labels_of(*held.assigned());
  named.styles[2] = {"Spleen"};
  io::save_back(folder / "seg.nii", {named}, held.source()->image, {}, held.context);
  file[368 + zeros.size().offset({9, 9, 3}) * bytes] = 2;
  CHECK((read_text(folder / "seg.nii") == file));
  CHECK(HeldCase(folder.path()).assigned()->style(2).name == "Spleen");
}

TEST_CASE("new labels go where those of the other cases are") {
  const auto [image, labels] =
      GENERATE(table<std::string, std::string>({{"images/{}.png", "masks/{}.png"},
                                                {"images/{}.tif", "masks/{}_mask.tif"},
                                                {"imagesTr/{}_0000.nii.gz", "labelsTr/{}.nii.gz"}}));
  const TemporaryFolder folder;
  const auto file_of = [&](std::string name, const char* one) { return folder / name.replace(name.find('{'), 2, one); };
  for (const io::Path& file : {file_of(image, "a1"), file_of(image, "a2"), file_of(labels, "a2")}) {
    std::filesystem::create_directories(file.parent_path());
    if (image.ends_with(".gz")) {
      io::save({"", case_scan()}, {}, file);
    } else {
      RasterFile{.type = GDT_Byte}.write(file, image.ends_with(".png") ? "PNG" : "GTiff");
    }
  }
  HeldCase held(folder.path());
  held.paint({6, 4}, 3);
  held.save();
  CHECK(open(file_of(labels, "a1")).value({6, 4}) == 3);
  CHECK(HeldCase(folder.path()).assigned()->image.value({6, 4}) == 3);
}

TEST_CASE("a mask lies on its georeferenced image with or without a place of its own, and is saved as it was") {
  const auto [name, driver] = GENERATE(table<std::string, const char*>({{"a.png", "PNG"}, {"a.tif", "GTiff"}}));
  const bool is_placed = GENERATE(true, false);
  const TemporaryFolder folder;
  RasterFile{}.write(folder / "images/a.tif");
  const RasterFile placed{.type = GDT_Byte, .value = [](Voxel at) { return at.x < 3 && at.y == 1 ? 1 : 0; }};
  const io::Path mask = placed.write(folder / "masks" / name, driver);
  if (!is_placed) {
    const CPLStringList plain(CSLTokenizeString("PROFILE=BASELINE"));
    placed.write(mask, driver, name == "a.tif" ? plain.List() : nullptr);
    std::filesystem::remove(mask.string() + ".aux.xml");
  }
  HeldCase held(folder.path());
  CHECK(held.assigned()->image.value({2, 1}) == 1);
  held.paint({6, 4}, 1);
  CHECK(held.save().warnings.empty());
  const Image saved = open(mask);
  CHECK((saved.value({2, 1}) == 1 && saved.value({6, 4}) == 1));
  CHECK(same_grid(saved, held.source()->image) == is_placed);
}

TEST_CASE("in a mask -1 is no data, and stays where it is not painted over") {
  const TemporaryFolder folder;
  RasterFile{}.write(folder / "images/a.tif");
  const io::Path mask = RasterFile{.value = [](Voxel at) { return at.y % 3 - 1; }}.write(folder / "masks/a.tif");
  HeldCase held(folder.path());
  held.paint({6, 0}, 1);
  held.save();
  const Image saved = open(mask);
  CHECK(
      (saved.value({6, 0}) == 1 && saved.value({5, 0}) == -1 && saved.value({5, 1}) == 0 && saved.value({5, 2}) == 1));
}

TEST_CASE("a new mask has the no-data value and the palette of the others, and a new label gets a colour there") {
  const TemporaryFolder folder;
  for (const char* name : {"images/a.tif", "images/b.tif"}) RasterFile{}.write(folder / name);
  const auto amend = [](GDALDataset& file) {
    GDALColorTable palette;
    const GDALColorEntry red{200, 0, 0, 255};
    palette.SetColorEntry(1, &red);
    file.GetRasterBand(1)->SetColorTable(&palette);
    file.GetRasterBand(1)->SetNoDataValue(255);
  };
  RasterFile{.type = GDT_Byte, .value = [](Voxel) { return 1; }, .amend = amend}.write(folder / "masks/b.tif");
  for (const Label label : {1, 2, 3}) {
    HeldCase held(folder.path());
    held.paint({static_cast<int>(label), 4}, label);
    held.save();
  }
  const GDALDatasetUniquePtr file(GDALDataset::Open((folder / "masks/a.tif").c_str()));
  CHECK(file->GetRasterBand(1)->GetNoDataValue() == 255);
  CHECK(file->GetRasterBand(1)->GetColorTable()->GetColorEntry(2)->c2 ==
        static_cast<short>(default_colour(2) >> 8 & 255));
  CHECK(same_grid(open(folder / "masks/a.tif"), open(folder / "images/a.tif")));
}

TEST_CASE("a corrected map has its areas in the same column of the cohort's table as the others") {
  const TemporaryFolder folder;
  io::save({"", landscape_phantom({90, 70, 1}).image}, {}, folder / "scene.tif");
  write_text(folder / "rules", "green: ndvi > 0.3\nother: ndvi <= 0.3\n");
  write_text(folder / "cases.csv", "case,task,input,rules\na,classify,scene.tif,rules\nb,classify,scene.tif,rules\n");
  const auto batch = [&] { return cli({"batch", folder / "cases.csv", "-o", folder / "out"}).status; };
  REQUIRE(batch() == 0);
  HeldCase held(folder / "out");
  held.paint({40, 30}, 9);
  held.save();
  REQUIRE(batch() == 0);
  double hectares = 0;
  for (const std::string& area : column_in(folder / "out/cohort-labels.csv", "area (ha)")) hectares += std::stod(area);
  CHECK_THAT(hectares, WithinRel(2 * 0.63, 0.01));
  CHECK(std::ranges::count(column_in(folder / "out/cohort-labels.csv", "corrected"), "yes") == 3);
}

TEST_CASE("a corrected result takes its table and its polygons along, and the run's are kept") {
  const TemporaryFolder folder;
  const Image scene = landscape_phantom({90, 70, 1}).image;
  io::save({"", scene}, {}, folder / "scene.tif");
  write_text(folder / "rules", "green: ndvi > 0.3\nother: ndvi <= 0.3\n");
  const bool is_map = GENERATE(true, false);
  const io::Path out = folder / "out";
  REQUIRE((is_map ? cli({"classify", folder / "scene.tif", "--rules", folder / "rules", "-o", out})
                  : cli({"multires", folder / "scene.tif", "--scale", "20,60", "-o", out}))
              .status == 0);
  const std::string table = is_map ? "accuracy.csv" : "statistics.csv";
  const io::Path polygons = out / (is_map ? "classes.gpkg" : "segments.gpkg");
  const std::string of_run = read_text(out / table);
  HeldCase held(out);
  for (int pixels = 1; pixels <= 2; ++pixels) {
    held.paint({40 + pixels, 30}, 900);
    const io::SavedBack saved = held.save();
    CHECK((saved.warnings.empty() && saved.renewed.size() == 2));
    CHECK(column_in(out / table, is_map ? "class" : "id").back() == "900");
    if (is_map) CHECK_THAT(std::stod(column_in(out / table, "area (ha)").back()), WithinRel(pixels * 1e-4, 0.01));
    const auto features = features_of(polygons);
    CHECK(std::ranges::count_if(features, [&](const auto& one) {
            return one->GetFieldAsInteger(is_map ? "class" : "id") == 900 &&
                   OGR_G_Area(OGRGeometry::ToHandle(one->GetGeometryRef())) == pixels;
          }) == 1);
  }
  CHECK(read_text(out / "tessera-versions/1" / table) == of_run);
  if (is_map) return;
  const auto parents = column_in(out / table, "parent");
  const auto parents_of_run = column_in(out / "tessera-versions/1" / table, "parent");
  CHECK(std::ranges::equal(parents | std::views::take(parents_of_run.size()), parents_of_run));
  CHECK(column_in(out / table, "name").front() == "Segment 1");
  CHECK(read_text(out / table).starts_with(of_run.substr(0, of_run.find('\n') + 1)));
  CHECK(GDALDatasetUniquePtr(GDALDataset::Open(polygons.c_str()))->GetLayerByName("segments_2") != nullptr);
}

TEST_CASE("labels keep a grid of their own while it can hold the edits") {
  const TemporaryFolder folder;
  io::save({"", case_scan()}, {}, folder / "scan.nii");
  const Image part = cropped(two_blocks(case_scan(), SampleType::uint8), {{1, 1, 0}, {8, 8, 6}});
  io::save({"", Labels{part, {{1, {"Liver", 0x112233}}, {2, {"Spleen", 0x445566}}}}}, {}, folder / "scan.seg.nrrd");
  HeldCase held(folder.path());
  held.paint({7, 7, 1}, 1);
  CHECK(held.save().warnings.empty());
  CHECK(same_grid(open(folder / "scan.seg.nrrd"), part));
  held.paint({20, 15, 1}, 2);
  CHECK_THAT(held.save().warnings.at(0), ContainsSubstring("grid of its image"));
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
  if (type == GDT_Byte) CHECK(held.assigned()->style(1).colour == 0x006400);
  CHECK_FALSE(held.save().changed);
  held.paint({6, 4}, 1);
  Labels named = labels_of(*held.assigned());
  named.styles[1] = {"Forest", named.style(1).colour};
  io::save_back(mask, {named}, held.source()->image, {}, held.context);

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
