#include "tests/app/program.hpp"
#include "tests/io/polygon_files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("every real raster is described as GDAL describes it", "[real]") {
  for (const Json& expected : read_json(real_data("geo/expected.json"))) {
    INFO(expected["path"]);
    const Json found =
        Json::parse(cli({"info", "--json", real_data("geo/" + expected["path"].get<std::string>())}).out)["images"][0];
    for (const char* key : {"size", "channels", "epsg", "geotransform", "valid_pixels"})
      CHECK(found[key] == expected[key]);
    for (const char* key : {"min", "max", "mean"})
      CHECK_THAT(found[key].get<double>(), WithinRel(expected[key].get<double>(), 1e-6));
  }
}

TEST_CASE("Kampala's segments are even and follow its roofs", "[real]") {
  const TemporaryFolder folder;
  const Json report =
      report_of({"multires", real_data("geo/scenes/kampala_rgb_15cm.tif"), "--segments", "2175", "--device", "both",
                 "--reference", real_data("geo/scenes/kampala_rgb_15cm_buildings.geojson")},
                folder.path());
  check_devices_agreed(report);
  CHECK_THAT(report["results"]["segments"].get<double>(), WithinRel(2175, 0.02));
  CHECK(report["results"]["deviation"] <= 15.3);
  CHECK(report["results"]["achievable_iou"] >= 0.77);
  CHECK(same_grid(open(folder / "labels.tif"), open(real_data("geo/scenes/kampala_rgb_15cm.tif"))));
}

TEST_CASE("areas are in square metres in a geographic system too", "[real]") {
  const TemporaryFolder folder;
  const io::Path scene = real_data("geo/variants/geographic_4326.tif");
  report_of({"multires", scene, "--segments", "50"}, folder.path());
  open(scene);
  for (const auto& feature : features_of(folder / "segments.gpkg")) {
    CHECK_THAT(feature->GetFieldAsDouble("area_m2"),
               WithinRel(OGR_G_GeodesicArea(OGRGeometry::ToHandle(feature->GetGeometryRef())), 1e-3));
  }
}

}  // namespace tessera::test
