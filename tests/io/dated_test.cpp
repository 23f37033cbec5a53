// Folders of dated files and of products, and their clouds.
#include "core/image/dates.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/raster_files.hpp"

namespace tessera::test {
namespace {

std::string dates_of(const Image& series) {
  std::vector<std::string> dates;
  for (const Day day : series.metadata().frame_dates) dates.push_back(date_text(day));
  return joined(dates, " ");
}

/// Which pixels of the first row have data.
std::string clear_in_row(const Image& frame) {
  std::string row;
  for (int x = 0; x < frame.size().x; ++x) row += has_data(frame, {x, 0, 0}) ? '+' : '-';
  return row;
}

/// A band `ndvi` of one value, and a band `cloud` that is 1 in so many columns. Both declare 0 as no data.
RasterFile ndvi_with_clouds(double value, int clouded) {
  return {.size = {8, 6, 2},
          .value = [=](Voxel at) { return at.z == 0 ? value : at.x < clouded; },
          .amend =
              [](GDALDataset& file) {
                for (int number = 1; const char* name : {"ndvi", "cloud"}) {
                  file.GetRasterBand(number)->SetDescription(name);
                  file.GetRasterBand(number++)->SetNoDataValue(0);
                }
              }};
}

RasterFile flat_band(double value) {
  return {.type = GDT_UInt16, .value = [=](Voxel) { return value; }};
}

}  // namespace

TEST_CASE("a series is of the place that has most dates, though each has a grid of its own") {
  const TemporaryFolder folder;
  for (const int day : {1, 2, 3, 4, 5}) {
    RasterFile pass = flat_band(day);
    pass.transform[0] += day <= 2 ? 5000 : 3 * day;
    pass.write(folder / ("2020-01-0" + std::to_string(day) + ".tif"));
  }
  CHECK(dates_of(open(folder.path())) == "2020-01-03 2020-01-04 2020-01-05");
}

TEST_CASE("dated files open in the order of their dates, and what does not belong is named") {
  const TemporaryFolder folder;
  ndvi_with_clouds(30, 3).write(folder / "a_2021-03-01.tif");
  ndvi_with_clouds(10, 0).write(folder / "b_20200102.tif");
  ndvi_with_clouds(20, 8).write(folder / "c_2020-06-30.tif");
  CHECK_THAT(warnings_of(open(folder.path())), ContainsSubstring("cloud == 0"));
  const OpenOptions masked{.clear = "cloud == 0"};
  const Image clean = open(folder.path(), masked);
  CHECK(dates_of(clean) == "2020-01-02 2020-06-30 2021-03-01");
  CHECK((clean.channels() == 1 && clean.metadata().warnings.empty()));
  CHECK(clear_in_row(clean.frame(0)) + clear_in_row(clean.frame(1)) + clear_in_row(clean.frame(2)) ==
        "++++++++"
        "--------"
        "---+++++");
  CHECK(dates_of(open(folder.path(), {.frame = 2, .bands = {"ndvi"}, .clear = "cloud == 0"})) == "2021-03-01");
  CHECK_THROWS_WITH(open(folder.path(), {.clear = "clouds == 0"}), ContainsSubstring("the bands are ndvi, cloud"));

  RasterFile moved = ndvi_with_clouds(40, 1);
  moved.transform[0] += 20;
  moved.write(folder / "moved_2022-01-01.tif");
  moved.transform[0] += 5000;
  moved.write(folder / "far_2022-02-01.tif");
  flat_band(5).write(folder / "dem.tif");
  const Image series = open(folder.path(), masked);
  CHECK(dates_of(series) == dates_of(clean) + " 2022-01-01");
  CHECK(clear_in_row(series.frame(3)) == "---+++++");
  CHECK_THAT(warnings_of(series), ContainsSubstring("no date in their names: dem.tif") &&
                                      ContainsSubstring("elsewhere: far_2022-02-01.tif") &&
                                      ContainsSubstring("nearest pixel of that: moved_2022-01-01.tif"));

  const TemporaryFolder other;
  io::save({"", series}, {}, other / "pages.tif");
  CHECK(dates_of(open(other / "pages.tif")) == dates_of(series));
  CHECK(clear_in_row(open(other / "pages.tif").frame(2)) == "---+++++");
  flat_band(5).write(folder / "red_2023-01-01.tif");
  CHECK_THROWS_WITH(open(folder.path()), ContainsSubstring("red_2023-01-01.tif has the bands"));
}

TEST_CASE("tiles with dates in their names are still a mosaic") {
  const TemporaryFolder folder;
  RasterFile tile;
  tile.write(folder / "west_20140612.tif");
  tile.transform[0] += 80;
  tile.write(folder / "east_20140705.tif");
  CHECK((open(folder.path()).frames() == 1 && open(folder.path()).size().x == 16));
}

TEST_CASE("a file for each band and date makes bands, and SCL masks clouds at its own resolution") {
  const TemporaryFolder folder;
  const auto name = GENERATE(
      as<std::function<std::string(const char*, const char*)>>(),
      [](const char* date, const char* band) { return text("S2_{}_{}.tif", band, date); },
      [](const char* date, const char* band) { return text("{}/{}.tif", date, band); },
      [](const char* date, const char* band) {
        return text("S2A_MSIL2A_{0}T1.SAFE/R/T33UUP_{0}T100559_{1}_10m.tif", date, band);
      });
  for (const auto& [date, classes] : {std::pair("20240601", std::array{4, 3, 9, 11}), {"20240501", {8, 10, 6, 0}}}) {
    flat_band(400).write(folder / name(date, "B04"));
    flat_band(4000).write(folder / name(date, "B08"));
    RasterFile{{4, 3, 1}, GDT_Byte, [&](Voxel at) { return classes.at(at.x); }, {600000, 20, 0, 5300000, 0, -20}}.write(
        folder / name(date, "SCL"));
  }
  const Image series = open(folder.path());
  CHECK(dates_of(series) == "2024-05-01 2024-06-01");
  CHECK(series.metadata().band_names == std::vector<std::string>{"B04", "B08"});
  CHECK(clear_in_row(series.frame(0)) + clear_in_row(series.frame(1)) ==
        "----++--"
        "++----++");
  CHECK(clear_in_row(open(folder.path(), {.clear = "1"}).frame(0)) == "++++++++");
  CHECK(open(folder.path(), {.bands = {"nir"}, .clear = "scl == 9"}).frame(1).view().at(4) == 4000);
}

TEST_CASE("Landsat products are masked by QA_PIXEL, placed on one grid, and mixed across sensors only by their light") {
  const TemporaryFolder folder;
  constexpr int clear = 21824;
  const auto write_product = [&](const std::string& scene, int red, double east) {
    const std::array flags{clear, 22280, 23888, 21826, 54596, 21952, 30048, 1};
    for (const auto& [band, value] :
         {std::pair(text("SR_B{}", red), 9000), {text("SR_B{}", red + 1), 20000}, {"QA_PIXEL", 0}}) {
      RasterFile file{.type = GDT_UInt16, .value = [&](Voxel at) { return value > 0 ? value : flags.at(at.x); }};
      file.transform[0] += east;
      file.write(folder / text("{0}/{0}_{1}.TIF", scene, band));
    }
  };
  write_product("LC08_L2SP_190027_20200101_20200902_02_T1", 4, 0);
  write_product("LE07_L2SP_190027_20200109_20200902_02_T1", 3, 10);
  const Image series = open(folder.path());
  CHECK(clear_in_row(series.frame(0)) + clear_in_row(series.frame(1)) ==
        "+----++-"
        "-+----++");
  CHECK_THAT(series.frame(1).value({1, 0, 0}, 1), WithinAbs(0.35, 1e-6));
  const Image alone = open(folder / "LC08_L2SP_190027_20200101_20200902_02_T1");
  CHECK(clear_in_row(alone) == "+----++-");
  CHECK_THAT(warnings_of(alone), ContainsSubstring("--clear 1"));
  write_product("LE07_L2SP_190027_20200125_20200902_02_T1", 4, 0);
  CHECK_THROWS_WITH(open(folder.path()), ContainsSubstring("20200125"));
}

TEST_CASE("any image can be given a condition, which sees its channels frame by frame") {
  const TemporaryFolder folder;
  io::save({"", image_of(SampleType::int16, {8, 2, 2}, [](Voxel at) { return at.x + 4 * at.z; }).slices_as_frames()},
           {}, folder / "a.nii");
  const Image image = open(folder / "a.nii", {.clear = "bit(a, 2)"});
  CHECK(clear_in_row(image.frame(0)) + clear_in_row(image.frame(1)) ==
        "----++++"
        "++++----");
}

}  // namespace tessera::test
