#include <cpl_vsi.h>
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "io/formats/raster/reproject.hpp"
#include "io/formats/save.hpp"
#include "tests/io/raster_files.hpp"

namespace tessera::test {

TEST_CASE("a value declared as no data counts in any one band, any frame, and a stacked file") {
  const TemporaryFolder folder;
  const auto with_gap = [](int bands, int column) {
    return RasterFile{.size = {8, 6, bands},
                      .value = [=](Voxel at) { return at.x == column && at.z == bands - 1 ? -9999 : 100 + at.y; },
                      .amend = [=](GDALDataset& file) { file.GetRasterBand(bands)->SetNoDataValue(-9999); }};
  };
  const Image scene = open(with_gap(3, 1).write(folder / "a.tif"), {.stack = {with_gap(1, 2).write(folder / "b.tif")}});
  CHECK((has_data(scene, {0, 0}) && !has_data(scene, {1, 0}) && !has_data(scene, {2, 0})));

  with_gap(1, 1).write(folder / "days/1.tif");
  with_gap(1, 2).write(folder / "days/2.tif");
  const Image days = open(folder / "days");
  CHECK((!has_data(days.frame(0), {1, 0}) && has_data(days.frame(0), {2, 0})));
  CHECK((has_data(days.frame(1), {1, 0}) && !has_data(days.frame(1), {2, 0})));

  std::filesystem::create_directory(folder / "again");
  io::save({"", scene}, {}, folder / GENERATE("again/a.tif", "again/a.nii", "again/a.nrrd", "again/a.mha"));
  for (const io::Path& file : std::filesystem::directory_iterator(folder / "again"))
    CHECK((has_data(open(file), {0, 0}) && !has_data(open(file), {2, 0})));
}

TEST_CASE("an alpha band masks wherever it stands, is mentioned, and can be taken as data") {
  const TemporaryFolder folder;
  const int bands = GENERATE(4, 5);
  const io::Path path =
      RasterFile{.size = {8, 6, bands},
                 .type = GDT_Byte,
                 .value = [=](Voxel at) { return at.z == bands - 1 ? 30 * at.x : 50; },
                 .amend = [=](GDALDataset& file) { file.GetRasterBand(bands)->SetColorInterpretation(GCI_AlphaBand); }}
          .write(folder / "a.tif");
  const Image masked = open(path);
  CHECK((masked.channels() == bands - 1 && !has_data(masked, {0, 0}) && has_data(masked, {1, 0})));
  CHECK_THAT(warnings_of(masked), ContainsSubstring("alpha"));
  const Image whole = open(path, {.bands = {"1", text("{}", bands)}});
  CHECK((has_data(whole, {0, 0}) && whole.value({3, 0}, 1) == 90));
}

TEST_CASE("a raster's scale and offset give its values and unit, and survive writing") {
  const TemporaryFolder folder;
  const auto amend = [](GDALDataset& file) {
    file.GetRasterBand(1)->SetScale(0.5);
    file.GetRasterBand(1)->SetOffset(-20);
    file.GetRasterBand(1)->SetUnitType("degC");
  };
  io::save({"", open(RasterFile{.amend = amend}.write(folder / "a.tif"))}, {}, folder / "b.tif");
  for (const char* name : {"a.tif", "b.tif"}) {
    CHECK(open(folder / name).value({3, 0}) == 31.5);
    CHECK(open(folder / name).metadata().unit == "degC");
  }
}

TEST_CASE("netCDF, ENVI and a zipped height tile open with their values and place") {
  const TemporaryFolder folder;
  const Image expected = open(RasterFile().write(folder / "a.tif"));
  RasterFile().write(folder / "envi.dat", "ENVI");
  for (const io::Path& path : {RasterFile().write(folder / "a.nc", "netCDF"), folder / "envi.hdr"}) {
    CHECK((same_grid(open(path), expected) && values_of(open(path)) == values_of(expected)));
    CHECK(io::map_facts(open(path).geometry()).epsg == 32633);
  }

  const Image second = open(RasterFile{.size = {8, 6, 2}}.write(folder / "two.nc", "netCDF"), {.image = 2});
  CHECK(second.value({0, 0}) == 200);
  CHECK_THROWS_WITH(open(folder / "two.nc"), ContainsSubstring("choose with --image"));

  write_text(folder / "N47E011.hgt", std::string(std::size_t{2} * 1201 * 1201, '\1'));
  const io::Path zip = folder / "N47E011.hgt.zip";
  REQUIRE(CPLCopyFile(("/vsizip/" + zip.string() + "/N47E011.hgt").c_str(), (folder / "N47E011.hgt").c_str()) == 0);
  CHECK(open(zip).value({5, 5}) == 257);
  CHECK_THAT(open(zip).geometry().to_world.origin.y, WithinAbs(48, 1e-9));
}

TEST_CASE("a folder of tiles is a mosaic with no data between them") {
  const TemporaryFolder folder;
  RasterFile().write(folder / "west.tif");
  RasterFile{.transform = {600080, 10, 0, 5299940, 0, -10}}.write(folder / "east.tif");
  const Image whole = open(folder.path());
  REQUIRE((whole.size() == Extent{16, 12, 1} && whole.channels() == 1));
  CHECK((whole.value({1, 1}) == 109 && whole.value({9, 7}) == 109 && !has_data(whole, {9, 1})));
  CHECK(whole.metadata().warnings.empty());
}

TEST_CASE("a Landsat product opens from its folder or its MTL file, and names the bands that it leaves out") {
  const TemporaryFolder folder;
  const std::string scene = "LC08_L1TP_190027_20200101_20200102_02_T1_";
  for (const char* band : {"B10", "B2", "B3", "QA_PIXEL"}) RasterFile().write(folder / (scene + band + ".TIF"));
  RasterFile{.size = {16, 12, 1}, .transform = {600000, 5, 0, 5300000, 0, -5}}.write(folder / (scene + "B8.TIF"));
  write_text(folder / (scene + "MTL.txt"), "GROUP = LANDSAT_METADATA_FILE\nEND_GROUP = LANDSAT_METADATA_FILE\nEND\n");
  for (const io::Path& path : {folder.path(), folder / (scene + "MTL.txt")}) {
    CHECK(open(path).metadata().band_names == std::vector<std::string>{"B2", "B3", "B10"});
    CHECK_THAT(warnings_of(open(path)), ContainsSubstring("B8"));
  }
}

TEST_CASE("an ImageJ or OME stack with a voxel size is a volume") {
  const TemporaryFolder folder;
  const char* description = GENERATE("ImageJ=1.53\nimages=3\nslices=3\nunit=um\nspacing=2\n",
                                     R"(<OME><Image><Pixels DimensionOrder="XYZCT" SizeZ="3" SizeC="1" SizeT="1"
                                        PhysicalSizeX="0.5" PhysicalSizeY="0.5" PhysicalSizeZ="2"/></Image></OME>)");
  const Image stack = image_of(SampleType::uint8, {5, 4, 3}, [](Voxel at) { return at.z; }, Geometry());
  io::write_tiff(stack.slices_as_frames(), false, folder / "a.tif");
  {
    const GDALDatasetUniquePtr file(GDALDataset::Open((folder / "a.tif").c_str(), GDAL_OF_UPDATE));
    file->SetMetadataItem("TIFFTAG_IMAGEDESCRIPTION", description);
    for (const char* tag : {"TIFFTAG_XRESOLUTION", "TIFFTAG_YRESOLUTION"}) file->SetMetadataItem(tag, "2");
  }
  const Image volume = open(folder / "a.tif");
  CHECK((volume.size() == stack.size() && values_of(volume) == values_of(stack)));
  CHECK(length(volume.geometry().spacing() - Vec3{0.0005, 0.0005, 0.002}) < 1e-12);
}

TEST_CASE("a mask in another coordinate system is reprojected") {
  const TemporaryFolder folder;
  // UTM zone 33 has 15 degrees east at x = 500,000.
  const Image scene = open(RasterFile{.transform = {499960, 10, 0, 5300000, 0, -10}}.write(folder / "scene.tif"));
  const RasterFile east{.size = {20, 20, 1},
                        .value = [](Voxel at) { return at.x >= 10; },
                        .transform = {14, 0.1, 0, 49, 0, -0.1},
                        .epsg = 4326};
  const Image mask = open(east.write(folder / "mask.tif"));
  CHECK_THROWS_AS(on_grid_of(scene, mask), Error);
  const Image placed = on_grid_of(scene, io::in_system_of(scene, mask, Interpolation::nearest));
  CHECK((placed.value({3, 2}) == 0 && placed.value({4, 2}) == 1));
}

TEST_CASE("an equal-area map is not taken to be true to lengths") {
  const TemporaryFolder folder;
  const RasterFile north{.transform = {0, 10, 0, 6'650'000, 0, -10}, .epsg = 6933};
  const Geometry geometry = open(north.write(folder / "a.tif")).geometry();
  const PixelSize pixel = geometry.ground->at(geometry.to_world.origin);
  CHECK_THAT(pixel.area, WithinRel(100, 0.01));
  // At 65 degrees this cylinder, which is true at 30, stretches parallels by cos 30 / cos 65.
  CHECK_THAT(pixel.width, WithinRel(10 * 0.4226 / 0.8660, 0.02));
}

TEST_CASE("control points go on to a GeoTIFF result") {
  const TemporaryFolder folder;
  io::write_tiff(random_patches({8, 6, 1}, 9, 2, 1), false, folder / "a.tif");
  {
    const GDALDatasetUniquePtr file(GDALDataset::Open((folder / "a.tif").c_str(), GDAL_OF_UPDATE));
    const std::vector<gdal::GCP> points{gdal::GCP("1", "", 0, 0, 10, 50), gdal::GCP("2", "", 8, 0, 11, 50),
                                        gdal::GCP("3", "", 0, 6, 10, 49)};
    file->SetMetadata(nullptr);
    file->SetGCPs(3, gdal::GCP::c_ptr(points), OGRSpatialReference::GetWGS84SRS());
  }
  const Image scene = open(folder / "a.tif");
  CHECK_THAT(warnings_of(scene), ContainsSubstring("control points"));
  io::write_tiff(output(run("watershed", scene)), true, folder / "b.tif");
  CHECK(GDALDatasetUniquePtr(GDALDataset::Open((folder / "b.tif").c_str()))->GetGCPCount() == 3);
}

}  // namespace tessera::test
