#include "tests/io/dicom_files.hpp"

namespace tessera::test {

TEST_CASE("a series is stacked by position, whatever its files are called, and rescaled") {
  const TemporaryFolder folder;
  const DicomTags rescale{{DCM_RescaleSlope, "2"}, {DCM_RescaleIntercept, "-1024"}};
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
    write_slice(folder / text("{}.dcm", i), i, i, {{DCM_SeriesInstanceUID, text("1.2.{}", i % 2)}});
  CHECK_THROWS_WITH(open(folder.path()), ContainsSubstring("--series"));
  Context context;
  CHECK(io::open_image(folder.path(), context, {.series = "1.2.1"}).image.value({0, 0, 1}) == 3);
}

}  // namespace tessera::test
