// Tessera knows its own layers of a GeoPackage by a record, and leaves all others as they are.
#include <ogrsf_frmts.h>

#include "core/base/text.hpp"
#include "core/samples/landscape.hpp"
#include "io/formats/raster/database.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/raster_files.hpp"

namespace tessera::test {
namespace {

using Layers = std::vector<std::string>;

GDALDatasetUniquePtr open_in_gis(const io::Path& path) {
  return GDALDatasetUniquePtr(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_UPDATE));
}

Layers layers_in(const io::Path& path) {
  return io::gdal::Database(path).column(
      "SELECT table_name FROM gpkg_contents WHERE data_type = 'features' ORDER BY 1");
}

struct Project {
  Project() {
    io::save({"", landscape_cover({120, 90, 1})}, {}, folder / "cover.tif");
    GDALDriver& driver = *GetGDALDriverManager()->GetDriverByName("GPKG");
    const GDALDatasetUniquePtr file(driver.Create(project.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    for (const char* name : {"classes_2", "classes_2019", "roads"}) file->CreateLayer(name, nullptr, wkbPolygon);
  }

  Program::Ending export_classes() const { return cli({"convert", folder / "cover.tif", project}); }

  TemporaryFolder folder;
  io::Path project = folder / "project.gpkg";
};

}  // namespace

TEST_CASE_METHOD(Project, "an export keeps the user's layers whatever they are called, and replaces its own") {
  for (int again = 0; again < 2; ++again) REQUIRE(export_classes().status == 0);
  CHECK(layers_in(project) == Layers{"classes", "classes_2", "classes_2019", "roads"});

  open_in_gis(project)->ExecuteSQL("ALTER TABLE classes RENAME TO classes_2020", nullptr, nullptr);
  REQUIRE(export_classes().status == 0);
  CHECK(layers_in(project) == Layers{"classes", "classes_2", "classes_2019", "classes_2020", "roads"});
}

TEST_CASE_METHOD(Project, "an export gets a sound spatial index whatever the size of the project's pages") {
  {
    const io::gdal::Database before(project);
    for (const char* name : {"classes_2", "classes_2019", "roads"})
      before.column(text("DROP TABLE rtree_{}_geom", name));
    before.column(text("PRAGMA page_size = {}", GENERATE(512, 1024, 65536)));
    before.column("VACUUM");
  }
  for (int again = 0; again < 2; ++again) REQUIRE(export_classes().status == 0);
  CHECK(io::gdal::Database(project).column("SELECT rtreecheck('rtree_classes_geom')") == Layers{"ok"});
}

TEST_CASE_METHOD(Project, "a layer that the user has edited or made is not replaced") {
  const std::string edit =
      GENERATE("UPDATE classes SET name = 'marsh' WHERE fid = 2", "DELETE FROM classes WHERE fid = 1",
               "ALTER TABLE classes ADD COLUMN checked TEXT", "");
  if (edit.empty()) {
    open_in_gis(project)->CreateLayer("Classes", nullptr, wkbPolygon);
  } else {
    REQUIRE(export_classes().status == 0);
    open_in_gis(project)->ExecuteSQL(edit.c_str(), nullptr, nullptr);
  }
  const std::string before = read_text(project);
  CHECK_THAT(export_classes().err, ContainsSubstring("its layer 'classes' is not as Tessera wrote it"));
  CHECK((read_text(project) == before));
}

TEST_CASE_METHOD(Project, "a GIS that has the project open sees the export, and loses nothing that it saves") {
  const io::gdal::Database gis(project);
  for (const char* statement :
       {"PRAGMA journal_mode = WAL", "CREATE TABLE notes (words)", "INSERT INTO notes VALUES ('a')"})
    gis.column(statement);
  REQUIRE(export_classes().status == 0);
  gis.column("INSERT INTO notes VALUES ('b')");
  CHECK(gis.column("SELECT count(*) > 0 FROM classes") == Layers{"1"});
  CHECK(io::gdal::Database(project).column("SELECT words FROM notes") == Layers{"a", "b"});
}

TEST_CASE_METHOD(Project, "what another program saves during an export is not lost") {
  const auto export_slowly = [&](const io::Destination& file) {
    const Labels cover = landscape_cover({120, 90, 1});
    io::save({"", cover}, {cover.image}, file);
    io::gdal::Database(project).column("CREATE TABLE notes (words)");
  };
  CHECK_THROWS_WITH(io::Destination(project).together(export_slowly), ContainsSubstring("changed it meanwhile"));
  CHECK_NOTHROW(io::gdal::Database(project).column("SELECT * FROM notes"));
}

TEST_CASE_METHOD(Project, "a recipe runs again over the GeoPackage that it wrote in release 0.1") {
  const io::Path out = folder / "out";
  write_text(folder / "a.recipe", "tessera-recipe 1\ninput cover cover.tif\nconvert cover map.gpkg\n");
  report_of({"recipe", folder / "a.recipe"}, out);
  io::gdal::Database(out / "map.gpkg").column("UPDATE gpkg_contents SET description = ''");
  backdate_report(out);
  CHECK(cli({"recipe", folder / "a.recipe", "-o", out}).status == 0);
}

TEST_CASE("among results, a GeoPackage that was only looked at is replaced, and the user's layers outlive every run") {
  const TemporaryFolder folder;
  const io::Path scene = RasterFile{.size = {30, 20, 1}}.write(folder / "scene.tif");
  const io::Path out = folder / "out";
  const io::Path segments = out / "segments.gpkg";
  report_of({"multires", scene, "--scale", "5,50"}, out);
  for (const char* mode : {"WAL", "DELETE"})
    io::gdal::Database(segments).column(text("PRAGMA journal_mode = {}", mode));
  report_of({"multires", scene, "--scale", "5,50"}, out);

  open_in_gis(segments)->CreateLayer("segments_2019", nullptr, wkbPolygon);
  for (int again = 0; again < 2; ++again) report_of({"multires", scene, "--scale", "9"}, out);
  CHECK(layers_in(segments) == Layers{"segments", "segments_2019"});
  report_of({"watershed", scene}, out);
  CHECK(layers_in(segments) == Layers{"segments", "segments_2019"});

  open_in_gis(segments)->ExecuteSQL("UPDATE segments SET name = 'orchard'", nullptr, nullptr);
  CHECK_THAT(cli({"multires", scene, "-o", out}).err,
             ContainsSubstring("its layer 'segments' is not as Tessera wrote it"));
}

}  // namespace tessera::test
