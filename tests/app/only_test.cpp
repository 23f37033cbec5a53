// Choosing among a task's files changes nothing in those that are left.
#include <set>

#include "io/file/gzip/gzip.hpp"
#include "io/formats/open.hpp"
#include "io/formats/raster/database.hpp"
#include "tests/app/task_commands.hpp"
#include "tests/support/disk.hpp"

namespace tessera::test {
namespace {

using FileNames = std::set<std::string>;

FileNames files_named_in(const Json& report) { return report["files"].get<FileNames>(); }

/// A GeoPackage holds the time of its writing, so it is known by the checksums of its layers. A packed image is
/// known by what it unpacks to, since the same bytes do not always pack alike.
std::string substance_of(const io::Path& file) {
  if (io::has_extension(file, ".gz")) {
    std::string bytes(8 << 20, 0);
    bytes.resize(io::GzipReader(file).read(std::as_writable_bytes(std::span(bytes))));
    return bytes;
  }
  if (io::has_any_extension(file, {".png", ".tif"})) {
    Context context;
    const Image picture = io::open_image(file, context);
    return {reinterpret_cast<const char*>(picture.bytes().data()), picture.bytes().size()};
  }
  if (!io::has_extension(file, ".gpkg")) return read_text(file);
  return Json(io::gdal::Database(file).column("SELECT description FROM gpkg_contents ORDER BY table_name")).dump();
}

struct SmallScene {
  SmallScene() { write_task_input(scene); }

  FileNames files_for(const std::string& only) const {
    return files_named_in(report_of({"multires", scene, "--scale", "20,40", "--only", only}, out));
  }

  TemporaryFolder folder;
  io::Path scene = folder / "scene.tif", out = folder / "out";
};

}  // namespace

TEST_CASE("any one file of any task is the same when it is the only one, and so are the figures") {
  const auto [task, line] = GENERATE(from_range(task_commands));
  const TemporaryFolder folder;
  std::vector<std::string> words = command_with_inputs(line, folder.path());
  words.insert(words.begin(), task);
  words.insert(words.end(), {"--device", "cpu", "--only"});
  const Json whole = report_of({words.begin(), words.end() - 1}, folder / "all");
  for (const std::string& name : files_named_in(whole)) {
    // These come with their labels.
    if (io::has_any_extension(name, {".qml", ".aux.xml", ".ctbl", ".label"})) continue;
    CAPTURE(task, line, name);
    const TemporaryFolder alone;
    words.push_back(name);
    const Json report = report_of(words, alone.path());
    words.pop_back();
    CHECK(report["results"] == whole["results"]);
    CHECK((substance_of(alone / name) == substance_of(folder / "all" / name)));
    for (const std::string& written : files_named_in(report))
      CHECK(written.starts_with(name.substr(0, name.find('.'))));
  }
}

TEST_CASE_METHOD(SmallScene, "a name without its ending takes every level, and a rerun leaves only what it chose") {
  CHECK(files_for("segments, statistics_2.csv") == FileNames{"segments.gpkg", "statistics_2.csv"});
  CHECK(files_for("labels.tif") == FileNames{"labels.tif"});
  CHECK(files_for("labels,preview") == FileNames{"labels.tif", "labels_2.tif", "preview.png"});
  CHECK(files_for("report").empty());
  CHECK(contents_of(out).size() == 1);
}

TEST_CASE_METHOD(SmallScene, "a file that a run does not write is refused with those that it does") {
  const std::string name = GENERATE("lables", "labels.nii.gz", "labels_2", "");
  const Program::Ending ending = cli({"multires", scene, "--only", name, "-o", out});
  CHECK(ending.status == 2);
  CHECK_THAT(ending.err, ContainsSubstring("segments"));
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE_METHOD(SmallScene, "a file of the user's is not in the way of a run that does not write it") {
  std::filesystem::create_directory(out);
  write_text(out / "statistics.csv", "mine");
  CHECK(files_for("labels.tif") == FileNames{"labels.tif"});
  CHECK(read_text(out / "statistics.csv") == "mine");
}

TEST_CASE("a case that leaves out its table is no outlier for the labels that are not in it") {
  const TemporaryFolder folder;
  write_task_input(folder / "scan.nii");
  std::string manifest = "task,input,only\nbcfcm,scan.nii,labels\n";
  for (int i = 0; i < 5; ++i) manifest += "bcfcm,scan.nii,\n";
  write_text(folder / "cases.csv", manifest);
  require_success(cli({"batch", folder / "cases.csv", "-o", folder / "out"}));
  CHECK_THAT(read_text(folder / "out/cohort.html"), !ContainsSubstring("is missing"));
}

TEST_CASE_METHOD(SmallScene, "a batch has a column for the choice, and a recipe still makes what a later step takes") {
  write_text(folder / "cases.csv",
             "case,task,input,only\na,multires,scene.tif,labels;preview\nb,multires,scene.tif,\n");
  require_success(cli({"batch", folder / "cases.csv", "-o", folder / "batch"}));
  CHECK(files_named_in(read_json(folder / "batch/a/report.json")) == FileNames{"labels.tif", "preview.png"});
  CHECK(files_named_in(read_json(folder / "batch/b/report.json")).contains("segments.gpkg"));

  write_text(folder / "a.recipe",
             "tessera-recipe 1\ninput scene scene.tif\nfields = multires scene --only statistics\n"
             "convert fields fields.tif\n");
  require_success(cli({"recipe", folder / "a.recipe", "-o", out}));
  CHECK(files_named_in(read_json(out / "fields/report.json")) == FileNames{"statistics.csv"});
  CHECK(largest_difference(open(out / "fields.tif"), open(folder / "batch/b/labels.tif")) == 0);
}

}  // namespace tessera::test
