// Tessera replaces a file only with something whole, whenever the disk fills up or the process is killed.
#include "core/samples/landscape.hpp"
#include "io/file/record.hpp"
#include "io/formats/pictures/film.hpp"
#include "io/formats/save.hpp"
#include "io/formats/tables/statistics.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/runner.hpp"
#include "io/jobs/text/flags.hpp"
#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/io/raster_files.hpp"
#include "tests/support/disk.hpp"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Then = FileSizeLimit::Then;

/// The inputs of two exports with different contents, and a folder for those alone.
struct TwoExports {
  TwoExports() {
    const Image scan = random_patches({40, 36, 6}, 900, 1, 1);
    const Geometry map = landscape_phantom({1, 1, 1}).image.geometry();
    write_series(folder / "ct", scan);
    for (const int seed : {1, 2}) {
      const LabelStyles names{{1, {text("wood {}", seed)}}, {2, {"water"}}};
      Image classes = as_labels(random_patches({60, 50, 1}, 4, 3, seed));
      classes.set_geometry(map);
      Image scene = random_patches({600, 40, 1}, 9000, 1, seed);
      scene.set_geometry(map);
      io::save({"", Labels{classes, names}}, {}, folder / text("classes{}.tif", seed));
      io::save({"", scene}, {}, folder / text("scene{}.tif", seed));
      io::save({"", Labels{as_labels(random_patches(scan.size(), 4, 3, seed)), names}}, {},
               folder / text("organs{}.nii", seed));
    }
    fs::create_directory(out);
  }

  /// What follows `convert`, for every format and for every writer that a format has several of.
  std::vector<Words> commands(int seed) const {
    const std::string classes = folder / text("classes{}.tif", seed);
    const std::string scene = folder / text("scene{}.tif", seed);
    const std::string organs = folder / text("organs{}.nii", seed);
    std::vector<Words> all{{scene, out / "a.tif"},
                           {scene, out / "a.nrrd"},
                           {classes, out / "project.gpkg"},
                           {organs, out / "a.csv", "--reference", folder / "ct"},
                           {organs, out / "a.dcm", "--reference", folder / "ct", "--as", "rtstruct"},
                           {organs, out / "a.dcm", "--reference", folder / "ct", "--as", "report"}};
    std::vector<std::string> endings;
    for (const io::Writer* writer : io::writers()) {
      if (!writer->is_folder()) endings.insert(endings.end(), writer->extensions.begin(), writer->extensions.end());
    }
    for (const std::string& ending : endings) {
      const bool of_scan = ending == ".dcm" || ending == ".stl";
      all.push_back({of_scan ? organs : classes, out / ("a" + ending)});
      if (of_scan) all.back().insert(all.back().end(), {"--reference", folder / "ct"});
    }
    return all;
  }

  /// Leaves in `out` only what this command writes, beside the user's layer if it writes into their project.
  void start_with(const Words& words) const {
    fs::remove_all(out);
    fs::create_directory(out);
    if (words[1].ends_with("project.gpkg")) RasterFile{.type = GDT_Byte}.write(words[1], "GPKG");
    convert(words);
  }

  static void convert(const Words& words) {
    Context context;
    io::Runner(catalogue().tasks).write(io::parse_job(io::convert_command(), words), words[1], context);
  }

  TemporaryFolder folder;
  io::Path out = folder / "out";
};

std::size_t largest_of(const Contents& files) {
  std::size_t largest = 0;
  for (const auto& file : files) largest = std::max(largest, file.second.size());
  return largest;
}

/// From nothing to nearly all. The end is left out since UIDs and times differ in length from run to run.
std::vector<std::size_t> limits_below(std::size_t size, int count) {
  std::vector<std::size_t> limits{0, size - std::min<std::size_t>(size / 8, 100)};
  Random random(size);
  while (std::ssize(limits) < count) limits.push_back(random.below(static_cast<int>(limits[1])));
  return limits;
}

/// The message of the failure, or nothing if there was none.
std::string failure_under(std::size_t limit, const std::function<void()>& write) {
  const FileSizeLimit full(limit, Then::write_fails);
  try {
    write();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

int status_under(std::size_t limit, Then then, const Words& words) {
  std::optional<FileSizeLimit> full(std::in_place, limit, then);
  const Program program(words);
  full.reset();
  return program.wait().status;
}

int status_killed_at_rename(int number, const Words& words) {
  setenv("LD_PRELOAD", TESSERA_KILL_AT_RENAME, 1);
  setenv("ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0", 1);
  setenv("TESSERA_KILL_AT_RENAME", std::to_string(number).c_str(), 1);
  const int status = cli(words).status;
  unsetenv("LD_PRELOAD");
  return status;
}

Words with_first(const std::string& word, Words words) {
  words.insert(words.begin(), word);
  return words;
}

}  // namespace

TEST_CASE_METHOD(TwoExports, "every format leaves the earlier file whole when a write fails or is killed") {
  const std::vector<Words> earlier = commands(1);
  const std::vector<Words> later = commands(2);
  for (std::size_t i = 0; i < later.size(); ++i) {
    start_with(later[i]);
    const std::size_t size_here = largest_of(contents_of(out));
    REQUIRE(cli(with_first("convert", later[i])).status == 0);
    const std::size_t size = std::min(size_here, largest_of(contents_of(out)));
    start_with(earlier[i]);
    const Contents before = contents_of(out);
    for (const std::size_t limit : limits_below(size, 12)) {
      CAPTURE(later[i], limit, size);
      const std::string failure = failure_under(limit, [&] { convert(later[i]); });
      CHECK_THAT(failure, ContainsSubstring(out.string()) && !ContainsSubstring(".part"));
      CHECK(differences(before, contents_of(out)).empty());
    }
    for (const std::size_t limit : limits_below(size, 3)) {
      CAPTURE(later[i], limit, size);
      CHECK(status_under(limit, Then::process_dies, with_first("convert", later[i])) == -SIGXFSZ);
      CHECK(differences(before, contents_without_temporaries(out)).empty());
    }
    CHECK(cli(with_first("convert", later[i])).status == 0);
    CHECK(differences(contents_of(out), contents_without_temporaries(out)).empty());
  }
}

TEST_CASE("saved work, films, tables and transforms leave the earlier file whole when a write fails") {
  const TemporaryFolder folder;
  const Image scan = tissue_blocks({30, 20, 6}, 1);
  const std::map<std::string, std::function<void(const io::Path&)>> writers{
      {"a.tessera", [&](const io::Path& path) { io::write_workspace({{{"scan", scan}}, {}, {}}, path); }},
      {"a.gif", [](const io::Path& path) { io::write_film(9, 40, [](int) { return Picture(90, 60); }, path); }},
      {"a.csv", [](const io::Path& path) { io::write_table({{{"speed", std::vector<double>(3000, 1480)}}}, path); }},
      {"a.tfm", [](const io::Path& path) { io::save({"", Transform()}, {}, path); }},
      {"a.mat", [](const io::Path& path) { io::save({"", Transform()}, {}, path); }},
      {"model", [](const io::Path& path) { io::save({"", Text{std::string(9000, 'x')}}, {}, path); }}};
  for (const auto& writer : writers) {
    const io::Path path = folder / writer.first;
    writer.second(path);
    const std::size_t size = fs::file_size(path);
    write_text(path, "earlier");
    for (const std::size_t limit : limits_below(size, 6)) {
      CAPTURE(path, limit);
      CHECK_THAT(failure_under(limit, [&] { writer.second(path); }), ContainsSubstring(writer.first + ": "));
      CHECK(read_text(path) == "earlier");
    }
  }
}

TEST_CASE_METHOD(TwoExports, "a DICOM series appears whole or not at all, or is marked as unfinished") {
  const Words words{folder / "ct", out / ""};
  CHECK_FALSE(failure_under(2000, [&] { convert(words); }).empty());
  CHECK(fs::is_empty(out));
  REQUIRE(status_killed_at_rename(5, with_first("convert", words)) == -SIGKILL);
  CHECK_THAT(cli({"info", out}).err, ContainsSubstring("did not finish"));
}

TEST_CASE_METHOD(TwoExports, "a task's folder stays as it was when a write fails or is killed") {
  const auto words = [&](int seed) {
    return Words{"multires", folder / text("scene{}.tif", seed), "--scale", "60,200", "-o", out};
  };
  REQUIRE(cli(words(2)).status == 0);
  const std::size_t size = largest_of(contents_of(out));
  REQUIRE(cli(words(1)).status == 0);
  const Contents before = contents_of(out);
  for (const std::size_t limit : limits_below(size, 5)) {
    CAPTURE(limit);
    CHECK(status_under(limit, Then::process_dies, words(2)) == -SIGXFSZ);
    CHECK(differences(before, contents_without_temporaries(out)).empty());
    CHECK(status_under(limit, Then::write_fails, words(2)) == 1);
    CHECK(differences(before, contents_of(out)).empty());
  }
}

TEST_CASE_METHOD(TwoExports,
                 "a kill between any two renames leaves the earlier files, or a note, and a rerun mends it") {
  write_text(folder / "a.recipe",
             "tessera-recipe 1\ninput scene\none = calculate scene --expression \"a + 1\"\ntwo = watershed "
             "one\nconvert two a.shp\n");
  const std::string kind = GENERATE("recipe", "a.shp", "a.nii.gz");
  const auto words = [&](int seed) {
    if (kind != "recipe") return Words{"convert", folder / text("classes{}.tif", seed), out / kind};
    return Words{"recipe", folder / "a.recipe", "scene=" + (folder / text("scene{}.tif", seed)).string(), "-o", out};
  };
  const io::Path note = kind == "recipe" ? out / io::unfinished_name : io::unfinished_note_of(out / kind);
  int kills = 0;
  for (;; ++kills) {
    CAPTURE(kind, kills);
    REQUIRE(cli(words(1)).status == 0);
    const Contents before = contents_of(out);
    CHECK(std::ranges::none_of(before, [](const auto& file) { return file.first.ends_with(io::unfinished_name); }));
    if (status_killed_at_rename(kills + 1, words(2)) == 0) break;
    if (!fs::exists(note)) {
      CHECK(differences(before, contents_without_temporaries(out)).empty());
      continue;
    }
    // Nothing vouches for a mix, and Tessera does not read one.
    if (kind == "a.shp") CHECK_FALSE(fs::exists(out / kind));
    CHECK_FALSE(fs::exists(out / "report.json"));
    if (kind == "a.nii.gz") CHECK_THAT(cli({"info", out / kind}).err, ContainsSubstring("did not finish"));
  }
  CHECK(kills >= 4);
}

}  // namespace tessera::test
