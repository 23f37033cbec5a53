#include <csignal>
#include <thread>

#include "app/catalogue.hpp"
#include "core/base/text.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "tests/app/program.hpp"

namespace tessera::test {
namespace {

struct ScanOnDisk {
  TemporaryFolder folder;
  Image image = tissue_blocks({40, 30, 12}, 1);
  std::string scan = folder / "scan \u00E9.nii.gz", out = folder / "out";

  ScanOnDisk() { io::write_nifti(image, scan); }
};

}  // namespace

TEST_CASE_METHOD(ScanOnDisk, "bcfcm writes its files and a full report") {
  const Json report = report_of({"bcfcm", scan, "--classes", "4", "--device", "cpu", "--threads", "1"}, out);
  CHECK(report["parameters"].size() == task_named("bcfcm").parameters.size());
  CHECK(report["results"]["centres"].size() == 4);
  CHECK(report["runs"][0]["threads"] == 1);
  CHECK(report["runs"][0]["total_ms"] == report["runs"][0]["compute_ms"]);
  const Outcome expected = run("bcfcm", image, {{"classes", 4}});
  for (const std::string key : {"labels", "corrected", "bias"}) {
    CHECK(largest_difference(open(out + "/" + key + ".nii.gz"), output(expected, key)) == 0);
  }
  CHECK(read_text(out + "/preview.png").starts_with("\x89PNG"));
  CHECK(std::ranges::count(read_text(out + "/statistics.csv"), '\n') == 5);
}

TEST_CASE_METHOD(ScanOnDisk, "wrong usage is status 2, and a failure is status 1 with one line") {
  CHECK(cli({}).status == 2);
  CHECK(cli({"bcfcm", scan}).status == 2);
  CHECK(cli({"bcfcm", scan, "-o", out, "--classes", "1"}).status == 2);
  CHECK(cli({"convert", scan, out + ".doc"}).status == 2);
  const auto missing = cli({"bcfcm", "no such.nii", "-o", out});
  CHECK(missing.status == 1);
  CHECK(missing.err == "tessera-cli: no such.nii: there is no such file or folder\n");
  CHECK(cli({"convert", scan, scan}).status == 1);
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE_METHOD(ScanOnDisk, "asking for both devices compares, or says why it cannot") {
  const Json report = report_of({"bcfcm", scan, "--device", "both"}, out);
  if (catalogue().gpu()->status().available) {
    CHECK(report["agreement"] >= 0.9999);
  } else {
    CHECK_THAT(report["warnings"][0], ContainsSubstring(catalogue().gpu()->status().reason));
    CHECK(cli({"bcfcm", scan, "-o", out, "--device", "gpu"}).status == 1);
  }
}

TEST_CASE_METHOD(ScanOnDisk, "an interrupt is status 130 and leaves no output") {
  io::write_nifti(tissue_blocks({120, 120, 100}, 1), scan);
  const Program program({"bcfcm", scan, "-o", out, "--device", "cpu", "--tolerance", "0", "--iterations", "10000"});
  // A second thread means that the program is listening for the signal.
  const io::Path threads = text("/proc/{}/task", program.process());
  while (std::distance(std::filesystem::directory_iterator(threads), {}) < 2) std::this_thread::yield();
  kill(program.process(), SIGINT);
  CHECK(program.wait().status == 130);
  CHECK_FALSE(std::filesystem::exists(out));
}

TEST_CASE("the demo runs every task that needs no network") {
  const TemporaryFolder folder;
  const std::string said = require_success(cli({"demo", "-o", folder.path(), "--device", "cpu"}));
  CHECK(read_json(folder / "brain/report.json")["results"]["stripped"] == false);
  for (const Task& task : catalogue().tasks) {
    CHECK_THAT(said, ContainsSubstring(task.title));
    if (task.name == "prompt" || task.name == "predict") continue;
    CHECK(read_json(folder / task.name / "report.json")["task"] == task.name);
  }
}

TEST_CASE_METHOD(ScanOnDisk, "a memory limit is honoured, and its size must make sense") {
  const auto with = [&](const char* size) {
    return cli({"bcfcm", scan, "-o", out, "--device", "cpu", "--memory", size});
  };
  io::write_nifti(tissue_blocks({80, 80, 40}, 1), scan);
  CHECK_THAT(with("3").err, ContainsSubstring("this needs"));
  CHECK(with("0.5GB").status == 0);
  CHECK(with("lots").status == 2);
}

TEST_CASE("the doctor finds every format's data") {
  const auto ending = cli({"doctor"});
  CHECK(ending.status == 0);
  CHECK_THAT(ending.out, ContainsSubstring("OpenGL") && ContainsSubstring("DCMTK") && !ContainsSubstring("Missing"));
}

TEST_CASE("every input takes its own frame") {
  const TemporaryFolder folder;
  const Phantom pair = pair_phantom(6);
  Image both(pair.image.type(), pair.image.size(), pair.image.geometry(), 1, 2);
  std::ranges::fill(both.writable_bytes(), std::byte{0});
  std::ranges::copy(pair.image.bytes(), both.writable_bytes().begin() + std::ssize(pair.image.bytes()));
  const std::string file = folder / "both.nii";
  io::write_nifti(both, file);
  const Json report =
      report_of({"register", file, file, "--frame", "1", "--moving-frame", "1", "--mask", file, "--mask-frame", "1"},
                folder / "out");
  CHECK(report["input_flags"] == Json{{"frame", 1}, {"moving-frame", 1}, {"mask-frame", 1}});
  CHECK_THAT(cli({"register", file, file, "--frame", "1", "-o", folder / "out"}).err,
             ContainsSubstring("moving image is constant"));
}

}  // namespace tessera::test
