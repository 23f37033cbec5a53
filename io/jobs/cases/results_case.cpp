#include "io/jobs/cases/results_case.hpp"

#include <nlohmann/json.hpp>
#include <regex>

#include "core/base/text.hpp"
#include "io/file/json_file.hpp"
#include "io/file/ownership.hpp"
#include "io/file/side_files.hpp"
#include "io/formats/report/report_record.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

/// Names in a report count from wherever its command was given, which is usually above the results.
Path input_named_in(const nlohmann::json& report, const Path& folder) {
  if (const Path recorded = report.value("input_path", ""); fs::exists(recorded)) return recorded;
  const nlohmann::json inputs = report.value("inputs", nlohmann::json());
  if (!inputs.is_array() || inputs.empty()) return {};
  const Path typed = inputs[0].get<std::string>();
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (fs::exists(above.parent_path() / typed)) return (above.parent_path() / typed).lexically_normal();
  }
  return {};
}

OpenOptions options_in(const nlohmann::json& report) {
  OpenOptions options;
  const nlohmann::json flags = report.value("input_flags", nlohmann::json::object());
  for (const OpenOption& option : open_options()) {
    // Flat values count as lists of one.
    for (const nlohmann::json& value : flags.value(option.name, nlohmann::json()))
      option.add(options, value.is_string() ? value.get<std::string>() : value.dump());
  }
  return options;
}

/// The table that has a row for each of an output's labels.
std::string table_of(const Output& output, const std::string& level, const std::vector<std::string>& written) {
  if (!output.table.empty()) return output.table + level + ".csv";
  if (output.classes && std::ranges::count(written, "accuracy.csv") > 0) return "accuracy.csv";
  return (output.file.empty() ? output.name : output.file) + level + ".csv";
}

/// `step` is the name of the folder within the case's, or empty.
std::vector<CaseFile> files_of(const Task& task, const nlohmann::json& report, const Path& folder,
                               const std::string& step) {
  const auto written = report.value("files", std::vector<std::string>());
  std::vector<CaseFile> files;
  for (const Output& output : task.outputs) {
    const bool is_labels = output.kind == Kind::labels || output.kind == Kind::regions;
    if ((!is_labels && output.kind != Kind::image) || output.count == Output::Count::several) continue;
    for (const std::string& name : written) {
      const std::optional<std::string> level = level_in_name(name, output);
      if (!level || !fs::exists(folder / name)) continue;
      const std::string title =
          (step.empty() ? "" : step + ": ") + output.title + (level->empty() ? "" : " " + level->substr(1));
      const Role role = !level->empty() ? Role::detail : output.kind == Kind::regions ? Role::border : output.role;
      files.push_back({folder / name, is_labels, title, role, Path(step) / table_of(output, *level, written)});
    }
  }
  return files;
}

void add_step(std::vector<Case>& cases, const Path& folder, const std::string& step, std::span<const Task> tasks) {
  const Path own = step.empty() ? folder : folder / step;
  const auto report = json_in<nlohmann::json>(own / report_name);
  if (!report.is_object()) return;
  const Path input = input_named_in(report, own);
  auto found = std::ranges::find(cases, input, [](const Case& one) { return one.scan.path; });
  if (found == cases.end()) {
    found = cases.insert(found, {.name = folder.filename(),
                                 .scan = {input, options_in(report)},
                                 .results = folder,
                                 .run = run_checksum_in(folder)});
    if (input.empty()) found->remark = "Its input has been moved or removed.";
  }
  if (const nlohmann::json figures = report.value("results", nlohmann::json::object());
      !figures.value("reliable", true))
    found->doubt = "Not reliable: " + figures.value("reason", "") + ".";
  if (fs::exists(own / "preview.png")) found->preview = own / "preview.png";
  const auto task = std::ranges::find(tasks, report.value("task", ""), &Task::name);
  if (task == tasks.end()) return;
  // Later steps refine the earlier ones, so they come first.
  const std::vector<CaseFile> files = files_of(*task, report, own, step);
  found->files.insert(found->files.begin(), files.begin(), files.end());
}

}  // namespace

std::optional<std::string> level_in_name(const std::string& name, const Output& output) {
  const std::regex pattern(text(R"({}(_\d+)?\.(nii\.gz|tif))", output.file.empty() ? output.name : output.file));
  std::smatch parts;
  return std::regex_match(name, parts, pattern) ? std::optional(parts.str(1)) : std::nullopt;
}

bool is_results_folder(const Path& folder) { return fs::is_directory(folder) && !record_in_report(folder).empty(); }

std::vector<Case> results_by_input(const Path& folder, std::span<const Task> tasks) {
  return about_file(folder / report_name, [&] {
    std::vector<Case> cases;
    for (const Path& step : folders_in_report(folder, "steps")) add_step(cases, folder, step.filename(), tasks);
    if (cases.empty()) add_step(cases, folder, {}, tasks);
    return cases;
  });
}

Case results_case(const Path& folder, std::span<const Task> tasks) {
  const std::vector<Case> cases = results_by_input(folder, tasks);
  Case chosen = cases.at(0);
  for (const Case& one : cases) {
    if (std::ranges::any_of(one.files, &CaseFile::is_labels)) chosen = one;
  }
  return chosen;
}

std::string checksum_if_edited(const Path& result) {
  const Ownership ownership(result.parent_path(), record_in_report(result.parent_path()));
  std::vector<Path> files = name_tables_of(result);
  files.push_back(result);
  const auto is_edited = [&](const Path& file) {
    return ownership.owner_of(file.filename()) > Ownership::Owner::tessera;
  };
  if (std::ranges::none_of(files, is_edited)) return {};
  std::vector<std::string> checksums;
  for (const Path& file : files) checksums.push_back(checksum_of_file(file));
  return joined(checksums, " ");
}

}  // namespace tessera::io
