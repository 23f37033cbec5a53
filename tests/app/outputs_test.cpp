#include <ogrsf_frmts.h>
#include <unistd.h>
#include <set>
#include "io/file/temporary.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/jobs/results/results_folder.hpp"
#include "tests/app/program.hpp"
#include "tests/io/raster_files.hpp"

namespace tessera::test {

namespace {

std::set<std::string> names_in(const io::Path& folder) {
  std::set<std::string> names;
  for (const io::Path& file : std::filesystem::directory_iterator(folder)) names.insert(file.filename());
  return names;
}

}  // namespace

TEST_CASE("a rerun leaves one run's results and the user's own files") {
  const TemporaryFolder folder;
  const io::Path scene = RasterFile{.size = {30, 20, 1}}.write(folder / "scene.tif");
  const io::Path out = folder / "out";
  report_of({"multires", scene, "--scale", "5,50"}, out);
  for (const char* name : {"notes.txt", "labels.tif.ovr", "labels.tif.aux.xml"}) write_text(out / name, "x");
  report_of({"watershed", scene}, out);
  CHECK(names_in(out) ==
        std::set<std::string>{"labels.tif", "notes.txt", "preview.png", "report.json", "statistics.csv"});

  const std::string report = read_text(out / "report.json");
  CHECK(cli({"watershed", folder / "missing.tif", "-o", out}).status == 1);
  CHECK(read_text(out / "report.json") == report);

  const io::ResultsFolder taken(out);
  CHECK_THAT(cli({"watershed", scene, "-o", out}).err, ContainsSubstring("another command"));
}

TEST_CASE("replacing a file keeps its mode and a link to it, and sweeps up after killed commands") {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  const io::Path scene = RasterFile().write(folder / "in/scene.tif");
  write_text(folder / "real.nii", "old");
  fs::permissions(folder / "real.nii", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real.nii", folder / "link.nii");
  if (const pid_t child = fork(); child == 0) {
    const io::Temporary left(folder.path());
    write_text(left.path(), "half");
    _exit(0);
  } else {
    waitpid(child, nullptr, 0);
  }
  REQUIRE(cli({"convert", scene, folder / "link.nii"}).status == 0);
  CHECK(fs::is_symlink(folder / "link.nii"));
  CHECK(values_of(open(folder / "real.nii")) == values_of(open(scene)));
  CHECK(fs::status(folder / "real.nii").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(names_in(folder.path()) == std::set<std::string>{"in", "link.nii", "real.nii"});
}

TEST_CASE("convert replaces no input, and no other layer of a GeoPackage") {
  const TemporaryFolder folder;
  const io::Path a = RasterFile().write(folder / "a.tif");
  const io::Path b = RasterFile().write(folder / "b.tif");
  CHECK_THAT(cli({"convert", a, b, "--stack", b}).err, ContainsSubstring("this is an input"));

  const io::Path project = folder / "project.gpkg";
  GDALDriver& driver = *GetGDALDriverManager()->GetDriverByName("GPKG");
  GDALDatasetUniquePtr(driver.Create(project.c_str(), 0, 0, 0, GDT_Unknown, nullptr))->CreateLayer("roads");
  for (int again = 0; again < 2; ++again) REQUIRE(cli({"convert", a, project}).status == 0);
  const GDALDatasetUniquePtr file(GDALDataset::Open(project.c_str(), GDAL_OF_VECTOR));
  CHECK((file->GetLayerCount() == 2 && file->GetLayerByName("roads") != nullptr));
}

TEST_CASE("a message names the file that is at fault, in one line") {
  const TemporaryFolder folder;
  const Image scan = tissue_blocks({20, 20, 4}, 1);
  io::write_nifti(scan, folder / "scan.nii");
  io::write_nifti(scan, folder / "fractions.nii");
  write_text(folder / "bad.raw", "{\"size\": \"large\"}\n");
  write_text(folder / "wells.geojson", R"({"type": "Point", "coordinates": [15, 47]})");
  const auto check = [](const std::vector<std::string>& words, const std::string& expected) {
    const std::string message = cli(words).err;
    CHECK_THAT(message, ContainsSubstring(expected) && !ContainsSubstring("json.exception"));
    CHECK(std::ranges::count(message, '\n') == 1);
  };
  check({"info", folder / "bad.raw"}, "bad.raw");
  check({"watershed", folder / "wells.geojson", "-o", folder / "out"}, "points");
  check(
      {"register", folder / "scan.nii", folder / "scan.nii", "--labels", folder / "fractions.nii", "-o", folder / "o"},
      "fractions.nii");
}

}  // namespace tessera::test
