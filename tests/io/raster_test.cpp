#include <cpl_vsi.h>

#include <catch2/generators/catch_generators.hpp>

#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/samples/phantom.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/save.hpp"
#include "tests/io/files.hpp"
#include "tests/io/polygon_files.hpp"
#include "tests/io/raster_files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// A lossless JPEG 2000 band of one value that covers 120 m by 120 m.
void write_band(const io::Path& path, int metres, int value) {
  const int side = 120 / metres;
  const RasterFile band{.size = {side, side, 1},
                        .type = GDT_UInt16,
                        .value = [=](Voxel) { return value; },
                        .transform = {600000, 1.0 * metres, 0, 5300000, 0, -1.0 * metres}};
  const std::array<const char*, 3> options{"REVERSIBLE=YES", "QUALITY=100", nullptr};
  band.write(path, "JP2OpenJPEG", options.data());
}

}  // namespace

TEST_CASE("a Sentinel-2 product opens from its folder or its zip, with chosen bands on one grid") {
  const TemporaryFolder folder;
  const io::Path product = folder / "S2B_MSIL2A.SAFE";
  const io::Path zip = folder / "S2B_MSIL2A.zip";
  for (const auto& [band, metres] : {std::pair(2, 10), {3, 10}, {4, 10}, {8, 10}, {2, 20}, {11, 20}}) {
    const std::string name =
        text("S2B_MSIL2A.SAFE/GRANULE/L2A_T33UUP/IMG_DATA/R{0}m/T33UUP_20240601T100559_B{1:02}_{0}m.jp2", metres, band);
    write_band(folder / name, metres, 100 * band + metres);
    REQUIRE(CPLCopyFile(("/vsizip/" + zip.string() + "/" + name).c_str(), (folder / name).c_str()) == 0);
  }
  const io::Path path = GENERATE(true, false) ? product : zip;
  CHECK(open(path).metadata().band_names == std::vector<std::string>{"B02", "B03", "B04", "B08"});
  const Image chosen = open(path, {.bands = {"B11", "B02"}});
  REQUIRE(chosen.size() == Extent{12, 12, 1});
  CHECK(chosen.value({11, 11, 0}, 0) == 1120);
  CHECK(chosen.value({11, 11, 0}, 1) == 210);
  CHECK(io::map_facts(chosen.geometry()).epsg == 32633);
  CHECK_THROWS_WITH(open(path, {.bands = {"B77"}}), ContainsSubstring("B77"));
}

TEST_CASE("segments become valid polygons that cover the data exactly") {
  const TemporaryFolder folder;
  const io::Path path = folder / GENERATE("a.gpkg", "a.geojson", "a.shp");
  const Image scene = landscape_phantom({200, 150, 1}).image;
  Layer layer =
      layers_from("multires", scene, {{"scale", std::vector{15.0, 40.0}}, {"roi", Rectangle{{0, 180}, {0, 150}}}})[0];
  layer.as<Labelling>()->styles[1] = {.name = "Müller's field"};
  io::save({"", labels_of(layer)}, {.measured = scene}, path);
  const auto features = features_of(path);
  REQUIRE(features.size() == layer.shown().cut->regions);
  if (path.extension() != ".geojson") CHECK_THAT(valid_area(features), WithinRel(180.0 * 150, 1e-9));
  CHECK(std::string(features[0]->GetFieldAsString("name")) == "Müller's field");
  CHECK(features[0]->GetFieldAsInteger("parent") == 1);
  CHECK_THAT(features[0]->GetFieldAsDouble("mean_1"), WithinRel(layer_sums(layer).of(1).mean(), 1e-6));
  CHECK_THAT(features[0]->GetFieldAsDouble("std_1"), WithinRel(layer_sums(layer).of(1).deviation(), 1e-6));
  CHECK(largest_difference(open_for(scene, path), layer_voxels(layer)) == 0);
}

TEST_CASE("the polygons of any labels are valid, and burn back into the same labels") {
  const int seed = GENERATE(range(0, 12));
  const TemporaryFolder folder;
  const Image scene = landscape_phantom({37, 29, 1}).image;
  // Single pixels of few labels touch themselves at corners and nest in each other's holes.
  Image labels = as_labels(random_patches(scene.size(), 2 + seed % 3, 1 + seed / 6, seed));
  labels.set_geometry(scene.geometry());
  io::save({"", Labels{labels}}, {.measured = scene}, folder / "a.gpkg");
  const auto labelled = std::ranges::count_if(values_of(labels), [](double label) { return label != 0; });
  CHECK_THAT(valid_area(features_of(folder / "a.gpkg")), WithinRel(static_cast<double>(labelled), 1e-9));
  CHECK(largest_difference(open_for(scene, folder / "a.gpkg"), labels) == 0);
}

TEST_CASE("a GeoTIFF keeps its values, bands and place") {
  const TemporaryFolder folder;
  const Image part = cropped(landscape_phantom({64, 48, 1}).image, {{5, 7, 0}, {30, 20, 1}});
  io::write_tiff(part, false, folder / "a.tif");
  const Image read = open(folder / "a.tif");
  CHECK(same_grid(read, part));
  CHECK(values_of(read) == values_of(part));
  CHECK(read.metadata().band_names == part.metadata().band_names);
}

}  // namespace tessera::test
