#include "io/recipes/plan.hpp"

#include "core/base/text.hpp"
#include "io/commands/exports.hpp"
#include "io/commands/requests.hpp"
#include "io/transform/transform.hpp"

namespace tessera::io {
namespace {

/// The flags without those whose names `dropped` picks.
Words without_flags(const Words& flags, const std::function<bool(const std::string&)>& dropped) {
  Words kept;
  for (std::size_t i = 0; i + 1 < flags.size(); i += 2) {
    if (!dropped(flags[i])) kept.insert(kept.end(), {flags[i], flags[i + 1]});
  }
  return kept;
}

/// `first` with the flags of `second` in place of its own.
Words overruled(const Words& first, const Words& second) {
  Words all = without_flags(first, [&](const std::string& flag) { return std::ranges::count(second, flag) > 0; });
  all.insert(all.end(), second.begin(), second.end());
  return all;
}

void place_side_files(OpenOptions& options, const Path& folder) {
  for (Path& file : options.stack) file = folder / file;
  if (!options.names.empty()) options.names = folder / options.names;
}

/// "labels" or "membership_2".
bool is_product_of(const Output& output, const std::string& name) {
  if (output.count != Output::Count::several) return name == output.name;
  return name.starts_with(output.name + "_") &&
         name.find_first_not_of("0123456789", output.name.size() + 1) == std::string::npos;
}

/// Takes `--device cpu` out of a step's words.
bool take_device(Words& words) {
  const auto flag = std::ranges::find(words, "--device");
  if (flag == words.end()) return false;
  if (flag + 1 == words.end() || flag[1] != "cpu") throw UsageError("a step's own --device can only be cpu");
  words.erase(flag, flag + 2);
  return true;
}

/// The flag, with its dashes, that a key such as `map.field` sets for a step.
std::optional<std::string> flag_for(const Recipe::Step& step, std::string key) {
  std::string start = step.name + ".";
  std::ranges::replace(start, '_', '-');
  std::ranges::replace(key, '_', '-');
  if (step.name.empty() || !key.starts_with(start)) return {};
  return "--" + key.substr(start.size());
}

/// The step with the flags that were given for it in place of its own.
Recipe::Step with_flags(Recipe::Step step, const RecipeInputs& given) {
  for (const auto& [key, value] : given) {
    const auto flag = flag_for(step, key);
    if (!flag) continue;
    for (auto own = step.words.end(); (own = std::ranges::find(step.words, *flag)) != step.words.end();) {
      const bool has_value = own + 1 != step.words.end() && !own[1].starts_with("--");
      step.words.erase(own, own + (has_value ? 2 : 1));
    }
    step.words.push_back(*flag + "=" + value);
  }
  return step;
}

}  // namespace

bool takes_key(const Recipe& recipe, const std::string& key) {
  const auto is_for = [&](const Recipe::Step& step) { return flag_for(step, key).has_value(); };
  return input_for(recipe, key) || std::ranges::any_of(recipe.steps, is_for);
}

std::optional<std::pair<const Recipe::Input*, std::string>> input_for(const Recipe& recipe, const std::string& key) {
  std::string spelt = key;
  std::ranges::replace(spelt, '-', '_');
  const auto called = [&](const std::string& name) {
    return std::ranges::find(recipe.inputs, name, &Recipe::Input::name);
  };
  if (const auto whole = called(spelt); whole != recipe.inputs.end()) return {{&*whole, {}}};
  const std::size_t last = spelt.rfind('_');
  if (last == std::string::npos) return {};
  const auto start = called(spelt.substr(0, last));
  if (start == recipe.inputs.end()) return {};
  return {{&*start, "--" + spelt.substr(last + 1)}};
}

RecipePlan::RecipePlan(Recipe recipe, std::span<const Task> tasks, const RecipeInputs& given, Held held)
    : recipe_(std::move(recipe)), tasks_(tasks), held_(std::move(held)) {
  bind_inputs(given);
  for (const Recipe::Step& written : recipe_.steps) {
    const Recipe::Step step = with_flags(written, given);
    about_line(recipe_, step.line, [&] {
      steps_.push_back(step.name.empty()         ? plan_convert(step)
                       : step.command == "apply" ? plan_apply(step)
                                                 : plan_task(step));
    });
  }
  for (const Path& file : files()) {
    if (!std::filesystem::exists(file)) throw FileError(file, "there is no such file or folder");
  }
}

void RecipePlan::bind_inputs(const RecipeInputs& given) {
  std::map<std::string, std::string> files;
  std::map<std::string, Words> flags;
  Words names;
  for (const Recipe::Input& input : recipe_.inputs) names.push_back(input.name);
  for (const auto& [key, value] : given) {
    if (!takes_key(recipe_, key))
      throw UsageError(text("{} has no input called {}, but {}", recipe_.name, key, listed(names)));
    const auto found = input_for(recipe_, key);
    if (!found) continue;
    const auto& [input, flag] = *found;
    if (flag.empty()) files[input->name] = value;
    if (!flag.empty()) flags[input->name].insert(flags[input->name].end(), {flag, value});
  }
  for (const Recipe::Input& input : recipe_.inputs) {
    about_line(recipe_, input.line, [&] {
      const bool replaced = files.contains(input.name);
      if (!replaced && input.file.empty())
        throw UsageError(
            text("give the input {0} as {0}=FILE{1}{2}", input.name, input.help.empty() ? "" : ": ", input.help));
      OpenOptions own = parse_opening(input.flags);
      place_side_files(own, recipe_.folder);
      // What tells one image from another in the recipe's own file means nothing in a different one.
      const auto stale = [&](const std::string& flag) {
        return replaced && (flag == "--series" || flag == "--image" || flag == "--layer");
      };
      sources_[input.name] = {replaced ? files[input.name] : (recipe_.folder / input.file).string(),
                              parse_opening(overruled(without_flags(flags_for(own), stale), flags[input.name]))};
    });
  }
}

std::vector<Path> RecipePlan::files() const {
  std::vector<Path> files;
  if (std::filesystem::is_regular_file(recipe_.name)) files.emplace_back(recipe_.name);
  for (const auto& [name, source] : sources_) {
    if (!held_.contains(source.file)) files.emplace_back(source.file);
    files.insert(files.end(), source.options.stack.begin(), source.options.stack.end());
    if (!source.options.names.empty()) files.push_back(source.options.names);
  }
  return files;
}

RecipePlan::Named RecipePlan::named(const std::string& word) const {
  if (sources_.contains(word)) return {{}, word};
  const std::size_t dot = word.find('.');
  const auto maker = std::ranges::find(steps_, word.substr(0, dot), [](const Planned& one) { return one.step.name; });
  if (maker == steps_.end() || maker->step.name.empty())
    throw UsageError(
        text("'{}' is neither an input nor from an earlier step; declare a file with 'input NAME FILE'", word));
  if (!maker->task && dot != std::string::npos)
    throw UsageError(text("{} has one output: its own name", maker->step.name));
  if (!maker->task) return {{}, maker->root};
  Words choices;
  for (const Output& output : maker->task->outputs) {
    if (dot == std::string::npos || is_product_of(output, word.substr(dot + 1))) return {output.kind, maker->root};
    choices.push_back(output.name);
  }
  throw UsageError(text("{} has no output called {}, but {}", maker->step.name, word.substr(dot + 1), listed(choices)));
}

RecipePlan::Named RecipePlan::resolve(std::string& word, OpenOptions& options, const std::vector<Kind>& kinds) const {
  Named found = named(word);
  if (found.kind && !kinds.empty() && std::ranges::count(kinds, *found.kind) == 0 &&
      !can_convert(*found.kind, kinds[0]))
    throw UsageError(text("{} is {}, where {} is needed", word, kind_words(*found.kind), kind_words(kinds[0])));
  if (!sources_.contains(word)) return found;
  place_side_files(options, recipe_.folder);
  const Source& source = sources_.at(word);
  options = parse_opening(overruled(flags_for(source.options), flags_for(options)));
  // So that no file is taken for the step or output that has its name.
  word = held_.contains(source.file) ? source.file : std::filesystem::absolute(source.file).string();
  return found;
}

RecipePlan::Planned RecipePlan::plan_task(Recipe::Step step) const {
  const auto task = std::ranges::find(tasks_, step.command, &Task::name);
  if (task == tasks_.end()) throw UsageError("there is no task called " + step.command);
  const bool on_cpu = take_device(step.words);
  TaskCommand command = parse_task(*task, step.words);
  parse_arguments(*task, command);
  std::string root;
  for (std::size_t i = 0; i < task->inputs.size(); ++i) {
    const Input& port = task->inputs[i];
    const Named found = resolve(command.inputs[i], command.input_flags[flag_prefix(*task, port.name)], port.kinds);
    if (i == 0) root = found.root;
  }
  for (const Parameter& parameter : task->parameters) {
    if (!parameter.takes_data()) continue;
    Words& words = command.values[parameter.name];
    if (parameter.name == task->further_inputs) {
      const Words further = std::exchange(command.further_inputs, {});
      words.insert(words.begin(), further.begin(), further.end());
    }
    OpenOptions& options = command.input_flags[flag_prefix(*task, parameter.name)];
    for (std::string& word : words) resolve(word, options, parameter.kinds());
  }
  return {std::move(step), &*task, command, on_cpu, root};
}

RecipePlan::Planned RecipePlan::plan_apply(const Recipe::Step& step) const {
  Words words = step.words;
  // Its result stays in memory, under the step's name.
  words.insert(words.begin() + (words.empty() ? 0 : 1), step.name);
  ApplyCommand command = parse_apply(words);
  resolve(command.input, command.opening, {Kind::image});
  std::string root;
  for (std::string& word : command.transforms) {
    OpenOptions unused;
    const Named found = resolve(word, unused, {Kind::transform});
    if (root.empty()) root = found.root;
  }
  if (!command.like.empty()) root = resolve(command.like, command.opening_like, {Kind::image}).root;
  return {step, nullptr, command, false, root};
}

RecipePlan::Planned RecipePlan::plan_convert(const Recipe::Step& step) const {
  ConvertCommand command = parse_convert(step.words);
  check_export_name(command.output);
  for (const Planned& earlier : steps_) {
    const auto* other = std::get_if<ConvertCommand>(&earlier.command);
    if (other && other->output == command.output)
      throw UsageError(text("line {} writes that file too", earlier.step.line));
  }
  const std::optional<Kind> kind = resolve(command.input, command.opening, {}).kind;
  if (!command.reference.empty()) resolve(command.reference, command.opening_reference, {Kind::image});
  if (kind == Kind::table && !has_ending(command.output, ".csv"))
    throw UsageError("a table can only be written as .csv");
  if (has_ending(command.output, ".dcm") && kind && command.reference.empty())
    throw UsageError("DICOM needs the series that it belongs to as --reference");
  if (kind != Kind::text && !(kind == Kind::transform && is_linear_transform_name(command.output))) check_form(command);
  return {step, nullptr, command};
}

}  // namespace tessera::io
