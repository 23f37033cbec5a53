#include "io/jobs/results/finished_job.hpp"

#include "io/formats/save.hpp"

namespace tessera::io {

std::vector<std::string> warnings_about(const NamedData& given) {
  std::vector<std::string> warnings;
  for (const std::string& warning : given.image().metadata().warnings) warnings.push_back(given.name + ": " + warning);
  return warnings;
}

std::vector<std::string> warnings_of(const Request& request) {
  if (request.inputs.empty()) return {};
  std::vector<std::string> warnings = request.inputs[0].image().metadata().warnings;
  const auto add = [&](const NamedData& given) {
    std::ranges::move(warnings_about(given), std::back_inserter(warnings));
  };
  std::for_each(request.inputs.begin() + 1, request.inputs.end(), add);
  for (const auto& argument : request.arguments.values()) std::ranges::for_each(data_in(argument.second), add);
  return warnings;
}

std::vector<std::string> warnings_of(const FinishedJob& finished) {
  std::vector<std::string> warnings = warnings_of(finished.request);
  std::ranges::copy(finished.outcome.result.warnings, std::back_inserter(warnings));
  return warnings;
}

std::vector<Path> files_read_for(const Request& request) {
  std::vector<Path> inputs;
  const auto add = [&](const NamedData& input) { std::ranges::copy(files_behind(input), std::back_inserter(inputs)); };
  std::ranges::for_each(request.inputs, add);
  for (const auto& argument : request.arguments.values()) std::ranges::for_each(data_in(argument.second), add);
  return inputs;
}

std::vector<Path> files_read_for(const FinishedJob& finished) {
  std::vector<Path> files = files_read_for(finished.request);
  files.insert(files.end(), finished.read.begin(), finished.read.end());
  return files;
}

}  // namespace tessera::io
