#include "io/jobs/recipe/plan.hpp"

#include "core/base/text.hpp"
#include "io/formats/format_table.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/results/result_names.hpp"

namespace tessera::io {
namespace {

std::string with_underscores(std::string key) {
  std::ranges::replace(key, '-', '_');
  return key;
}

/// "labels" or "membership_2".
bool is_product_of(const Output& output, const std::string& name) {
  if (output.count != Output::Count::several) return name == output.name;
  return name.starts_with(output.name + "_") &&
         name.find_first_not_of("0123456789", output.name.size() + 1) == std::string::npos;
}

/// Takes `--device cpu` out of a step's words.
bool take_device(Argv& words) {
  const auto flag = std::ranges::find(words, "--device");
  if (flag == words.end()) return false;
  if (flag + 1 == words.end() || flag[1] != "cpu") throw UsageError("a step's own --device can only be cpu");
  words.erase(flag, flag + 2);
  return true;
}

/// The flag that a key such as `map.field` sets for a step.
std::optional<std::string> flag_for(const Recipe::Step& step, const std::string& key) {
  if (step.name.empty() || !with_underscores(key).starts_with(step.name + ".")) return {};
  std::string flag = key.substr(step.name.size() + 1);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

/// The options that a recipe has for an input. If its file is `replaced`, those that told one image from another in its
/// own mean nothing.
OpenOptions own_options(const Recipe::Input& input, const Path& folder, bool replaced) {
  const OpenOptions written = parse_open_options(input.flags);
  OpenOptions options;
  for (const OpenOption& option : open_options()) {
    if (replaced && option.identifies) continue;
    for (const std::string& value : option.spellings(written))
      option.add(options, option.names_file() ? (folder / value).string() : value);
  }
  return options;
}

}  // namespace

bool takes_key(const Recipe& recipe, const std::string& key) {
  const auto is_for = [&](const Recipe::Step& step) { return flag_for(step, key).has_value(); };
  return input_for(recipe, key).input || std::ranges::any_of(recipe.steps, is_for);
}

InputKey input_for(const Recipe& recipe, const std::string& key) {
  const std::string spelt = with_underscores(key);
  const auto called = [&](const std::string& name) {
    const auto found = std::ranges::find(recipe.inputs, name, &Recipe::Input::name);
    return found == recipe.inputs.end() ? nullptr : &*found;
  };
  if (called(spelt)) return {called(spelt)};
  for (const OpenOption& option : open_options()) {
    const std::string ending = "_" + with_underscores(option.name);
    if (!spelt.ends_with(ending)) continue;
    if (const auto* input = called(spelt.substr(0, spelt.size() - ending.size()))) return {input, option.name};
  }
  const std::size_t last = spelt.rfind('_');
  if (last == std::string::npos) return {};
  return {called(spelt.substr(0, last)), spelt.substr(last + 1)};
}

Job job_of(const Recipe::Step& step, std::span<const Task> tasks, const Path& folder, const RecipeInputs& given) {
  const Task& task = command_named(step.command, tasks);
  if (&task == &convert_command() && !step.name.empty()) throw UsageError("write 'convert OUTPUT FILE' with no name");
  JobBuilder builder(task, {.source = [](const std::string& word) { return Source{word}; },
                            .file = [&](const std::string& word) { return folder / word; }});
  for (const auto& [key, value] : given) {
    if (const auto flag = flag_for(step, key)) builder.overrule(*flag, value);
  }
  Argv words = step.words;
  const bool on_cpu = take_device(words);
  add_words(builder, words, step.name.empty());
  Job job = builder.finish();
  if (on_cpu) job.options.device = DeviceChoice::cpu;
  return job;
}

RecipePlan::RecipePlan(Recipe recipe, std::span<const Task> tasks, const RecipeInputs& given,
                       const std::map<std::string, NamedData>& in_memory)
    : recipe_(std::move(recipe)), tasks_(tasks) {
  bind_inputs(given, in_memory);
  for (const Recipe::Step& step : recipe_.steps)
    about_line(recipe_, step.line, [&] { steps_.push_back(plan(step, given)); });
  for (const PlannedStep& step : steps_) {
    for (const auto& [port, sources] : step.job.sources)
      std::ranges::for_each(sources, [&](const Source& one) { pass_on(one); });
  }
  for (const Path& file : files()) {
    if (!std::filesystem::exists(file)) throw FileError(file, "there is no such file or folder");
  }
}

void RecipePlan::bind_inputs(const RecipeInputs& given, const std::map<std::string, NamedData>& in_memory) {
  std::vector<std::string> names;
  for (const Recipe::Input& input : recipe_.inputs) names.push_back(input.name);
  const auto unknown = [&](const std::string& key) {
    return UsageError(text("{} has no input called {}, but {}", recipe_.name, key, listed(names)));
  };
  std::map<std::string, Argv> flags;
  for (const auto& [key, value] : given) {
    if (!takes_key(recipe_, key)) throw unknown(key);
    const auto [input, option] = input_for(recipe_, key);
    if (input && option.empty()) inputs_[input->name] = Source::of(FileSource{value});
    if (input && !option.empty()) flags[input->name].insert(flags[input->name].end(), {"--" + option, value});
  }
  for (const auto& [key, data] : in_memory) {
    if (std::ranges::count(names, key) == 0) throw unknown(key);
    inputs_[key] = Source::of(data);
  }
  for (const Recipe::Input& input : recipe_.inputs) {
    about_line(recipe_, input.line, [&] {
      const bool replaced = inputs_.contains(input.name);
      if (!replaced && input.file.empty())
        throw UsageError(
            text("give the input {0} as {0}=FILE{1}{2}", input.name, input.help.empty() ? "" : ": ", input.help));
      if (!replaced) inputs_[input.name] = Source::of(FileSource{recipe_.folder / input.file});
      inputs_[input.name].options =
          overridden(own_options(input, recipe_.folder, replaced), parse_open_options(flags[input.name]));
    });
  }
}

void RecipePlan::pass_on(const Source& source) {
  const PlannedStep* maker = std::holds_alternative<StepOutput>(source.from) ? maker_of(source.name) : nullptr;
  if (!maker || !maker->is_task()) return;
  Job& job = steps_[maker - steps_.data()].job;
  const std::size_t dot = source.name.find('.');
  for (const Output& output : job.task->outputs) {
    if (dot == std::string::npos ? &output == job.task->outputs.data()
                                 : is_product_of(output, source.name.substr(dot + 1)))
      job.passed_on.insert(output.name);
  }
}

std::vector<Path> RecipePlan::files() const {
  std::vector<Path> files;
  if (std::filesystem::is_regular_file(recipe_.name)) files.emplace_back(recipe_.name);
  for (const auto& [name, source] : inputs_) std::ranges::move(files_named_by(source), std::back_inserter(files));
  return files;
}

const PlannedStep* RecipePlan::maker_of(const std::string& name) const {
  const auto found = std::ranges::find(steps_, name.substr(0, name.find('.')), &PlannedStep::name);
  return found == steps_.end() || found->name.empty() ? nullptr : &*found;
}

RecipePlan::Named RecipePlan::named(const std::string& word) const {
  if (inputs_.contains(word)) return {{}, word};
  const PlannedStep* maker = maker_of(word);
  if (!maker)
    throw UsageError(
        text("'{}' is neither an input nor from an earlier step; declare a file with 'input NAME FILE'", word));
  const std::size_t dot = word.find('.');
  if (!maker->is_task() && dot != std::string::npos)
    throw UsageError(text("{} has one output: its own name", maker->name));
  if (!maker->is_task()) return {{}, maker->root};
  std::vector<std::string> choices;
  for (const Output& output : maker->job.task->outputs) {
    if (dot == std::string::npos || is_product_of(output, word.substr(dot + 1))) return {output.kind, maker->root};
    choices.push_back(output.name);
  }
  throw UsageError(text("{} has no output called {}, but {}", maker->name, word.substr(dot + 1), listed(choices)));
}

RecipePlan::Named RecipePlan::resolve(Source& source, const std::vector<Kind>& kinds) const {
  Named found = named(source.name);
  if (found.kind && std::ranges::count(kinds, *found.kind) == 0 && !can_convert(*found.kind, kinds[0]))
    throw UsageError(text("{} is {}, where {} is needed", source.name, kind_words(*found.kind), kind_words(kinds[0])));
  if (!inputs_.contains(source.name)) return found;
  Source input = inputs_.at(source.name);
  if (const Path* file = input.file()) input = Source::of(FileSource{std::filesystem::absolute(*file), input.options});
  input.options = overridden(input.options, source.options);
  input.options.flag_prefix = source.options.flag_prefix;
  input.reused = true;
  source = std::move(input);
  return found;
}

PlannedStep RecipePlan::plan(const Recipe::Step& step, const RecipeInputs& given) const {
  Job job = job_of(step, tasks_, recipe_.folder, given);
  const Task& task = *job.task;
  std::map<std::string, Named> firsts;  // By port.
  for (auto& [port, sources] : job.sources) {
    for (Source& source : sources) firsts.emplace(port, resolve(source, task.kinds_at(port)));
  }
  std::string grid = task.inputs[0].name;
  if (&task == &convert_command()) check_export(job, firsts.at(grid).kind);
  if (&task == &apply_command()) {
    if (!job.find("transform")) throw UsageError("--transform is required");
    grid = job.find("like") ? "like" : "transform";
  }
  return {step.name, step.line, std::move(job), firsts.at(grid).root};
}

void RecipePlan::check_export(const Job& job, std::optional<Kind> kind) const {
  check_export_name(job.output);
  const std::string name = bare_name(job.output);
  for (const PlannedStep& earlier : steps_) {
    if (bare_name(earlier.job.output) == name) throw UsageError(text("line {} writes that file too", earlier.line));
  }
  if (name == "samples" || std::ranges::count(recipe_.steps, name, &Recipe::Step::name) > 0)
    throw UsageError(text("the name {} is taken among the results", name));
  check_conversion(job, kind);
  const Writer* writer = find_writer(job.output);
  if (kind && writer && writer->family == Family::dicom && !job.find("reference"))
    throw UsageError("DICOM needs the series that it belongs to as --reference");
}

}  // namespace tessera::io
