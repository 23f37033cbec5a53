#include "io/export/results_folder.hpp"

#include <sys/file.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "io/export/save.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* report_name = "report.json";
/// The earlier report, while its files are being replaced. After a kill it tells the next run what to clear away.
constexpr const char* earlier_name = ".tessera-earlier.json";

/// Reports of release 0.1 do not list their files, but the task and its results tell them.
std::vector<std::string> released_files(const nlohmann::json& report) {
  const std::map<std::string, std::vector<std::string>> of_task{
      {"bcfcm", {"labels", "corrected", "bias", "statistics.csv"}},
      {"grow", {"labels", "statistics.csv"}},
      {"watershed", {"labels", "statistics.csv"}},
      {"multires", {"labels", "statistics.csv", "segments.gpkg", "scales.csv"}},
      {"register", {"warped", "displacement", "jacobian", "warped_labels"}},
      {"soundspeed", {"best.png", "curve.csv", "sweep.tif"}}};
  const auto task = of_task.find(report.value("task", ""));
  if (task == of_task.end()) return {};
  std::vector<std::string> names = task->second;
  std::vector<std::string> files{"preview.png"};
  const auto count = [&](const char* pointer) {
    return report.value(nlohmann::json::json_pointer(pointer), nlohmann::json()).size();
  };
  for (std::size_t i = 1; i <= count("/results/centres"); ++i) names.push_back("membership_" + std::to_string(i));
  for (std::size_t i = 2; i <= count("/results/level_scales"); ++i)
    names.insert(names.end(), {"labels_" + std::to_string(i), "statistics_" + std::to_string(i) + ".csv"});
  for (const std::string& name : names) {
    for (const char* ending : Path(name).has_extension() ? std::vector{""} : std::vector{".nii.gz", ".tif"})
      files.push_back(name + ending);
  }
  return files;
}

/// None if the file is no report of Tessera's.
std::vector<std::string> files_listed_in(const Path& path) try {
  const auto report = nlohmann::json::parse(std::ifstream(path));
  if (!report.contains("runs")) return {};
  return report.contains("files") ? report["files"].get<std::vector<std::string>>() : released_files(report);
} catch (const nlohmann::json::exception&) {
  return {};
}

}  // namespace

ResultsFolder::ResultsFolder(Path path) : path_(std::move(path)) {
  about_file(path_, [&] {
    made_ = fs::create_directories(path_);
    lock_.reset(std::fopen(path_.c_str(), "re"));
    // Some network file systems lock no folders; those go unguarded.
    if (lock_ && flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw Error("another command is writing its results here; give each a folder of its own");
    remove_partial_files(path_);
    staging_.emplace(path_);
    fs::create_directory(staging());
  });
}

ResultsFolder::~ResultsFolder() {
  staging_.reset();
  std::error_code not_empty;
  if (made_) fs::remove(path_, not_empty);
}

std::vector<std::string> ResultsFolder::staged() const {
  std::vector<std::string> names;
  for (const Path& file : fs::directory_iterator(staging())) names.push_back(file.filename());
  std::ranges::sort(names);
  return names;
}

void ResultsFolder::commit(const std::vector<Path>& inputs) {
  std::vector<std::string> names = staged();
  for (const std::string& name : names) protect_inputs(path_ / name, inputs);
  const bool has_report = std::erase(names, report_name) > 0;
  about_file(path_, [&] {
    const auto clear_earlier = [&] {
      for (const std::string& name : files_listed_in(path_ / earlier_name)) {
        const Path old = path_ / Path(name).filename();
        std::error_code ignored;
        const auto is_old = [&](const Path& input) { return fs::equivalent(input, old, ignored); };
        if (std::ranges::count(names, name) == 0 && !fs::is_directory(old) && std::ranges::none_of(inputs, is_old))
          remove_with_side_files(old);
      }
    };
    clear_earlier();
    // A report says that the files beside it are whole and of one run, so the earlier one goes first.
    if (fs::exists(path_ / report_name)) fs::rename(path_ / report_name, path_ / earlier_name);
    clear_earlier();
    for (const std::string& name : names)
      about_file(path_ / name, [&] { put_in_place(staging() / name, path_ / name); });
    if (has_report) put_in_place(staging() / report_name, path_ / report_name);
    fs::remove(path_ / earlier_name);
  });
}

std::vector<Path> step_folders(const Path& folder) {
  const auto report = nlohmann::json::parse(std::ifstream(folder / report_name), nullptr, false);
  std::vector<Path> folders;
  if (!report.contains("steps") || !report.contains("runs")) return folders;
  for (const nlohmann::json& step : report["steps"]) {
    const std::string name = step.is_string() ? step.get<std::string>() : "";
    const bool within = !name.empty() && name.find_first_of("./") == std::string::npos;
    if (within && fs::is_directory(folder / name)) folders.push_back(folder / name);
  }
  return folders;
}

void clear_results(const Path& folder, const std::vector<Path>& inputs) {
  for (const Path& step : step_folders(folder)) {
    ResultsFolder(step).commit(inputs);
    std::error_code not_empty;
    fs::remove(step, not_empty);
  }
  ResultsFolder(folder).commit(inputs);
}

}  // namespace tessera::io
