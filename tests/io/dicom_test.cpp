#include <cpl_conv.h>
#include <catch2/generators/catch_generators.hpp>
#include "core/image/measure.hpp"
#include "tests/io/dicom_files.hpp"
#include "tests/io/files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("a series is stacked by position, whatever its files are called, and rescaled") {
  const TemporaryFolder folder;
  const DicomTags rescale{{"RescaleSlope", "2"}, {"RescaleIntercept", "-1024"}};
  write_slice(folder / "a", 105, 200, rescale);
  write_slice(folder / "b", 100, 0, rescale);
  write_slice(folder / "c", 102.5, 100, rescale);
  const Image image = open(GENERATE(true, false) ? folder.path() : folder / "c");
  REQUIRE(image.size() == Extent{4, 3, 3});
  CHECK(image.geometry().to_world({3, 2, 2}) == Vec3{-7.75, 21, 105});
  CHECK(image.value({3, 2, 2}) == 2 * 211 - 1024);
  CHECK(image.value({0, 0, 0}) == -1024);
}

TEST_CASE("two series in one folder are never mixed") {
  const TemporaryFolder folder;
  for (int i = 0; i < 4; ++i)
    write_slice(folder / text("{}.dcm", i), i, i, {{"SeriesInstanceUID", text("1.2.{}", i % 2)}});
  CHECK_THROWS_WITH(open(folder.path()), ContainsSubstring("--series"));
  CHECK(open(folder.path(), {.series = "1.2.1"}).value({0, 0, 1}) == 3);
}

TEST_CASE("the step and the tilt come from the positions, not from the tags that state them") {
  const TemporaryFolder folder;
  for (int i = 0; i < 3; ++i) {
    write_slice(folder / text("mörk scan {}", i), 0, 100 * i,
                {{"ImagePositionPatient", text("0\\{}\\{}", i, -3 * i)},
                 {"SpacingBetweenSlices", "-7"},
                 {"GantryDetectorTilt", "0"}});
  }
  const Image image = open(folder.path());
  CHECK(image.geometry().to_world({1, 2, 0}) == Vec3{0.75, 3, -6});
  CHECK(image.geometry().to_world.axes[2] == Vec3{0, -1, 3});
  CHECK(image.value({1, 2, 0}) == 209);
  CHECK_THAT(image.metadata().warnings.at(0), ContainsSubstring("tilted by 18.4"));
}

TEST_CASE("a missing slice is interpolated at its true place, and a damaged one is named") {
  const TemporaryFolder folder;
  for (const int z : {0, 1, 2, 3, 6}) write_slice(folder / text("{}", z), z, 100 * z);
  std::filesystem::resize_file(folder / "2", std::filesystem::file_size(folder / "2") - 10);
  const Image image = open(folder.path());
  CHECK(image.value({0, 0, 1}) == 200);
  CHECK(image.value({0, 0, 2}) == 400);
  CHECK_THAT(image.metadata().warnings.at(0), ContainsSubstring("missing"));
  CHECK_THAT(image.metadata().warnings.at(1), ContainsSubstring("/2: "));
}

TEST_CASE("time points become frames, and echoes, scouts and an unfinished volume become images of their own") {
  const TemporaryFolder folder;
  Random random(GENERATE(1, 2, 3));
  const auto add = [&](int z, int value, const DicomTags& tags) {
    write_slice(folder / text("{}", random.below(1 << 30)), z, value, tags);
  };
  for (int z = 0; z < 3; ++z) {
    for (int time = 0; time < (z == 0 ? 3 : 2); ++time) add(z, 10 * time, {{"AcquisitionNumber", text("{}", time)}});
    add(z, 500, {{"EchoNumbers", "2"}});
  }
  add(9, 900, {{"ImageType", R"(ORIGINAL\PRIMARY\LOCALIZER)"}});
  Context context;
  REQUIRE(io::find_images(folder.path(), context).size() == 4);
  const Image image = open(folder.path(), {.image = 1});
  CHECK(image.size().z == 3);
  CHECK(image.frames() == 2);
  CHECK(open(folder.path(), {.image = 1, .frame = 1}).value({0, 0, 2}) == 10);
}

TEST_CASE("each slice is sign-extended and then rescaled by its own slope") {
  const TemporaryFolder folder;
  for (const int z : {1, 2})
    write_slice(folder / text("{}", z), z, 0x7FFE,
                {{"BitsStored", "12"},
                 {"HighBit", "11"},
                 {"PixelRepresentation", "1"},
                 {"RescaleSlope", text("{}", 0.25 * z)}});
  const Image image = open(folder.path());
  CHECK(image.value({0, 0, 0}) == -0.5);
  CHECK(image.value({0, 0, 1}) == -1);
}

TEST_CASE("MONOCHROME1 keeps its values, and a name in no valid character set does not block them") {
  const TemporaryFolder folder;
  write_slice(folder / "a", 0, 7,
              {{"PhotometricInterpretation", "MONOCHROME1"},
               {"SpecificCharacterSet", "ISO_IR 999"},
               {"PatientName", "\xFF\xFE"}});
  CHECK(open(folder / "a").value({}) == 7);
  CHECK(open(folder / "a").metadata().inverted);
}

TEST_CASE("a palette honours its first value, and a count of 0 means 65,536") {
  const TemporaryFolder folder;
  const int count = GENERATE(4, 0);
  const int first = count == 0 ? 0 : 60'000;
  std::string entries;
  for (int i = 0; i < (count == 0 ? 65536 : count); ++i)
    entries += text("{}{:04x}", i > 0 ? "\\" : "", (i + first) % 4 * 0x4000);
  DicomTags tags{{"PhotometricInterpretation", "PALETTE COLOR"}};
  for (const std::string colour : {"Red", "Green", "Blue"}) {
    tags[colour + "PaletteColorLookupTableDescriptor"] = text("{}\\{}\\16", count, first);
    tags[colour + "PaletteColorLookupTableData"] = entries;
  }
  write_slice(folder / "a", 0, 60'000, tags);
  CHECK(open(folder / "a").value({2, 0, 0}, 1) == 128);
  CHECK(open(folder / "a").value({0, 1, 0}, 2) == (count == 0 ? 0 : 192));
}

TEST_CASE("a frame's own groups come before the shared ones, and frames are sorted by position") {
  const TemporaryFolder folder;
  std::vector<Uint16> words(24, 1);
  std::fill_n(words.begin(), 12, 2);
  write_dicom(folder / "a", words,
              {{"NumberOfFrames", "2"},
               {"SharedFunctionalGroupsSequence[0].PixelValueTransformationSequence[0].RescaleSlope", "10"},
               {"PerFrameFunctionalGroupsSequence[0].PixelValueTransformationSequence[0].RescaleSlope", "100"},
               {"PerFrameFunctionalGroupsSequence[0].PlanePositionSequence[0].ImagePositionPatient", R"(0\0\5)"},
               {"PerFrameFunctionalGroupsSequence[1].PlanePositionSequence[0].ImagePositionPatient", R"(0\0\1)"}});
  CHECK(open(folder / "a").value({0, 0, 0}) == 10);
  CHECK(open(folder / "a").value({0, 0, 1}) == 200);
}

TEST_CASE("a segmentation of odd size with empty frames left out is placed frame by frame") {
  const TemporaryFolder folder;
  write_segments(folder / "a", {{6, 1}, {0, 1}, {0, 2}}, {0x2800, 0x0000, 0x0001});
  const Image labels = open(folder / "a");
  REQUIRE(labels.size() == Extent{4, 3, 4});
  CHECK(labels.geometry().spacing() == Vec3{0.75, 0.5, 2});
  std::vector<double> expected(48);
  expected[1] = 1;
  expected[36 + 11] = 1;
  expected[8] = 2;
  CHECK(values_of(labels) == expected);
  CHECK(labels.metadata().segments.at(1).name == "organ 2");
}

TEST_CASE("a distance is measured by the region under it, and in pixels outside") {
  const TemporaryFolder folder;
  DicomTags tags{{"Modality", "US"}, {"PixelSpacing", ""}, {"ImageOrientationPatient", ""}};
  for (int row = 0; row < 2; ++row) {
    const DicomTags region{{"RegionLocationMinX0", "0"},
                           {"RegionLocationMaxX1", "3"},
                           {"RegionLocationMinY0", text("{}", row)},
                           {"RegionLocationMaxY1", text("{}", row)},
                           {"PhysicalUnitsXDirection", "3"},
                           {"PhysicalUnitsYDirection", "3"},
                           {"PhysicalDeltaX", row == 0 ? "0.1" : "0.2"},
                           {"PhysicalDeltaY", "0.1"}};
    for (const auto& [name, value] : region) tags[text("SequenceOfUltrasoundRegions[{}].{}", row, name)] = value;
  }
  write_slice(folder / "a", 0, 0, tags);
  const Image image = open(folder / "a");
  const auto along = [&](double row) { return distance_in(image, {0, row, 0}, {3, row, 0}); };
  CHECK_THAT(along(0).amount, WithinRel(3, 1e-9));
  CHECK_THAT(along(1).amount, WithinRel(6, 1e-9));
  CHECK(along(2).unit == "px");
}

TEST_CASE("a zip of an export opens as its folder does, and each skipped file has a reason") {
  const TemporaryFolder folder;
  for (int z = 0; z < 3; ++z) write_slice(folder / text("{}", z), z, z);
  write_text(folder / "notes", "nothing");
  for (const char* name : {"0", "1", "2", "notes"})
    REQUIRE(CPLCopyFile(text("/vsizip/{}/a.zip/study/{}", folder.path().string(), name).c_str(),
                        (folder / name).c_str()) == 0);
  CHECK(values_of(open(folder / "a.zip")) == values_of(open(folder / "1")));
  Context context;
  CHECK_THAT(io::find_images(folder / "a.zip", context)[0].skipped->at(0),
             ContainsSubstring("a.zip/study/notes: it is not DICOM"));
}

}  // namespace tessera::test
