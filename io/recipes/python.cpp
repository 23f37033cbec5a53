#include <nlohmann/json.hpp>
#include <set>

#include "core/base/text.hpp"
#include "io/recipes/from_history.hpp"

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

std::string list_literal(const Words& values) { return "[" + listed(values, values.size()) + "]"; }

/// Numbers as Python writes them. Anything else stays as the command line spells it, which the package takes too.
std::string value_literal(const std::string& word) {
  const auto numbers = nlohmann::json::parse("[" + word + "]", nullptr, false);
  const auto is_number = [](const nlohmann::json& one) { return one.is_number(); };
  if (!numbers.is_array() || numbers.empty() || !std::ranges::all_of(numbers, is_number)) return literal(word);
  Words spelt;
  for (const nlohmann::json& one : numbers) spelt.push_back(one.dump());
  return spelt.size() == 1 ? spelt[0] : "(" + listed(spelt, spelt.size()) + ")";
}

/// The keywords for flags that each have one value. One that is repeated gets a list.
std::string opening_keywords(const Words& flags) {
  std::map<std::string, Words> values;
  for (std::size_t i = 0; i + 1 < flags.size(); i += 2) {
    const bool is_number = flags[i] == "--image" || flags[i] == "--frame" || flags[i] == "--nodata";
    values[flags[i].substr(2)].push_back(is_number ? value_literal(flags[i + 1]) : literal(flags[i + 1]));
  }
  std::string keywords;
  for (const auto& [name, all] : values)
    keywords += text(", {}={}", name, all.size() == 1 ? all[0] : list_literal(all));
  return keywords;
}

std::string input_line(const Recipe::Input& input, const History& history, const std::string& work_file) {
  if (history.texts.contains(input.name))
    return text("{} = tessera.Text({})\n", input.name, literal(history.texts.at(input.name)));
  if (Path(input.file).is_absolute())
    return text("{} = tessera.open({}{})\n", input.name, literal(input.file), opening_keywords(input.flags));
  Words flags = input.flags;
  flags[0] = "--layer";
  const Layer& layer = history.layers.at(std::stoul(flags[1]) - 1);
  flags[1] = layer.name;
  if (history.namesakes.contains(layer.id))
    flags.insert(flags.end(), {"--image", std::to_string(history.namesakes.at(layer.id))});
  return text("{} = tessera.open({}{})\n", input.name, literal(work_file), opening_keywords(flags));
}

/// The history's steps have the inputs first, and then only flags with their values.
std::string step_line(const Recipe::Step& step, const Task& task) {
  auto word = step.words.begin() + std::ssize(task.inputs);
  Words arguments(step.words.begin(), word);
  std::map<std::string, Words> values;
  std::set<std::string> lists;
  while (word != step.words.end()) {
    const std::string name = (word++)->substr(2);
    const auto parameter = std::ranges::find(task.parameters, name, &Parameter::name);
    const ParameterType type = parameter == task.parameters.end() ? ParameterType::words : parameter->type;
    if (type == ParameterType::seeds || type == ParameterType::several) lists.insert(name);
    if (type == ParameterType::flag) {
      values[name].emplace_back("True");
      continue;
    }
    const bool is_data = type == ParameterType::data || type == ParameterType::several;
    const bool is_text = type == ParameterType::words || type == ParameterType::choice;
    values[name].push_back(is_data ? *word : is_text ? literal(*word) : value_literal(*word));
    ++word;
  }
  for (const auto& [name, all] : values)
    arguments.push_back(keyword_of(name) + "=" + (lists.contains(name) ? list_literal(all) : all[0]));
  return text("{0} = tessera.{1}({2})\n{0}.save({3})\n", step.name, step.command, listed(arguments, arguments.size()),
              literal(step.name + "-results"));
}

}  // namespace

std::string python_of(const History& history, std::span<const Task> tasks, const std::string& work_file) {
  std::string script = "import tessera\n\n";
  for (const Recipe::Input& input : history.recipe.inputs) script += input_line(input, history, work_file);
  for (const Recipe::Step& step : history.recipe.steps)
    script += "\n" + step_line(step, *std::ranges::find(tasks, step.command, &Task::name));
  return script;
}

}  // namespace tessera::io
