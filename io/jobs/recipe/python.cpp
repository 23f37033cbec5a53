#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/task/command_line.hpp"
#include "io/jobs/recipe/from_history.hpp"
#include "io/jobs/recipe/plan.hpp"

namespace tessera::io {
namespace {

/// JSON's strings are Python's too.
std::string literal(const std::string& words) {
  return nlohmann::json(words).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string keyword_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  // The package spells these with an underscore, since they are words of Python's own.
  return name == "with" ? name + "_" : name;
}

/// One value of a parameter that takes no data. A range stays text, which the package takes too.
std::string value_literal(const Parameter& parameter, const std::string& spelling) {
  if (parameter.takes_text() || spelling.find(':') != std::string::npos) return literal(spelling);
  if (spelling.find(',') == std::string::npos) return spelling;
  std::string tuple = "(";
  for (const char letter : spelling) tuple += letter == ',' ? ", " : std::string(1, letter);
  return tuple + ")";
}

/// ", name=value", with a list if there can be several; nothing without values.
std::string keyword(const std::string& name, const std::vector<std::string>& values, bool as_list) {
  if (values.empty()) return {};
  return text(", {}={}", keyword_of(name), as_list ? "[" + joined(values) + "]" : values[0]);
}

std::string open_line(const std::string& name, const FileSource& file) {
  std::string keywords;
  for (const OpenOption& option : open_options()) {
    std::vector<std::string> values = option.spellings(file.options);
    for (std::string& value : values) {
      // Python has no literal for NaN or infinity.
      if (!option.is_number() || value.find('n') != std::string::npos) value = literal(value);
    }
    if (option.is_switch() && !values.empty()) values = {"True"};
    keywords += keyword(option.name, values, values.size() > 1);
  }
  return text("{} = tessera.open({}{})\n", name, literal(file.path), keywords);
}

std::string input_line(const Recipe::Input& input, const History& history, const std::string& work_file) {
  if (history.texts.contains(input.name))
    return text("{} = tessera.Text({})\n", input.name, literal(history.texts.at(input.name)));
  // A network is no image, and is given by its path.
  if (has_extension(input.file, ".onnx")) return text("{} = {}\n", input.name, literal(input.file));
  OpenOptions options = parse_open_options(input.flags);
  if (Path(input.file).is_absolute()) return open_line(input.name, {input.file, options});
  const Layer& layer = history.layers.at(options.image - 1);
  options.layer = layer.name;
  options.image = history.namesakes.contains(layer.id) ? history.namesakes.at(layer.id) : 0;
  return open_line(input.name, {work_file, options});
}

std::vector<std::string> literals_for(const Parameter& parameter, const Job& job) {
  std::vector<std::string> values;
  if (job.find(parameter.name)) {
    for (const Source& source : job.sources.at(parameter.name)) values.push_back(source.name);
  }
  if (!job.arguments.has(parameter.name)) return values;
  if (parameter.type == ParameterType::flag) return {"True"};
  for (const std::string& spelling : spellings_of(job.arguments.values().at(parameter.name)))
    values.push_back(value_literal(parameter, spelling));
  return values;
}

std::string call_lines(const std::string& name, const Job& job) {
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < job.task->inputs.size(); ++i) inputs.push_back(job.input(i).name);
  std::string arguments = joined(inputs);
  for (const Parameter& parameter : job.task->parameters) {
    arguments += keyword(parameter.name, literals_for(parameter, job), parameter.repeats());
  }
  if (job.options.device == DeviceChoice::cpu) arguments += keyword("device", {literal("cpu")}, false);
  return text("{0} = tessera.{1}({2})\n{0}.save({3})\n", name, job.task->name, arguments, literal(name + "-results"));
}

}  // namespace

std::string python_of(const History& history, std::span<const Task> tasks, const std::string& work_file) {
  std::string script = "import tessera\n\n";
  for (const Recipe::Input& input : history.recipe.inputs) script += input_line(input, history, work_file);
  for (const Recipe::Step& step : history.recipe.steps) script += "\n" + call_lines(step.name, job_of(step, tasks));
  return script;
}

}  // namespace tessera::io
