// Tessera replaces or removes only what it wrote itself.
#include "io/formats/nifti/nifti.hpp"
#include "io/jobs/load/load.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/text/flags.hpp"
#include "tests/app/task_commands.hpp"
#include "tests/support/disk.hpp"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;

/// One of a task's commands that has been run once, to be saved again and again.
struct FinishedRun {
  FinishedRun(const Task& its_task, const std::vector<std::string>& words)
      : task(its_task),
        request(io::load_request(io::parse_job(task, words), {}, context)),
        outcome(run(task.name, request)) {}

  std::vector<std::string> save(const io::Path& place) const {
    io::ResultsFolder folder(place);
    return io::save_outcome({&task, request, outcome}, folder);
  }

  void reserve(const io::Path& place) const {
    io::ResultsFolder folder(place);
    io::reserve_results(task, request, {}, folder);
  }

  /// Both before it runs and, should the file come later, when it saves.
  void check_refused(const io::Path& place, const std::string& name) const {
    const Contents before = contents_of(place);
    CHECK_THROWS_WITH(reserve(place), ContainsSubstring(name) && ContainsSubstring("not be overwritten"));
    CHECK_THROWS_WITH(save(place), ContainsSubstring(name) && ContainsSubstring("not be overwritten"));
    CHECK(differences(before, contents_of(place)).empty());
  }

  Context context;
  const Task& task;
  Request request;
  Outcome outcome;
};

/// Changes one byte, and leaves the length and the date as they were.
void edit_unseen(const io::Path& path) {
  const auto date = fs::last_write_time(path);
  std::string bytes = read_text(path);
  std::size_t place = bytes.size() / 2;
  if (path.filename() == io::report_name) place = bytes.find("total_ms");
  // A table that still gave the same names could stay as it is.
  if (path.extension() == ".label" || path.extension() == ".ctbl") place = bytes.find_last_of("aeiou");
  bytes[place] ^= 1;
  write_text(path, bytes);
  fs::last_write_time(path, date);
}

/// A scan, labels on it, and the user's table of their names, which has more to say than Tessera's would.
struct Drawing {
  Drawing() {
    io::write_nifti(scan, folder / "scan.nii");
    io::write_nifti(labels, folder / "drawn.nii.gz");
  }

  Program::Ending convert(const std::string& output, const std::vector<std::string>& more = {}) const {
    return cli({"convert", folder / "drawn.nii.gz", folder / output}, more);
  }

  TemporaryFolder folder;
  Image scan = tissue_blocks({20, 16, 8}, 1);
  Image labels = image_on(scan, SampleType::uint8, [](Voxel at) { return at.x / 7; });
  std::string protocol = "# Ward 4\n1 9 9 9 0.5 1 1 \"Liver\"\n2 7 7 7 1 1 1 \"Spleen\"\n4 5 5 5 1 1 1 \"Cyst\"\n";
};

}  // namespace

TEST_CASE("no task replaces a user's file, or one that was edited, under any of its outputs' names") {
  const Task& task = catalogue().tasks[GENERATE(range(std::size_t{0}, catalogue().tasks.size()))];
  CAPTURE(task.name);
  REQUIRE(task_commands.contains(task.name));
  for (auto [command, end] = task_commands.equal_range(task.name); command != end; ++command) {
    const TemporaryFolder folder;
    std::vector<std::string> words = command_with_inputs(command->second, folder.path());
    const FinishedRun finished(task, words);
    const std::vector<std::string> names = finished.save(folder / "first");
    for (const std::string& name : names) {
      CAPTURE(command->second, name);
      const TemporaryFolder planted;
      write_text(planted / name, "mine");
      // A user's own style for QGIS takes the place of Tessera's.
      if (io::has_extension(name, ".qml")) {
        finished.save(planted.path());
        CHECK(read_text(planted / name) == "mine");
        continue;
      }
      finished.check_refused(planted.path(), name);
      // A GeoPackage is edited through its layers, which the tests of those do.
      if (io::has_extension(name, ".gpkg")) continue;
      const TemporaryFolder edited;
      fs::copy(folder / "first", edited.path());
      CHECK_NOTHROW(finished.reserve(edited.path()));
      edit_unseen(edited / name);
      finished.check_refused(edited.path(), name);
    }

    words.insert(words.begin(), task.name);
    words.insert(words.end(), {"-o", folder / "first"});
    write_text(folder / "first/preview.png", "mine");
    CHECK_THAT(cli(words).err, ContainsSubstring("preview.png: it has been changed"));
    fs::remove(folder / "first/preview.png");
    CHECK(cli(words).status == 0);
  }
}

TEST_CASE_METHOD(Drawing,
                 "a file that a run will not write is in nobody's way, and an edited one stays with its names") {
  const io::Path out = folder / "out";
  report_of({"compare", folder / "drawn.nii.gz", folder / "drawn.nii.gz"}, out);
  edit_unseen(out / "differences.nii.gz");
  for (const char* name : {"membership_1.nii.gz", "labels_2.nii.gz", "labels.tif"}) write_text(out / name, "mine");
  report_of({"bcfcm", folder / "scan.nii"}, out);
  for (const char* name : {"differences.nii.gz", "differences.label", "differences.ctbl", "membership_1.nii.gz"})
    CHECK(fs::exists(out / name));
  CHECK_FALSE(fs::exists(out / "agreement.csv"));
}

TEST_CASE_METHOD(Drawing, "a folder of release 0.1 is replaced unless a file in it is newer than its report") {
  const io::Path out = folder / "out";
  report_of({"watershed", folder / "scan.nii"}, out);
  backdate_report(out);
  const auto written = fs::last_write_time(out / "report.json");
  fs::last_write_time(out / "labels.nii.gz", written + std::chrono::seconds(1));
  CHECK_THAT(cli({"watershed", folder / "scan.nii", "-o", out}).err,
             ContainsSubstring("labels.nii.gz: it has been changed"));
  fs::last_write_time(out / "labels.nii.gz", written);
  report_of({"calculate", folder / "scan.nii", "--expression", "a + 1"}, out);
  CHECK_FALSE(fs::exists(out / "labels.nii.gz"));
}

TEST_CASE_METHOD(Drawing, "a table of names that was read is neither overwritten nor deleted") {
  write_text(folder / "drawn.label", protocol);
  CHECK(convert("drawn.mha").status == 0);
  CHECK(read_text(folder / "drawn.label") == protocol);
  CHECK(open(folder / "drawn.mha").metadata().segments.at(0).name == "Liver");

  write_text(folder / "protocol.label", protocol);
  CHECK(convert("protocol.nii.gz", {"--names", folder / "protocol.label"}).status == 0);
  CHECK(read_text(folder / "protocol.label") == protocol);

  const io::Path out = folder / "out";
  report_of({"tidy", folder / "drawn.nii.gz", "--fill-holes"}, out);
  report_of({"compare", out / "labels.nii.gz", folder / "drawn.nii.gz"}, out);
  CHECK(open(out / "labels.nii.gz").metadata().segments.at(1).name == "Spleen");
  CHECK(fs::exists(out / "labels.ctbl"));

  fs::remove(folder / "drawn.label");
  write_text(folder / "drawn.csv", "id,name\n1,Liver\n2,Spleen\n");
  CHECK_THAT(convert("drawn.csv").err, ContainsSubstring("this is an input"));
}

TEST_CASE_METHOD(Drawing, "an export replaces its own companions, and none that is the user's or was edited") {
  const auto [output, companion] = GENERATE(table<std::string, std::string>(
      {{"a.nii.gz", "a.label"}, {"a.mha", "a.ctbl"}, {"a.stl", "a_1_Liver.stl"}, {"a.mhd", "a.label"}}));
  write_text(folder / "drawn.label", protocol);
  write_text(folder / companion, "1 1 1 1 1 1 1 \"Mine\"\n");
  const Contents before = contents_of(folder.path());
  CHECK_THAT(convert(output).err, ContainsSubstring(companion + ": Tessera has no record"));
  CHECK(differences(before, contents_of(folder.path())).empty());

  fs::remove(folder / companion);
  REQUIRE(convert(output).status == 0);
  const std::string written = read_text(folder / companion);
  write_text(folder / "drawn.label", "1 9 9 9 1 1 1 \"Kidney\"\n");
  write_text(folder / companion, written + "\n");
  CHECK_THAT(convert(output).err, ContainsSubstring(companion + ": it has been changed"));
  write_text(folder / companion, written);
  REQUIRE(convert(output).status == 0);
  CHECK((!fs::exists(folder / companion) || read_text(folder / companion) != written));
}

TEST_CASE_METHOD(Drawing, "labels without names take those of an earlier export away") {
  write_text(folder / "names.label", protocol);
  const Contents before = contents_of(folder.path());
  REQUIRE(convert("a.nii", {"--names", folder / "names.label"}).status == 0);
  REQUIRE(convert("a.nii").status == 0);
  CHECK(differences(before, contents_of(folder.path())) == "a.nii ");
}

TEST_CASE_METHOD(Drawing, "images that differ only in their endings each keep their own names") {
  const std::vector<std::string> files{"a.nii.gz", "a.mha", "a.nii"};
  const std::vector<std::string> organs{"Liver", "Kidney", ""};
  const auto name_in = [&](const std::string& file) {
    const std::vector<SegmentName> segments = open(folder / file).metadata().segments;
    return segments.empty() ? "" : segments[0].name;
  };
  std::map<std::string, std::string> expected;
  for (std::uint64_t turn = 0; turn < 24; ++turn) {
    const std::string& file = files[scramble(turn) % files.size()];
    const std::string& organ = organs[turn == 0 ? 0 : scramble(~turn) % organs.size()];
    write_text(folder / "names.label", text("1 9 9 9 1 1 1 \"{}\"\n", organ));
    const std::vector<std::string> flags{"--names", folder / "names.label"};
    REQUIRE(convert(file, organ.empty() ? std::vector<std::string>() : flags).status == 0);
    expected[file] = organ;
    for (const auto& [written, name] : expected) {
      CAPTURE(turn, file, written);
      CHECK(name_in(written) == name);
    }
  }
}

TEST_CASE_METHOD(Drawing, "new labels do not take their names from the table of earlier ones") {
  write_text(folder / "names.label", protocol);
  REQUIRE(convert("a.csv", {"--names", folder / "names.label"}).status == 0);
  REQUIRE(convert("a.nii").status == 0);
  CHECK(open(folder / "a.nii").metadata().segments.empty());
}

TEST_CASE_METHOD(Drawing, "a part of a format is the user's unless the file that it belongs to is there") {
  write_text(folder / "a.raw", "projections");
  CHECK_THAT(convert("a.mhd").err, ContainsSubstring("a.raw: Tessera has no record"));
  CHECK(read_text(folder / "a.raw") == "projections");
  fs::remove(folder / "a.raw");
  for (int again = 0; again < 2; ++again) CHECK(convert("a.mhd").status == 0);
}

TEST_CASE_METHOD(Drawing, "one read-only file leaves all the results of a recipe as they were") {
  write_text(folder / "a.recipe", "tessera-recipe 1\ninput scan scan.nii\none = bcfcm scan\ntwo = watershed scan\n");
  const io::Path out = folder / "out";
  report_of({"recipe", folder / "a.recipe"}, out);
  const Contents before = contents_of(out);
  fs::permissions(out / "two/statistics.csv", fs::perms::owner_read);
  CHECK_THAT(cli({"recipe", folder / "a.recipe", "one.classes=2", "-o", out}).err,
             ContainsSubstring("statistics.csv: it is read-only"));
  CHECK(differences(before, contents_of(out)).empty());
}

}  // namespace tessera::test
