// What scripts written for release 0.1 rely on. Entries may be added here, but none may be changed or removed.
#include <catch2/generators/catch_generators_range.hpp>
#include <sstream>

#include "core/samples/echoes.hpp"
#include "io/nifti/nifti.hpp"
#include "io/raster/raster.hpp"
#include "tests/app/program.hpp"
#include "tests/io/channel_files.hpp"

namespace tessera::test {
namespace {

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

const std::string opening_flags = "series image frame bands stack nodata ";
const std::string device_flags = "output device threads memory gpu-memory ";
const std::string volume_columns = "label,name,colour,voxels,volume (mL),mean (intensity),deviation (intensity)";
const std::string scene_columns =
    "id,parent,name,pixels,area_m2,perimeter_m,compactness,smoothness,elongation,box_fill,"
    "mean_1,std_1,mean_2,std_2,mean_3,std_3,mean_4,std_4";

struct ReleasedTask {
  std::string command;  ///< With files that `write_inputs` makes.
  std::string parameters, files, results;
  std::string columns{};  ///< Of statistics.csv.
};

const std::vector<ReleasedTask> released_tasks{
    {"bcfcm scan.nii",
     "classes mask neighbour-weight foreground field smoothness fuzziness neighbourhood tolerance iterations "
     "memberships band roi",
     "labels.nii.gz corrected.nii.gz bias.nii.gz", "centres iterations converged foreground", volume_columns},
    {"grow scan.nii --seed 20,22,20", "seed range tolerance erode steps band roi mask", "labels.nii.gz", "voxels",
     volume_columns},
    {"watershed scan.nii", "gradient sigma regions depth seed lines multi-degree roi mask", "labels.nii.gz",
     "regions basins", volume_columns},
    {"multires scene.tif --scale 20,40",
     "scale segments coarser shape compactness min-size refine weights fitting features reference reference-size fit "
     "roi mask",
     "labels.tif labels_2.tif statistics_2.csv segments.gpkg scales.csv",
     "segments scale rounds tiles level_scales level_segments", scene_columns},
    {"register scan.nii later.nii", "force init labels mask centre smoothing levels steps bins",
     "warped.nii.gz displacement.nii.gz jacobian.nii.gz", "mi_before mi_after jacobian_min steps regriddings linear"},
    {"soundspeed echoes.h5 --speeds 1460:1500:20",
     "speeds roi criterion weights window displacement f-number pulse-lag", "best.png sweep.tif curve.csv",
     "speed reliable reason criterion"}};

void write_inputs(const io::Path& folder) {
  const Phantom pair = pair_phantom(4);
  io::write_nifti(pair.image, folder / "scan.nii");
  io::write_nifti(pair.partner, folder / "later.nii");
  io::write_tiff(landscape_phantom({96, 64, 1}).image, false, folder / "scene.tif");
  write_picmus(simulate_echoes({{0, 0.02}}, 1480), folder / "echoes.h5");
}

void check_flags(const std::string& command, const std::string& flags) {
  const std::string help = cli({command, "--help"}).out;
  for (const std::string& flag : words_of(flags)) {
    CAPTURE(command, flag);
    CHECK((help.find("--" + flag + " ") != std::string::npos || help.find("--" + flag + "\n") != std::string::npos));
  }
}

void check_keys(const Json& object, const std::string& keys) {
  for (const std::string& key : words_of(keys)) {
    CAPTURE(key);
    CHECK(object.contains(key));
  }
}

}  // namespace

TEST_CASE("every released task keeps its flags, files, report keys and columns") {
  const TemporaryFolder folder;
  write_inputs(folder.path());
  for (const ReleasedTask& task : released_tasks) {
    CAPTURE(task.command);
    std::vector<std::string> words = words_of(task.command);
    check_flags(words[0], opening_flags + device_flags + task.parameters);
    for (std::string& word : words) {
      if (std::filesystem::exists(folder / word)) word = folder / word;
    }
    const io::Path results = folder / ("results of " + words[0]);
    const Json report = report_of(words, results);
    check_keys(report, "task version inputs input_flags parameters results warnings runs");
    check_keys(report["parameters"], task.parameters);
    check_keys(report["results"], task.results);
    check_keys(report["runs"][0], "device name threads upload_ms compute_ms download_ms total_ms");
    for (const std::string& file : words_of(task.files + " preview.png")) {
      CAPTURE(file);
      CHECK(std::filesystem::exists(results / file));
    }
    // New columns go after these, so that a script may count them.
    if (!task.columns.empty()) CHECK(read_text(results / "statistics.csv").starts_with(task.columns));
  }
}

TEST_CASE("the other released commands keep their flags and keys") {
  check_flags("register", "moving-series");
  check_flags("info", opening_flags + "json");
  check_flags("convert", opening_flags + "reference");
  check_flags("batch", device_flags + "shard");
  check_flags("demo", device_flags);
  CHECK(cli({"doctor"}).status == 0);

  const TemporaryFolder folder;
  io::write_nifti(brain_phantom(8).image, folder / "scan.nii");
  const Json listed = Json::parse(cli({"info", folder / "scan.nii", "--json"}).out);
  check_keys(listed["images"][0], "image name size frames channels type spacing min max mean centroid_lps warnings");
}

}  // namespace tessera::test
