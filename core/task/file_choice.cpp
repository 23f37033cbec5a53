#include "core/task/file_choice.hpp"

#include <algorithm>
#include <sstream>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera {

namespace {

struct FileName {
  std::string stem, ending;

  explicit FileName(const std::string& name) : stem(name.substr(0, name.find('.'))), ending(name.substr(stem.size())) {}

  /// The stem without the number of a level or of one of several products.
  std::string family() const {
    const std::size_t last = stem.find_last_not_of("0123456789");
    return last != std::string::npos && last + 1 < stem.size() && stem[last] == '_' ? stem.substr(0, last) : stem;
  }
};

bool stands_for(const std::string& name, const std::string& file) {
  return name == file || name == FileName(file).stem || name == FileName(file).family();
}

/// Whether it could stand for a file of the same family and ending.
bool is_akin(const std::string& name, const std::string& file) {
  const FileName given(name);
  return given.family() == FileName(file).stem && (given.ending.empty() || given.ending == FileName(file).ending);
}

/// For either kind of input, without numbers.
std::vector<std::string> possible_files(const Output& output) {
  if (!output.saved) return {};
  const std::string stem = output.file.empty() ? output.name : output.file;
  std::vector<std::string> files{stem + ending_of(output, true)};
  if (ending_of(output, false) != ending_of(output, true)) files.push_back(stem + ending_of(output, false));
  if (!output.table.empty()) files.push_back(output.table + ".csv");
  if (!output.polygons.empty()) files.push_back(output.polygons + ".gpkg");
  return files;
}

/// Their names without endings, each once.
std::string stems_listed(const std::vector<std::string>& files) {
  std::vector<std::string> stems;
  for (const std::string& file : files) {
    if (std::ranges::count(stems, FileName(file).stem) == 0) stems.push_back(FileName(file).stem);
  }
  return listed(stems);
}

bool names_report(const std::string& name) { return stands_for(name, "report.json"); }

}  // namespace

std::string ending_of(const Output& output, bool of_raster) {
  if (!output.ending.empty()) return output.ending;
  if (output.kind == Kind::table) return ".csv";
  if (output.kind == Kind::text) return {};
  return of_raster ? ".tif" : ".nii.gz";
}

const Parameter& FileChoice::parameter() {
  static const Parameter only{
      .name = "only",
      .title = "Only",
      .help =
          "Write only these files, and report.json. A name without its ending takes every file of that name. "
          "The other files of an earlier run in the folder are removed.",
      .type = ParameterType::string};
  return only;
}

void FileChoice::add(const Task& task, const std::string& names) {
  std::vector<std::string> files;
  for (const Output& output : task.outputs) std::ranges::copy(possible_files(output), std::back_inserter(files));
  for (const Input& input : task.follows_lesions ? task.inputs : std::vector<Input>())
    files.push_back(visit_report_name(input));
  files.emplace_back(preview_name);
  const std::size_t before = names_.size();
  std::istringstream list(names);
  for (std::string name; std::getline(list >> std::ws, name, ',');) {
    name.erase(name.find_last_not_of(' ') + 1);
    const auto suits = [&](const std::string& file) { return is_akin(name, file); };
    if (!names_report(name) && std::ranges::none_of(files, suits))
      throw UsageError(
          text("--only: {} writes no file called '{}'; choose among {}", task.name, name, stems_listed(files)));
    names_.push_back(name);
  }
  if (names_.size() == before) throw UsageError(text("--only needs one or more of {}", stems_listed(files)));
}

bool FileChoice::has(const std::string& file) const {
  return names_.empty() || std::ranges::any_of(names_, [&](const std::string& name) { return stands_for(name, file); });
}

std::set<std::string> FileChoice::unwanted_outputs(const Task& task) const {
  if (names_.empty()) return {};
  const auto is_named = [&](const std::string& file) {
    return std::ranges::any_of(names_, [&](const std::string& name) { return is_akin(name, file); });
  };
  std::set<std::string> unwanted;
  for (const Output& output : task.outputs) {
    const bool is_shown = has(preview_name) && (!is_hidden(output.role) || output.own_row);
    if (!is_shown && std::ranges::none_of(possible_files(output), is_named)) unwanted.insert(output.name);
  }
  return unwanted;
}

void FileChoice::require_among(const std::vector<std::string>& files) const {
  for (const std::string& name : names_) {
    const auto is_meant = [&](const std::string& file) { return stands_for(name, file); };
    if (!names_report(name) && std::ranges::none_of(files, is_meant))
      throw UsageError(text("--only: this run writes no file called '{}'; choose among {}", name, listed(files)));
  }
}

}  // namespace tessera
