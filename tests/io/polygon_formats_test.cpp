// The polygons that Tessera writes itself, against GDAL's reading and its own tracing.
#include <gdal_alg.h>

#include <set>

#include "core/samples/landscape.hpp"
#include "io/formats/raster/database.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/save.hpp"
#include "tests/io/files.hpp"
#include "tests/io/polygon_files.hpp"
#include "tests/io/raster_files.hpp"

namespace tessera::test {
namespace {

/// More labels than one batch holds, and than two levels of an R-tree do.
struct ManyLabels {
  ManyLabels() { labels.image.set_geometry(scene.geometry()); }

  io::Path saved_as(const std::string& name) const {
    io::save({"", labels}, {.measured = scene}, folder / name);
    return folder / name;
  }

  static constexpr Extent size{270, 210, 1};
  TemporaryFolder folder;
  Image scene = landscape_phantom(size).image;
  Labels labels{image_of(SampleType::uint32, size, [](Voxel at) { return 1 + (at.x + at.y % 2) / 3 + at.y / 2 * 100; }),
                {{1, {"=first, \"é\""}}}};
};

OGREnvelope box_of(const OGRFeature& feature) {
  OGREnvelope box;
  feature.GetGeometryRef()->getEnvelope(&box);
  return box;
}

}  // namespace

TEST_CASE_METHOD(ManyLabels, "GeoParquet has the shapes, fields and place that a GeoPackage has, and opens as labels") {
  const auto expected = features_of(saved_as("a.gpkg"));
  const auto features = features_of(saved_as("a.parquet"));
  REQUIRE(features.size() == expected.size());
  REQUIRE(features[0]->GetFieldCount() == expected[0]->GetFieldCount());
  int differences = 0;
  for (std::size_t i = 0; i < features.size(); ++i) {
    differences += features[i]->GetGeometryRef()->exportToWkt() != expected[i]->GetGeometryRef()->exportToWkt() ? 1 : 0;
    for (int field = 0; field < features[i]->GetFieldCount(); ++field)
      differences += std::string(features[i]->GetFieldAsString(field)) != expected[i]->GetFieldAsString(field) ? 1 : 0;
  }
  CHECK(differences == 0);
  CHECK(features[0]->GetFieldAsString("name") == labels.style(1).name);
  CHECK(features[0]->GetGeometryRef()->getSpatialReference()->IsSame(
            expected[0]->GetGeometryRef()->getSpatialReference()) != 0);
  CHECK(largest_difference(open_for(scene, folder / "a.parquet"), open_for(scene, folder / "a.gpkg")) == 0);
}

TEST_CASE_METHOD(ManyLabels, "a GeoPackage's index finds what a search does, also after a GIS has edited the layer") {
  const io::Path path = saved_as("a.gpkg");
  {
    const GDALDatasetUniquePtr file(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_UPDATE));
    OGRLayer& layer = *file->GetLayer(0);
    const OGRFeatureUniquePtr moved(layer.GetFeature(7));
    moved->SetGeometry(OGRFeatureUniquePtr(layer.GetFeature(9000))->GetGeometryRef());
    REQUIRE(layer.SetFeature(moved.get()) == OGRERR_NONE);
    REQUIRE(layer.DeleteFeature(500) == OGRERR_NONE);
  }
  const auto features = features_of(path);
  const GDALDatasetUniquePtr file(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR));
  OGRLayer& layer = *file->GetLayer(0);
  CHECK(layer.GetFeatureCount() == std::ssize(features));
  CHECK(layer.TestCapability(OLCFastSpatialFilter) != 0);
  CHECK(io::gdal::Database(path).column("SELECT rtreecheck(?)", {text("rtree_{}_geom", layer.GetName())}).at(0) ==
        "ok");

  Random random(1);
  for (int search = 0; search < 20; ++search) {
    OGREnvelope box = box_of(*features.at(search == 0 ? 6 : random.below(static_cast<int>(features.size()))));
    box.Merge(box.MinX - random.between(0, 30), box.MaxY + random.between(0, 30));
    layer.SetSpatialFilterRect(box.MinX, box.MinY, box.MaxX, box.MaxY);
    std::set<std::int64_t> found;
    for (const auto& feature : layer) found.insert(feature->GetFID());
    std::set<std::int64_t> touched;
    for (const auto& feature : features) {
      if (box_of(*feature).Intersects(box) != 0 && feature->GetGeometryRef()->Intersects(layer.GetSpatialFilter()))
        touched.insert(feature->GetFID());
    }
    CHECK(found == touched);
  }
}

TEST_CASE("a GIS can delete the features of a layer of any size, one by one") {
  const TemporaryFolder folder;
  const int count = GENERATE(1, 2, 51, 52, 103, 1100);
  Image labels = image_of(SampleType::uint16, {count, 2, 1}, [](Voxel at) { return at.x + 1; });
  labels.set_geometry(landscape_phantom({1, 1, 1}).image.geometry());
  io::save({"", Labels{labels}}, {.measured = labels}, folder / "a.gpkg");
  const io::gdal::Database package(folder / "a.gpkg");
  const std::string tree = text("rtree_{}_geom", package.column("SELECT table_name FROM gpkg_geometry_columns").at(0));
  package.column("BEGIN");
  for (int i = 0; i < count; ++i) {
    package.column(text("DELETE FROM {} WHERE id = {}", tree, 1 + i * 7 % count));
    if (i % 50 == 0) CHECK(package.column("SELECT rtreecheck(?)", {tree}).at(0) == "ok");
  }
  CHECK(package.column("SELECT count(*) FROM " + tree).at(0) == "0");
}

TEST_CASE("a GeoParquet of GeoPandas is placed by its own system and main shapes, and keeps its categories") {
  const io::Path file = io::Path(TESSERA_FIXTURES) / "geopandas.parquet";
  const TemporaryFolder folder;
  const Image scene = open(RasterFile().write(folder / "scene.tif"));
  const Image plots = open_for(scene, file);
  const auto expected = [](Voxel at) { return at.y >= 1 && at.y < 3 && at.x < 6 ? 1 + at.x / 3 : 0; };
  CHECK(values_of(plots) == values_of(image_on(scene, SampleType::uint8, expected)));
  const AttributeTable& fields = *plots.metadata().attributes;
  CHECK(fields.words(fields.find("cover").value(), 0) == "water");
  CHECK(fields.words(fields.find("cover").value(), 1) == "forest");

  std::string bytes = read_text(file);
  write_text(folder / "cut.parquet", bytes.substr(0, bytes.size() / 2));
  CHECK_THROWS_WITH(open_for(scene, folder / "cut.parquet"), ContainsSubstring("cut short"));
  write_text(folder / "damaged.parquet", bytes.replace(4, 60, 60, '\xFF'));
  CHECK_THROWS_WITH(open_for(scene, folder / "damaged.parquet"), ContainsSubstring("damaged:"));
}

TEST_CASE("patches have the shapes that GDAL traces, in every format") {
  const TemporaryFolder folder;
  Image classes = random_patches({60, 50, 1}, 4, 3, GENERATE(1, 2));
  classes.set_geometry(landscape_phantom({1, 1, 1}).image.geometry());
  const std::string name = GENERATE("a.gpkg", "a.parquet", "a.shp");
  io::save({"", Labels{as_labels(classes)}}, {.generalisation = {.dissolve = true}}, folder / name);

  io::write_tiff(as_labels(classes), true, folder / "a.tif");
  const GDALDatasetUniquePtr raster(GDALDataset::Open((folder / "a.tif").c_str(), GDAL_OF_RASTER));
  const GDALDatasetUniquePtr traced(
      GetGDALDriverManager()->GetDriverByName("MEM")->Create("", 0, 0, 0, GDT_Unknown, nullptr));
  OGRLayer& expected = *traced->CreateLayer("patches");
  GDALRasterBand* band = raster->GetRasterBand(1);
  REQUIRE(GDALPolygonize(band, band, OGRLayer::ToHandle(&expected), -1, nullptr, nullptr, nullptr) == CE_None);

  const auto features = features_of(folder / name);
  CHECK(std::ssize(features) == expected.GetFeatureCount());
  for (const auto& patch : expected) {
    const auto is_it = [&](const OGRFeatureUniquePtr& one) {
      return box_of(*one) == box_of(*patch) && one->GetGeometryRef()->Within(patch->GetGeometryRef()) &&
             one->GetGeometryRef()->Contains(patch->GetGeometryRef());
    };
    CHECK(std::ranges::count_if(features, is_it) == 1);
  }
}

}  // namespace tessera::test
