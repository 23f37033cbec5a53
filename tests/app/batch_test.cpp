#include <catch2/generators/catch_generators.hpp>
#include <csignal>
#include <set>
#include <sstream>
#include <thread>

#include "core/base/text.hpp"
#include "io/file/folder_lock.hpp"
#include "io/file/record.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/support/disk.hpp"
#include "tests/support/other_program.hpp"

namespace tessera::test {
namespace {

struct Cohort {
  TemporaryFolder folder;
  Image image = tissue_blocks({40, 30, 12}, 1);
  io::Path out = folder / "out";

  Cohort() { io::write_nifti(image, folder / "scan, one.nii"); }

  std::vector<std::string> words_for(const std::string& manifest) const {
    write_text(folder / "cases.csv", manifest);
    return {"batch", folder / "cases.csv", "-o", out, "--device", "cpu"};
  }
  Program::Ending batch(const std::string& manifest, const std::vector<std::string>& more = {}) const {
    return cli(words_for(manifest), more);
  }
  static std::string many(int cases) {
    std::string manifest = "task,input,classes\n";
    for (int i = 0; i < cases; ++i) manifest += text("bcfcm,\"scan, one.nii\",{}\n", 2 + i % 4);
    return manifest;
  }
  std::ptrdiff_t rows_with(const std::string& status) const {
    std::istringstream table(read_text(out / "summary.csv"));
    std::ptrdiff_t count = 0;
    for (std::string line; std::getline(table, line);)
      count += line.find("," + status + ",") != std::string::npos ? 1 : 0;
    return count;
  }
};

}  // namespace

TEST_CASE_METHOD(Cohort, "a manifest gives the same results however a spreadsheet saved it") {
  const std::string manifest = GENERATE(
      "case,task,input,classes,seed,range,lines\na,bcfcm,\"scan, one.nii\",4,,,\nb,grow,\"scan, "
      "one.nii\",,\"1,2,3;9,9,9,2\",\"-5,900\",\n"
      "c,watershed,\"scan, one.nii\",,,,yes",
      "\xEF\xBB\xBFID;Task;Input;Classes;Seed;Range;Lines;Site;\r\na;BCFCM;scan, "
      "one.nii;4;;;;fine;\r\n;;;;;;;;\r\n\r\n"
      "b; Grow ;scan, one.nii;;\"1,2,3; 9,9,9,2\";-5,900;;;\r\nc;Watershed;scan, one.nii;;;;TRUE;;\r\n\r\n",
      "name\ttask\tinput\t--classes\tseed\trange\tlines\na\tbcfcm\tscan, one.nii\t4\nb\tgrow\tscan, "
      "one.nii\t\t1,2,3;9,9,9,2\t-5,900\n"
      "c\twatershed\tscan, one.nii\t\t\t\t1\n");
  require_success(batch(manifest));
  const auto same = [&](const char* name, const char* task, const Arguments& arguments) {
    return largest_difference(open(out / name / "labels.nii.gz"), output(run(task, image, arguments))) == 0;
  };
  CHECK(same("a", "bcfcm", {{"classes", 4}}));
  CHECK(same("b", "grow",
             {{"seed", std::vector<Seed>{{{1, 2, 3}, {}, {}}, {{9, 9, 9}, 2, {}}}}, {"range", Interval{-5, 900}}}));
  CHECK(same("c", "watershed", {{"lines", true}}));
  CHECK(rows_with("done") == 3);
}

TEST_CASE_METHOD(Cohort, "a manifest that could be misread is refused with the cause") {
  const auto [manifest, cause] = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {"bcfcm,a.nii\n", "titles"},
      {"task,input\n", "no cases"},
      {"task,input,clases\nbcfcm,a.nii,4\n", "`clases`"},
      {"task,input,scale\nmultires,a.tif,40,80\n", "row 2 has more cells"},
      {"task;input;scale\nmultires;a.tif;40,5\n", "decimal comma"},
      {"\ntask;input;seed\ngrow;a.nii;1,1,1;2,2,2\n", "more cells"},
      {"task,input,scale\nmultires,a.tif,\"1,000\"\n", "decimal comma"},
      {"task;input;nodata\nmultires;a.tif;25,5\n", "decimal point"},
      {"task,input\nwatershed,M\xFCller.tif\n", "CSV UTF-8"},
      {"task,input,Input\nbcfcm,a,b\n", "two columns"},
      {"case,task,input\nx,bcfcm,a\nX,bcfcm,b\n", "two cases"},
      {"case,task,input\n../x,bcfcm,a\n", "its folder"},
  }));
  const auto ending = batch(manifest);
  CHECK(ending.status == 1);
  CHECK_THAT(ending.err, ContainsSubstring(cause));
}

TEST_CASE_METHOD(Cohort, "a batch carries on past bad cases, and later runs only those and the changed ones") {
  const std::string rest = "bcfcm,=late.nii,3\ngrow,\"scan, one.nii\",3\n";
  CHECK(batch(many(2) + rest).status == 1);
  CHECK(rows_with("done") == 2);
  CHECK_THAT(read_text(out / "summary.csv"),
             ContainsSubstring(",'=late.nii,failed,") && ContainsSubstring("no use for the column"));
  io::write_nifti(image, folder / "=late.nii");
  CHECK_THAT(batch(many(1) + "bcfcm,\"scan, one.nii\",9\n" + rest).out,
             ContainsSubstring("2 done, 1 done before, 1 failed"));
}

TEST_CASE_METHOD(Cohort, "a case may read the one before it, and follows when that changes") {
  const auto chain = [&](const char* first) {
    return batch(
        text("case,task,input,classes,memberships\na,bcfcm,\"scan, "
             "one.nii\",{}\nb,watershed,out/a/corrected.nii.gz,,FALSE\n",
             first));
  };
  const auto files = [&] { return std::distance(std::filesystem::directory_iterator(out / "a"), {}); };
  CHECK_THAT(chain("3,yes").out, ContainsSubstring("2 done, 0 done before"));
  CHECK_THAT(chain("3,yes").out, ContainsSubstring("0 done, 2 done before"));
  const auto with_memberships = files();
  CHECK_THAT(chain("2,no").out, ContainsSubstring("2 done, 0 done before"));
  CHECK(files() == with_memberships - 3);
  std::filesystem::remove(out / "b/labels.nii.gz");
  CHECK_THAT(chain("2,no").out, ContainsSubstring("1 done, 1 done before"));
}

TEST_CASE_METHOD(Cohort, "a failed case keeps its results, marked as out of date, until its input is back") {
  const std::string manifest = "sep=;\ncase;task;input\na;bcfcm;.\\scan, one.nii\nb;watershed;out/a/corrected.nii.gz\n";
  REQUIRE(batch(manifest).status == 0);
  const Contents before = contents_of(out / "a");
  std::filesystem::rename(folder / "scan, one.nii", folder / "away");
  for (int again = 0; again < 2; ++again)
    CHECK_THAT(batch(manifest).err, ContainsSubstring("case a, which has failed since"));
  CHECK(differences(before, contents_of(out / "a")) == "case.json ");
  CHECK(read_json(out / "a/case.json")["out_of_date"] == true);
  CHECK(rows_with("failed") == 2);
  CHECK_THAT(read_text(out / "summary.csv"), ContainsSubstring("out of date"));
  CHECK_THAT(read_text(out / "cohort-labels.csv"), !ContainsSubstring("bcfcm"));

  std::filesystem::rename(folder / "away", folder / "scan, one.nii");
  CHECK_THAT(batch(manifest).out, ContainsSubstring("0 done, 2 done before, 0 failed"));
  CHECK(differences(before, contents_of(out / "a")).empty());
}

TEST_CASE_METHOD(Cohort, "a run by hand in a case's folder does not pass for the case") {
  const std::string manifest = "case,task,input,classes\na,bcfcm,\"scan, one.nii\",2\nb,bcfcm,\"scan, one.nii\",3\n";
  REQUIRE(batch(manifest).status == 0);
  const std::string table = read_text(out / "cohort-labels.csv");
  REQUIRE(cli({"bcfcm", folder / "scan, one.nii", "--classes", "4", "-o", out / "a"}).status == 0);
  REQUIRE(batch(manifest, {"--shard", "2/2"}).status == 0);
  CHECK(rows_with("waiting") == 1);
  CHECK_THAT(batch(manifest).out, ContainsSubstring("1 done, 1 done before"));
  CHECK(read_text(out / "cohort-labels.csv") == table);
}

TEST_CASE_METHOD(Cohort, "a batch touches nothing of a case whose folder another command has") {
  REQUIRE(batch(many(1)).status == 0);
  const Contents before = contents_of(out / "case-0001");
  const io::FolderLock other(out / "case-0001");
  CHECK_THAT(batch("task,input\nwatershed,\"scan, one.nii\"\n").err, ContainsSubstring("another command"));
  CHECK(differences(before, contents_of(out / "case-0001")).empty());
}

TEST_CASE_METHOD(Cohort, "a batch replaces none of the user's files, among a case's or its own") {
  const std::string name = GENERATE("case-0001/labels.nii.gz", "case-0001/case.json", "case-0001/report.json",
                                    "summary.csv", "cohort-labels.csv", "cohort.html");
  std::filesystem::create_directories(out / "case-0001");
  write_text(out / name, "{}");
  CHECK_THAT(batch(many(1)).err, ContainsSubstring(name) && ContainsSubstring("not be overwritten"));
  CHECK(read_text(out / name) == "{}");
  if (name.starts_with("case")) CHECK(rows_with("failed") == 1);
}

TEST_CASE_METHOD(Cohort, "a summary that was edited stays, and one of release 0.1 is brought up to date") {
  REQUIRE(batch(many(1)).status == 0);
  std::filesystem::remove(io::hidden_record_of(out / "summary.csv"));
  REQUIRE(batch(many(2)).status == 0);
  write_text(out / "summary.csv", read_text(out / "summary.csv") + "checked by me\n");
  CHECK_THAT(batch(many(3)).err, ContainsSubstring("summary.csv: it has been changed"));
  CHECK_FALSE(std::filesystem::exists(out / "case-0003"));
}

TEST_CASE_METHOD(Cohort, "a case runs again when its table of points has changed") {
  io::save({"", Transform()}, {}, folder / "same.tfm");
  for (const std::string points : {"x,y,z\n1,2,3\n", "x,y,z\n1,2,3\n4,5,6\n"}) {
    write_text(folder / "points.csv", points);
    REQUIRE(batch("case,task,input,transform,output\na,apply,points.csv,same.tfm,moved.csv\n").status == 0);
    CHECK(read_text(out / "a/moved.csv") == points);
  }
}

TEST_CASE_METHOD(Cohort, "a case runs again when a slice of its DICOM series is gone") {
  io::write_phantom_series(image, folder / "series/", {});
  const std::string manifest = "case,task,input,output\na,convert,series,copy/\n";
  REQUIRE(batch(manifest).status == 0);
  CHECK_THAT(batch(manifest).out, ContainsSubstring("1 done before"));
  const io::Path slice = out / "a/copy/00003.dcm";
  REQUIRE(std::filesystem::remove(slice));
  CHECK_THAT(batch(manifest).out, ContainsSubstring("0 done before"));
  CHECK(std::filesystem::exists(slice));
}

TEST_CASE_METHOD(Cohort, "a killed batch resumes without redoing finished cases") {
  const Program killed(words_for(many(60)));
  const io::Path third = out / "case-0003/report.json";
  const auto third_is_done = [&] {
    const io::Path record = out / "case-0003/case.json";
    return std::filesystem::exists(record) && read_text(record).find("\"done\"") != std::string::npos;
  };
  for (int wait = 0; wait < 60'000 && !third_is_done(); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(killed.process(), SIGKILL);
  killed.wait();
  const auto written = std::filesystem::last_write_time(third);
  CHECK(batch(many(60)).status == 0);
  CHECK(std::filesystem::last_write_time(third) == written);
  CHECK(rows_with("done") == 60);
}

TEST_CASE_METHOD(Cohort, "workers side by side give each case the result that it has alone") {
  write_text(folder / "cases.csv", many(12));
  const bool gpu = catalogue().gpu()->status().available;
  const auto ending = cli({"batch", folder / "cases.csv", "-o", out, "--gpu", "0,0", "--device", gpu ? "gpu" : "cpu"});
  INFO(ending.err);
  REQUIRE(rows_with("done") == 12);
  for (const auto& entry : std::filesystem::directory_iterator(out)) {
    if (!std::filesystem::exists(entry.path() / "report.json")) continue;
    const int classes = read_json(entry.path() / "report.json")["parameters"]["classes"];
    const Outcome alone = run("bcfcm", image, {{"classes", classes}}, gpu ? DeviceChoice::gpu : DeviceChoice::cpu);
    CHECK(largest_difference(open(entry.path() / "labels.nii.gz"), output(alone)) == 0);
  }
}

TEST_CASE("a task of a Slurm array has the same shard when it is repeated alone") {
  const auto shard_of = [](int task, const std::vector<std::string>& array) {
    std::vector<std::string> words{"env", "TESSERA_CLI=echo", text("SLURM_ARRAY_TASK_ID={}", task)};
    words.insert(words.end(), array.begin(), array.end());
    words.insert(words.end(), {"bash", TESSERA_FIXTURES "/../../installer/tessera-batch.sbatch"});
    return OtherProgram(words).output();
  };
  const int first = GENERATE(0, 1);
  std::set<std::string> shards;
  for (int task = first; task < first + 4; ++task) {
    const std::string shard = shard_of(task, {text("SLURM_ARRAY_TASK_MIN={}", first),
                                              text("SLURM_ARRAY_TASK_MAX={}", first + 3), "SLURM_ARRAY_TASK_COUNT=4"});
    CHECK(shard == shard_of(task, {"TESSERA_SHARDS=4"}));
    shards.insert(shard);
  }
  CHECK(shards.size() == 4);
}

TEST_CASE_METHOD(Cohort, "a case is run again when the table of names beside its input has changed") {
  io::write_nifti(as_labels(random_patches({8, 8, 4}, 2, 2, 1)), folder / "drawn.nii");
  for (const std::string name : {"liver", "left kidney"}) {
    write_text(folder / "drawn.csv", "label,name\n1," + name + "\n");
    CHECK_THAT(batch("case,task,input,fill-holes\na,tidy,drawn.nii,yes\n").out,
               ContainsSubstring("1 done, 0 done before"));
    CHECK_THAT(read_text(out / "a/statistics.csv"), ContainsSubstring(name));
  }
}

TEST_CASE_METHOD(Cohort, "shards share the cases and one summary") {
  const int first = GENERATE(0, 1);
  for (int shard = 0; shard < 3; ++shard) {
    if (shard > 0) CHECK(rows_with("waiting") == 9 - 3 * shard);
    CHECK_THAT(batch(many(9), {"--shard", text("{}/3", first + shard)}).out,
               ContainsSubstring("3 done, 0 done before"));
  }
  CHECK(rows_with("done") == 9);
  CHECK(batch(many(9), {"--shard", "4/3"}).status == 2);
}

}  // namespace tessera::test
