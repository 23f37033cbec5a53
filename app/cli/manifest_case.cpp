#include "app/cli/manifest_case.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "app/catalogue.hpp"
#include "app/cli/flags.hpp"
#include "core/base/text.hpp"

namespace tessera::cli {
namespace {

bool has_flag(const CLI::App& flags, const std::string& name) {
  return name != "help" && flags.get_option_no_throw("--" + name) != nullptr;
}

/// Whether one letter is added, missing or wrong, or two are swapped.
bool one_slip_apart(std::string_view a, std::string_view b) {
  for (; !a.empty() && !b.empty() && a.front() == b.front(); a.remove_prefix(1)) b.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); a.remove_suffix(1)) b.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

bool is_no(const std::string& cell) {
  const std::string word = io::lower_case(cell);
  return word == "false" || word == "no";
}

bool is_yes(const std::string& column, const std::string& cell) {
  const std::string word = io::lower_case(cell);
  if (word == "true" || word == "yes" || word == "1") return true;
  if (is_no(cell) || cell == "0") return false;
  throw Error(text("{} must be yes or no, not '{}'", column, cell));
}

/// Between commas, only a rising pair such as 40,80 passes for a list.
bool may_be_one_number(const std::string& cell, bool comma_separated) {
  if (std::ranges::count(cell, ',') != 1 || cell.find(", ") != std::string::npos) return false;
  char* comma = nullptr;
  const double first = std::strtod(cell.c_str(), &comma);
  return !comma_separated || *comma != ',' || std::strtod(comma + 1, nullptr) <= first;
}

/// The values to give a parameter's flag, once each.
std::vector<std::string> values_in(std::string cell, const Parameter& parameter, const io::Manifest& manifest) {
  if (parameter.type == ParameterType::choice) return {io::lower_case(cell)};
  if (parameter.type == ParameterType::seeds || parameter.type == ParameterType::several) {
    std::vector<std::string> values;
    std::istringstream list(cell);
    for (std::string value; std::getline(list >> std::ws, value, ';');) values.push_back(value);
    return values;
  }
  const bool numeric = parameter.type == ParameterType::numbers || parameter.type == ParameterType::number;
  if (numeric && may_be_one_number(cell, manifest.comma_separated))
    throw Error(text("{} '{}' may have a decimal comma; write a point, or in a list a space after the comma",
                     parameter.name, cell));
  return {std::move(cell)};
}

}  // namespace

std::vector<std::string> drop_unknown_columns(io::Manifest& manifest) {
  std::vector<std::string> known{"task"}, warnings;
  for (const Task& task : catalogue().tasks) {
    CLI::App flags;
    TaskCommand unused;
    add_task_flags(flags, task, unused);
    for (const CLI::Option* option : flags.get_options()) known.push_back(option->get_single_name());
  }
  for (const std::string& column : manifest.columns) {
    if (std::ranges::count(known, column) > 0) continue;
    if (const auto meant =
            std::ranges::find_if(known, [&](const std::string& name) { return one_slip_apart(name, column); });
        meant != known.end())
      throw Error(text("the column `{}` looks like a slip for `{}`; to have it ignored, start its title with #", column,
                       *meant));
    warnings.push_back(text("The column `{}` is ignored: no task has an input or a parameter of that name.", column));
    for (io::Manifest::Case& one : manifest.cases) one.cells.erase(column);
  }
  return warnings;
}

CaseCommand command_for(const io::Manifest::Case& one, const io::Manifest& manifest, const io::Path& base) {
  if (one["task"].empty()) throw Error("its task is not filled in");
  const std::string name = io::lower_case(one["task"]);
  const Task& task = task_named(name);
  CaseCommand result{&task, {}, {}};
  CLI::App flags;
  add_task_flags(flags, task, result.command);
  const auto file = [&](std::string cell) {
    // Tables are often written on Windows.
    if (!std::filesystem::exists(base / cell)) std::ranges::replace(cell, '\\', '/');
    result.files.push_back(base / cell);
    return result.files.back().string();
  };

  auto cells = one.cells;
  cells.erase("task");
  std::vector<std::string> inputs, words;
  for (const Input& port : task.inputs) {
    const std::string& input = port.name;
    const auto cell = cells.extract(inputs.empty() && !cells.contains(input) ? "input" : input);
    if (!cell) throw Error(text("{} needs a file in the column `{}`", task.name, input));
    inputs.push_back(file(cell.mapped()));
  }
  for (const auto& [column, cell] : cells) {
    if (!has_flag(flags, column) && is_no(cell)) continue;
    if (!has_flag(flags, column))
      throw Error(text("{} has no use for the column `{}`; leave that cell empty", task.name, column));
    const auto parameter = std::ranges::find(task.parameters, column, &Parameter::name);
    if (parameter == task.parameters.end()) {
      words.push_back("--" + column + "=" +
                      (column.ends_with("stack") || column.ends_with("names") ? file(cell) : cell));
    } else if (parameter->type == ParameterType::flag) {
      if (is_yes(column, cell)) words.push_back("--" + column);
    } else {
      for (const std::string& value : values_in(cell, *parameter, manifest))
        words.push_back("--" + column + "=" + (parameter->takes_data() ? file(value) : value));
    }
  }
  words.emplace_back("--");
  words.insert(words.end(), inputs.begin(), inputs.end());
  std::ranges::reverse(words);
  flags.parse(words);
  return result;
}

}  // namespace tessera::cli
