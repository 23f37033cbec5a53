#include <cpl_minixml.h>
#include <gdal_rat.h>
#include "core/base/text.hpp"
#include "core/labels/land_cover.hpp"
#include "io/formats/raster/class_maps.hpp"
#include "io/formats/save.hpp"
#include "tests/io/polygon_files.hpp"
#include "tests/io/raster_files.hpp"

namespace tessera::test {
namespace {

/// Three classes in ragged patches with holes and specks, on pixels of 10 m.
Labels ragged_classes(const io::Path& folder, std::uint64_t seed) {
  const Image patches = random_patches({70, 50, 1}, 3, 6, seed);
  Random random(seed);
  const auto number = [&](Voxel at) { return 10 * (1 + (random.below(9) == 0 ? random.below(3) : patches.value(at))); };
  const Image image =
      open(RasterFile{.size = {70, 50, 1}, .type = GDT_Byte, .value = number}.write(folder / "numbers.tif"));
  return {image, {{10, class_style(10, "water")}, {20, {"a <b> & \"c\"", 0x123456}}, {30, class_style(30, "forest")}}};
}

std::int64_t points_in(const std::vector<OGRFeatureUniquePtr>& features) {
  std::int64_t points = 0;
  for (const auto& feature : features) {
    for (const OGRLinearRing* ring : *feature->GetGeometryRef()->toPolygon()) points += ring->getNumPoints();
  }
  return points;
}

}  // namespace

TEST_CASE("simplified and smoothed patches stay valid, and neither overlap nor part") {
  const TemporaryFolder folder;
  const Labels classes = ragged_classes(folder.path(), GENERATE(1, 2));
  const io::Generalisation how = GENERATE(io::Generalisation{true, 25, false}, io::Generalisation{true, 0, true},
                                          io::Generalisation{true, 12, true});
  io::save({"", classes}, {.generalisation = {.dissolve = true}}, folder / "plain.gpkg");
  io::save({"", classes}, {.generalisation = how}, folder / "map.gpkg");
  const auto features = features_of(folder / "map.gpkg");
  CHECK(std::ssize(features) == connected_parts(classes.image));
  OGRMultiPolygon all;
  for (const auto& feature : features) all.addGeometry(feature->GetGeometryRef());
  const std::unique_ptr<OGRGeometry> whole(all.UnaryUnion());
  REQUIRE(whole->getGeometryType() == wkbPolygon);
  CHECK(whole->toPolygon()->getNumInteriorRings() == 0);
  CHECK_THAT(valid_area(features), WithinRel(whole->toPolygon()->get_Area(), 1e-9));
  CHECK_THAT(valid_area(features), WithinRel(350'000.0, 0.01));
  if (how.simplify > 0) CHECK(points_in(features) < points_in(features_of(folder / "plain.gpkg")));
}

TEST_CASE("no patch of a map is smaller than its mapping unit") {
  const TemporaryFolder folder;
  Labels classes = ragged_classes(folder.path(), 3);
  const Image before = classes.image;
  classes.image = io::without_small_patches(before, 0.1);
  io::save({"", classes}, {.generalisation = {.dissolve = true}}, folder / "map.gpkg");
  const auto features = features_of(folder / "map.gpkg");
  CHECK((std::ssize(features) > 5 && 5 * std::ssize(features) < connected_parts(before)));
  for (const auto& feature : features) CHECK(feature->GetFieldAsDouble("area_ha") > 0.0999);
  CHECK_THAT(valid_area(features), WithinRel(350'000.0, 1e-9));
}

TEST_CASE("a map of classes comes back from its GeoTIFF and its GeoPackage with numbers, names and colours") {
  const TemporaryFolder folder;
  const Labels classes = ragged_classes(folder.path(), 4);
  const std::string name = GENERATE("map.tif", "map.gpkg", "map.shp", "map.parquet");
  for (int twice = 0; twice < 2; ++twice)
    io::save({"", classes}, {.generalisation = {.dissolve = true}}, folder / name);
  const Labels back = named_labels(open_for(classes.image, folder / name));
  CHECK((values_of(back.image) == values_of(classes.image) && back.styles == classes.styles));

  const GDALDatasetUniquePtr file(GDALDataset::Open((folder / name).c_str(), GDAL_OF_RASTER | GDAL_OF_VECTOR));
  if (name == "map.tif") {
    CHECK(std::string(file->GetMetadataItem("LAYOUT", "IMAGE_STRUCTURE")) == "COG");
    CHECK(std::string(file->GetRasterBand(1)->GetDefaultRAT()->GetValueAsString(0, 1)) == "water");
    CHECK(open(folder / name).channels() == 1);
  } else if (name == "map.gpkg") {
    OGRLayer& styles = *file->GetLayerByName("layer_styles");
    REQUIRE(styles.GetFeatureCount() == 1);
    const OGRFeatureUniquePtr style(styles.GetNextFeature());
    const CPLXMLTreeCloser qml(CPLParseXMLString(style->GetFieldAsString("styleQML")));
    CHECK(std::string(CPLGetXMLValue(CPLGetXMLNode(qml.get(), "=qgis.renderer-v2.categories.category")->psNext, "label",
                                     "")) == classes.style(20).name);
  }
}

TEST_CASE("points and polygons keep their fields, from a file to an export") {
  const TemporaryFolder folder;
  const Image scene = open(RasterFile().write(folder / "scene.tif"));
  write_text(
      folder / "marks.geojson",
      R"({"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32633"}}, "features": [
    {"type": "Feature", "properties": {"name": "well", "id": 123456789012, "depth": 2.5}, "geometry": {"type": "Point", "coordinates": [600025, 5299985]}},
    {"type": "Feature", "properties": {"name": "far", "id": 5, "depth": 1}, "geometry": {"type": "Point", "coordinates": [0, 0]}},
    {"type": "Feature", "properties": {"name": "=pond", "id": 6, "depth": null}, "geometry": {"type": "Polygon", "coordinates": [[[600040, 5299940], [600060, 5299940], [600060, 5299960], [600040, 5299960], [600040, 5299940]]]}}]})");
  const Image marks = open_for(scene, folder / "marks.geojson");
  CHECK((marks.value({2, 1, 0}) == 1 && marks.value({5, 5, 0}) == 3));
  CHECK_THAT(marks.metadata().warnings.at(0), ContainsSubstring("1 of its 3 features"));
  for (const char* name : {"again.gpkg", "again.csv"})
    io::save({"", converted(marks, Kind::labels)}, {scene}, folder / name);
  const auto features = features_of(folder / "again.gpkg");
  CHECK((features.at(0)->GetFieldAsInteger64("given_id") == 123456789012 &&
         features[0]->GetFieldAsDouble("depth") == 2.5));
  CHECK((std::string(features.at(1)->GetFieldAsString("name")) == "=pond" &&
         features[1]->IsFieldNull(features[1]->GetFieldIndex("depth"))));
  CHECK_THAT(read_text(folder / "again.csv"),
             ContainsSubstring(",123456789012,2.5\n") && ContainsSubstring(",'=pond,"));
}

TEST_CASE("bands are chosen by ranges, and shown by their wavelengths") {
  const TemporaryFolder folder;
  const auto in_steps_of_20_nm = [](GDALDataset& file) {
    for (int band = 1; band <= 30; ++band)
      file.GetRasterBand(band)->SetMetadataItem("wavelength", text("{}", 0.38 + 0.02 * band).c_str());
  };
  const io::Path cube = RasterFile{.size = {8, 6, 30}, .amend = in_steps_of_20_nm}.write(folder / "cube.tif");
  const Image some = open(cube, {.bands = {"3-20", "25"}});
  CHECK((some.channels() == 19 && some.value({}, 0) == 300 && some.value({}, 18) == 2500));
  Display display;
  fit_display(display, some);
  CHECK(display.mix.value().bands == std::array{11, 6, 2});
  CHECK_THROWS_WITH(open(cube, {.bands = {"20-3"}}), ContainsSubstring("backwards"));
  CHECK_THROWS_WITH(open(cube, {.bands = {"20-31"}}), ContainsSubstring("no band 20-31"));
}

TEST_CASE("a part of a raster has the values, gaps and place that it has in the whole") {
  const TemporaryFolder folder;
  const auto without_150 = [](GDALDataset& file) { file.GetRasterBand(1)->SetNoDataValue(150); };
  const io::Path coarse =
      RasterFile{.size = {20, 15, 1}, .transform = {600000, 20, 0, 5300000, 0, -20}}.write(folder / "coarse.tif");
  const io::Path fine =
      RasterFile{.size = {40, 30, 1}, .type = GDT_Float32, .amend = without_150}.write(folder / "fine.tif");
  Context context;
  const io::ImageEntry found = io::find_one(coarse, context, {.stack = {fine}});
  const Box box{{7, 3, 0}, {21, 12, 1}};
  const Image part = found.read_part({box}, context);
  const Image expected = cropped(found.read(context), box);
  CHECK(same_grid(part, expected));
  CHECK(largest_difference(part, expected) == 0);
  CHECK(values_of(*part.validity()) == values_of(*expected.validity()));
}

}  // namespace tessera::test
