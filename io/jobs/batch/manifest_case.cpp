#include "io/jobs/batch/manifest_case.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <sstream>

#include "core/base/text.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/results/result_names.hpp"

namespace tessera::io {
namespace {

/// Whether one letter is added, missing or wrong, or two are swapped.
bool one_slip_apart(std::string_view a, std::string_view b) {
  for (; !a.empty() && !b.empty() && a.front() == b.front(); a.remove_prefix(1)) b.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); a.remove_suffix(1)) b.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

bool is_no(const std::string& cell) {
  const std::string word = in_lower_case(cell);
  return word == "false" || word == "no";
}

/// Between commas, only a rising pair such as 40,80 passes for a list.
bool may_be_one_number(const std::string& cell, bool comma_separated) {
  if (std::ranges::count(cell, ',') != 1 || cell.find(", ") != std::string::npos) return false;
  char* comma = nullptr;
  const double first = std::strtod(cell.c_str(), &comma);
  return !comma_separated || *comma != ',' || std::strtod(comma + 1, nullptr) <= first;
}

std::vector<std::string> parts_of(const std::string& cell) {
  std::vector<std::string> parts;
  std::istringstream list(cell);
  for (std::string part; std::getline(list >> std::ws, part, ';');) parts.push_back(part);
  return parts;
}

/// The values to give a parameter's flag, once each.
std::vector<std::string> values_in(std::string cell, const Parameter& parameter, const Manifest& manifest) {
  if (parameter.type == ParameterType::choice) return {in_lower_case(cell)};
  if (&parameter == &FileChoice::parameter()) return parts_of(cell);
  if (parameter.repeats()) return parts_of(cell);
  const bool numeric = parameter.type == ParameterType::numbers || parameter.type == ParameterType::number;
  if (numeric && may_be_one_number(cell, manifest.comma_separated))
    throw Error(text("{} '{}' may have a decimal comma; write a point, or in a list a space after the comma",
                     parameter.name, cell));
  return {std::move(cell)};
}

Recipe recipe_in(const std::string& cell, const Path& base) {
  const bool shipped = std::ranges::count(shipped_recipes(), cell, &Recipe::name) > 0;
  return read_recipe(shipped && !std::filesystem::is_regular_file(base / cell) ? Path(cell) : base / cell);
}

/// One that cannot be read fails its own cases later, and says why there.
std::vector<Recipe> recipes_of(const Manifest& manifest, const Path& base) {
  std::map<std::string, Recipe> by_cell;
  for (const Manifest::Case& one : manifest.cases) {
    if (one["recipe"].empty() || by_cell.contains(one["recipe"])) continue;
    try {
      by_cell[one["recipe"]] = recipe_in(one["recipe"], base);
    } catch (const Error&) {
      by_cell[one["recipe"]] = {};
    }
  }
  const auto recipes = by_cell | std::views::values;
  return {recipes.begin(), recipes.end()};
}

void add_columns(std::vector<std::string>& known, const Task& task) {
  for (const Input& input : task.inputs) known.push_back(input.name);
  for (const Flag& flag : flags_of(task)) known.push_back(flag.name);
  if (task.is_conversion()) known.emplace_back("output");
}

/// Turns one row's cells into a job or a plan, and notes the files that they name.
class RowReader {
 public:
  RowReader(const Manifest::Case& one, const Manifest& manifest, Path base, std::span<const Task> tasks)
      : manifest_(manifest), base_(std::move(base)), tasks_(tasks), cells_(one.cells), name_(one.task()) {
    cells_.erase("task");
  }

  CaseWork work() && {
    if (name_.empty()) throw Error("its task is not filled in");
    if (name_ != "recipe") return {job(), files_};
    const RecipePlan plan = recipe_plan();
    return {plan, plan.files()};
  }

 private:
  std::string file(std::string cell) {
    // Tables are often written on Windows.
    if (!std::filesystem::exists(base_ / cell)) std::ranges::replace(cell, '\\', '/');
    return files_.emplace_back(base_ / cell);
  }

  std::string take(const std::string& column) {
    const auto cell = cells_.extract(column);
    if (!cell) throw Error(text("{} needs a file in the column `{}`", name_, column));
    return cell.mapped();
  }

  Job job() {
    const Task& task = command_named(name_, tasks_);
    const auto source = [this](const std::string& cell) { return Source::of(FileSource{file(cell)}); };
    JobBuilder builder(task, {source, [this](const std::string& cell) { return file(cell); }});
    for (const Input& port : task.inputs) {
      const bool by_other_name = &port == task.inputs.data() && !cells_.contains(port.name) && cells_.contains("input");
      builder.add_input(take(by_other_name ? "input" : port.name));
    }
    if (task.is_conversion()) {
      const std::string output = take("output");
      check_export_name(output);
      builder.set_output(output);
    }
    for (const auto& [column, cell] : cells_) {
      const Flag* flag = builder.find(column);
      if (!flag && is_no(cell)) continue;
      if (!flag) throw Error(text("{} has no use for the column `{}`; leave that cell empty", name_, column));
      for (const std::string& value : flag->parameter ? values_in(cell, *flag->parameter, manifest_) : Argv{cell})
        builder.add(column, value);
    }
    return builder.finish();
  }

  RecipePlan recipe_plan() {
    const Recipe recipe = recipe_in(take("recipe"), base_);
    RecipeInputs given;
    for (const auto& [column, cell] : cells_) {
      const bool is_first = column == "input" && !takes_key(recipe, column) && !recipe.inputs.empty();
      const std::string key = is_first ? recipe.inputs[0].name : column;
      if (!takes_key(recipe, key) && is_no(cell)) continue;
      const InputKey about = input_for(recipe, key);
      const OpenOption* option = open_option(key.substr(key.find_last_of("-_.") + 1));
      const bool names_file = (about.input && about.option.empty()) || (option && option->names_file());
      given[key] = names_file ? file(cell) : cell;
    }
    // A cohort in which some cases quietly got the recipe's own file would look finished.
    for (const Recipe::Input& input : recipe.inputs) {
      const auto is_its = [&](const std::string& column) {
        const InputKey about = input_for(recipe, column);
        return about.input == &input && about.option.empty();
      };
      const auto column = std::ranges::find_if(manifest_.columns, is_its);
      if (column != manifest_.columns.end() && !cells_.contains(*column) && !given.contains(input.name))
        throw Error(text("{} needs a file in the column `{}`", recipe.name, *column));
    }
    return {recipe, tasks_, given};
  }

  const Manifest& manifest_;
  Path base_;
  std::span<const Task> tasks_;
  std::map<std::string, std::string> cells_;
  std::string name_;
  std::vector<Path> files_;
};

}  // namespace

std::vector<std::string> drop_unknown_columns(Manifest& manifest, const Path& base, std::span<const Task> tasks) {
  std::vector<std::string> known{"task", "input"};
  std::vector<std::string> warnings;
  // A table may use the titles of commands that it has no rows of for notes of its own, such as `size` or `index`.
  const auto has_rows_of = [&](const std::string& task) {
    return std::ranges::count(manifest.cases, task, &Manifest::Case::task) > 0;
  };
  for (const Task& task : tasks) {
    if (has_rows_of(task.name)) add_columns(known, task);
  }
  if (has_rows_of("convert")) add_columns(known, convert_command());
  if (has_rows_of("apply")) add_columns(known, apply_command());
  if (has_rows_of("recipe")) known.emplace_back("recipe");
  const std::vector<Recipe> recipes = recipes_of(manifest, base);
  for (const Recipe& recipe : recipes) {
    for (const Recipe::Input& input : recipe.inputs) known.push_back(input.name);
  }
  for (const std::string& column : manifest.columns) {
    const auto takes_it = [&](const Recipe& recipe) { return takes_key(recipe, column); };
    if (std::ranges::count(known, column) > 0 || std::ranges::any_of(recipes, takes_it)) continue;
    if (const auto meant =
            std::ranges::find_if(known, [&](const std::string& name) { return one_slip_apart(name, column); });
        meant != known.end())
      throw Error(text("the column `{}` looks like a slip for `{}`; to have it ignored, start its title with #", column,
                       *meant));
    warnings.push_back(
        text("The column `{}` is ignored: none of these tasks has an input or a parameter of that name.", column));
    for (Manifest::Case& one : manifest.cases) one.cells.erase(column);
  }
  return warnings;
}

CaseWork work_for(const Manifest::Case& one, const Manifest& manifest, const Path& base, std::span<const Task> tasks) {
  return RowReader(one, manifest, base, tasks).work();
}

}  // namespace tessera::io
