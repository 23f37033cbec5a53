#include "io/jobs/text/job_builder.hpp"

#include "core/base/text.hpp"

namespace tessera::io {

namespace {

/// A prompt joins those of its flag. Without a label it takes the next, counted over all flags.
std::vector<Prompt> with_prompt(const Arguments& arguments, const std::string& flag, Prompt prompt) {
  int last = 0;
  for (const auto& entry : arguments.values()) {
    if (const auto* given = std::get_if<std::vector<Prompt>>(&entry.second)) last = std::max(last, last_label(*given));
  }
  if (prompt.label == 0) prompt.label = last + 1;
  auto all = arguments.find<std::vector<Prompt>>(flag).value_or(std::vector<Prompt>());
  all.push_back(prompt);
  return all;
}

}  // namespace

bool Flag::repeats() const {
  return option ? option->is_list() : is_switch() || chooses_files() || parameter->repeats();
}

std::vector<Flag> flags_of(const Task& task) {
  std::vector<Flag> flags;
  const auto add_options_of = [&](const std::string& port) {
    const bool takes_recording = task.is_conversion() ? port == task.inputs[0].name
                                                      : std::ranges::count(task.kinds_at(port), Kind::recording) > 0;
    for (const OpenOption& option : open_options()) {
      if (!option.of_recordings || takes_recording)
        flags.push_back({flag_prefix(task, port) + option.name, port, nullptr, &option});
    }
  };
  for (const Input& input : task.inputs) add_options_of(input.name);
  for (const Parameter& parameter : task.parameters) {
    flags.push_back({parameter.name, parameter.name, &parameter});
    if (parameter.takes_data()) add_options_of(parameter.name);
  }
  if (const Parameter& only = FileChoice::parameter(); !task.is_conversion())
    flags.push_back({only.name, only.name, &only});
  return flags;
}

JobBuilder::JobBuilder(const Task& task, Places places)
    : places_(std::move(places)), flags_(flags_of(task)), job_{.task = &task} {}

const Flag* JobBuilder::find(const std::string& name) const {
  const auto found = std::ranges::find(flags_, name, &Flag::name);
  return found == flags_.end() ? nullptr : &*found;
}

const Flag& JobBuilder::flag(const std::string& name) const {
  const Flag* found = find(name);
  if (!found) throw UsageError(text("{} has no flag --{}", job_.task->name, name));
  return *found;
}

void JobBuilder::add_input(Source source) {
  const Task& task = *job_.task;
  if (!lacks_inputs() && task.further_inputs.empty())
    throw UsageError(text("{} takes no further input, such as '{}'", task.name, source.name));
  (lacks_inputs() ? job_.sources[task.inputs[inputs_++].name] : further_).push_back(std::move(source));
}

bool JobBuilder::admit(const Flag& given) {
  if (overruled_.contains(given.name)) return false;
  if (!given_.insert(given.name).second && !given.repeats()) throw UsageError(text("--{} is given twice", given.name));
  return true;
}

void JobBuilder::set(const Flag& given, Value value) {
  if (auto earlier =
          given.has_type(ParameterType::seeds) ? job_.arguments.find<std::vector<Seed>>(given.name) : std::nullopt) {
    earlier->push_back(std::get<std::vector<Seed>>(value).at(0));
    value = std::move(*earlier);
  }
  if (!given.parameter->tuple.empty() && job_.arguments.has(given.name)) {
    const auto& earlier = job_.arguments.get<std::vector<double>>(given.name);
    auto& tuples = std::get<std::vector<double>>(value);
    tuples.insert(tuples.begin(), earlier.begin(), earlier.end());
  }
  if (const auto* prompts = std::get_if<std::vector<Prompt>>(&value))
    value = with_prompt(job_.arguments, given.name, prompts->at(0));
  const bool is_off = given.is_switch() && !std::get<bool>(value);
  job_.arguments.set(given.name, is_off ? Value() : std::move(value));
}

void JobBuilder::add(const std::string& name, const std::string& spelling) {
  const Flag& given = flag(name);
  if (!admit(given)) return;
  if (given.option) {
    OpenOptions& options = options_[given.port];
    options.flag_prefix = flag_prefix(*job_.task, given.port);
    given.option->add(options, given.option->names_file() ? places_.file(spelling).string() : spelling);
  } else if (given.chooses_files()) {
    job_.only.add(*job_.task, spelling);
  } else if (given.parameter->takes_data()) {
    job_.sources[given.port].push_back(places_.source(spelling));
  } else {
    set(given, parse_value(*given.parameter, spelling));
  }
}

void JobBuilder::add(const std::string& name, const std::vector<double>& numbers) {
  const Flag& given = flag(name);
  if (!given.option && !given.is_switch() && !given.chooses_files()) {
    if (admit(given)) set(given, value_of(*given.parameter, numbers));
    return;
  }
  for (const double number : numbers) add(name, text("{}", number));
}

void JobBuilder::add(const std::string& name, Source source) {
  const Flag& given = flag(name);
  if (!given.parameter || !given.parameter->takes_data()) throw UsageError(text("--{} takes no data", name));
  if (admit(given)) job_.sources[given.port].push_back(std::move(source));
}

void JobBuilder::overrule(const std::string& name, const std::string& spelling) {
  add(name, spelling);
  overruled_.insert(name);
}

void JobBuilder::refuse_idle_options(const Job& job) const {
  const Task& task = *job.task;
  for (const auto& [port, options] : options_) {
    if (!job.sources.contains(port)) refuse_flags(options, text("there is no --{}", port));
    if (task.is_conversion() || task.kinds_at(port).at(0) == Kind::labels) continue;
    refuse_flags({.names = options.names, .flag_prefix = options.flag_prefix},
                 text("{} does not read its {} as labels", task.name, port));
  }
}

Job JobBuilder::finish() const {
  Job job = job_;
  const Task& task = *job.task;
  if (lacks_inputs()) throw UsageError(text("{} is required", task.inputs[inputs_].name));
  if (!further_.empty()) {
    std::vector<Source>& last = job.sources[task.further_inputs];
    last.insert(last.begin(), further_.begin(), further_.end());
  }
  refuse_idle_options(job);
  for (auto& [port, sources] : job.sources) {
    for (Source& source : sources) {
      if (options_.contains(port)) source.options = overridden(source.options, options_.at(port));
      source.options.flag_prefix = flag_prefix(task, port);
    }
  }
  named_arguments(job);
  return job;
}

}  // namespace tessera::io
