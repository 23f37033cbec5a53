// Vector files as labels. The scene is that of RasterFile, whose pixel (x, y) has the value 100 + 8y + x.
#include <ogrsf_frmts.h>

#include "core/document/new_layers.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/raster_files.hpp"

namespace tessera::test {
namespace {

struct Plot {
  std::string outline;
  std::string name{};
  GIntBig number = 0;
};

/// The ring around some pixels of the scene.
std::string ring_around(double left, double top, double right, double bottom) {
  return text("({0} {1},{2} {1},{2} {3},{0} {3},{0} {1})", 600000 + 10 * left, 5300000 - 10 * top, 600000 + 10 * right,
              5300000 - 10 * bottom);
}

Plot plot_over(double left, double top, double right, double bottom, const std::string& name = {}) {
  return {"POLYGON(" + ring_around(left, top, right, bottom) + ")", name};
}

struct Plots {
  /// Written by GDAL alone. A Shapefile gets the bytes of the names as they are.
  io::Path write(const std::string& name, const std::map<std::string, std::vector<Plot>>& layers,
                 int epsg = 32633) const {
    const bool is_shapefile = name.ends_with(".shp");
    GDALDriver* driver = GetGDALDriverManager()->GetDriverByName(is_shapefile ? "ESRI Shapefile" : "GPKG");
    const GDALDatasetUniquePtr file(driver->Create((folder / name).c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    OGRSpatialReference system;
    system.importFromEPSG(epsg);
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    const std::array<const char*, 2> options{is_shapefile ? "ENCODING=" : nullptr, nullptr};
    for (const auto& [title, plots] : layers) {
      OGRLayer* layer = file->CreateLayer(title.c_str(), &system, wkbUnknown, options.data());
      for (const OGRFieldDefn& field : {OGRFieldDefn("name", OFTString), OGRFieldDefn("parcel", OFTInteger64)})
        REQUIRE(layer->CreateField(&field) == OGRERR_NONE);
      for (const Plot& plot : plots) {
        OGRFeature feature(layer->GetLayerDefn());
        feature.SetGeometry(OGRGeometryFactory::createFromWkt(plot.outline.c_str()).first);
        feature.SetField(0, plot.name.c_str());
        feature.SetField(1, plot.number);
        REQUIRE(layer->CreateFeature(&feature) == OGRERR_NONE);
      }
    }
    return folder / name;
  }

  /// A column of the table that `objects` makes of them.
  std::vector<std::string> measured(const io::Path& plots, const std::string& title,
                                    std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"objects", scene, "--objects", plots});
    report_of(words, folder / "out");
    return column_in(folder / "out/objects.csv", title);
  }

  TemporaryFolder folder;
  io::Path scene = RasterFile{.amend = [](GDALDataset& file) { file.GetRasterBand(1)->SetDescription("nir"); }}.write(
      folder / "scene.tif");
};

using Cells = std::vector<std::string>;

}  // namespace

TEST_CASE_METHOD(Plots, "the layer that is named is read, and several without a name are listed") {
  const io::Path file = write("land.gpkg", {{"fields", {plot_over(0, 0, 2, 2)}}, {"woods", {plot_over(2, 2, 5, 4)}}});
  CHECK(measured(file, "pixels", {"--objects-layer", "woods"}) == Cells{"6"});
  const std::vector<std::vector<std::string>> unclear{{}, {"--objects-layer", "lakes"}};
  for (const std::vector<std::string>& flags : unclear) {
    const auto refused = cli({"objects", scene, "--objects", file, "-o", folder / "other"}, flags);
    CHECK(refused.status != 0);
    CHECK_THAT(refused.err, ContainsSubstring("fields") && ContainsSubstring("woods"));
  }
  CHECK(Json::parse(cli({"info", file, "--json"}).out)["layers"].size() == 2);
  REQUIRE(cli({"convert", file, folder / "woods.tif", "--layer", "woods", "--reference", scene}).status == 0);
  CHECK(count_of(open(folder / "woods.tif", {.as_labels = true}), 1) == 6);
}

TEST_CASE_METHOD(Plots, "curved surfaces are drawn, and long numbers keep every digit") {
  const std::string surface = "MULTISURFACE(CURVEPOLYGON(COMPOUNDCURVE(" + ring_around(1, 1, 4, 3) + ")))";
  const io::Path file = write("parcels.gpkg", {{"parcels", {{surface, "", 9'007'199'254'740'993}}}});
  CHECK(measured(file, "pixels") == Cells{"6"});
  CHECK(measured(file, "parcel") == Cells{"9007199254740993"});
}

TEST_CASE_METHOD(Plots, "a plot west of Greenwich lies on a map whose longitudes run to 360") {
  scene = RasterFile{.transform = {280, 1, 0, 10, 0, -1}, .epsg = 4326}.write(folder / "globe.tif");
  CHECK(measured(write("a.gpkg", {{"a", {{"POLYGON((-79 9,-76 9,-76 7,-79 7,-79 9))"}}}}, 4326), "pixels") ==
        Cells{"6"});
}

TEST_CASE_METHOD(Plots, "a Shapefile that names no encoding gives the same names from Latin-1 and UTF-8") {
  const io::Path file = write("a.shp", {{"a", {plot_over(0, 0, 2, 2, GENERATE("For\xEAt", "Forêt"))}}});
  std::filesystem::remove(folder / "a.cpg");
  CHECK(measured(file, "given_name") == Cells{"Forêt"});
}

TEST_CASE_METHOD(Plots, "plots that overlap are each measured whole, and one under a pixel has that pixel") {
  Random random(GENERATE(1, 2, 3));
  std::vector<Plot> plots{plot_over(3.1, 2.1, 3.3, 2.3)};
  std::vector<double> pixels{1};
  std::vector<double> means{119};
  while (plots.size() < 12) {
    const Voxel from = random.voxel_in({8, 6, 1});
    const Voxel to{from.x + 1 + random.below(8 - from.x), from.y + 1 + random.below(6 - from.y), 0};
    plots.push_back(plot_over(from.x, from.y, to.x, to.y));
    pixels.push_back((to.x - from.x) * (to.y - from.y));
    means.push_back(100 + 4 * (from.y + to.y - 1) + (from.x + to.x - 1) / 2.0);
  }
  const auto numbers = [&](const io::Path& file, const char* title) {
    std::vector<double> values;
    for (const std::string& cell : measured(file, title)) values.push_back(std::stod(cell));
    return values;
  };
  const io::Path file = write("plots.gpkg", {{"plots", plots}});
  CHECK(numbers(file, "pixels") == pixels);
  CHECK(numbers(file, "mean_nir") == means);
  const Labels labels = named_labels(open_for(open(scene), file));
  const SumsByLabel in_window = layer_sums(label_layer("plots", labels, Measured{open(scene)}));
  const Request still{{{"a", open(scene)}, {"b", open(scene)}},
                      {{"labels", NamedData("plots", labels)}, {"model", std::string("shift")}}};
  const Column sizes = run("register", still).result.get<Table>("volume_change").columns.at(3);
  for (Label plot = 1; plot <= plots.size(); ++plot) {
    CHECK(in_window.of(plot).mean() == means[plot - 1]);
    CHECK_THAT(sizes.values.at(plot - 1) / sizes.values[0], WithinRel(pixels[plot - 1], 1e-9));
  }
  for (const char* copy : {"copy.gpkg", "copy.geojson", "copy.shp", "copy.seg.nrrd"}) {
    CAPTURE(copy);
    REQUIRE(cli({"convert", file, folder / copy, "--reference", scene}).status == 0);
    CHECK(numbers(folder / copy, "pixels") == pixels);
  }
}

TEST_CASE_METHOD(Plots, "GeoJSON is in degrees of longitude and latitude") {
  const Image labels = image_of(SampleType::uint8, {8, 6, 1}, [](Voxel) { return 1; }, open(scene).geometry());
  io::save({"", Labels{labels}}, {.measured = labels}, folder / "a.geojson");
  const Json file = read_json(folder / "a.geojson");
  CHECK_FALSE(file.contains("crs"));
  Json corner = file["features"][0]["geometry"]["coordinates"];
  while (corner[0].is_array()) corner = Json(corner[0]);
  CHECK_THAT(corner[0].get<double>(), WithinAbs(16.337, 0.002));
  CHECK_THAT(corner[1].get<double>(), WithinAbs(47.845, 0.002));
}

}  // namespace tessera::test
