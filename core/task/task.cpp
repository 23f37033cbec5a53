#include "core/task/task.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/dates.hpp"

namespace tessera {

bool Task::takes_seasons_of(const Image& input) const { return seasons && is_dated_series(input); }

SegmentAlgorithm Task::making() const {
  const auto guides = [](const Parameter& one) {
    return one.tool == "Strokes" || one.type == ParameterType::seeds || one.takes_prompts();
  };
  const bool guided = works_on_labels() || std::ranges::any_of(parameters, guides);
  return {guided ? SegmentAlgorithm::Type::guided : SegmentAlgorithm::Type::automatic, title};
}

const Output& Task::output(const std::string& output_name) const {
  const auto found = std::ranges::find(outputs, output_name, &Output::name);
  if (found == outputs.end()) throw UsageError(text("{} has no output called {}", name, output_name));
  return *found;
}

std::vector<Kind> Task::kinds_at(const std::string& port) const {
  const auto input = std::ranges::find(inputs, port, &Input::name);
  return input != inputs.end() ? input->kinds : std::ranges::find(parameters, port, &Parameter::name)->kinds();
}

const Parameter* Task::values_parameter() const {
  const auto takes_image = [](const Parameter& parameter) {
    return parameter.takes_data() && parameter.kind == Kind::image;
  };
  const auto found = std::ranges::find_if(parameters, takes_image);
  return works_on_labels() && found != parameters.end() ? &*found : nullptr;
}

std::function<int(const Request&)> one_with(const std::string& parameter) {
  return [parameter](const Request& request) {
    const bool* flag = std::get_if<bool>(&request.arguments.values().at(parameter));
    return (flag ? *flag : request.arguments.has(parameter)) ? 1 : 0;
  };
}

}  // namespace tessera
