#include "core/task/job.hpp"

#include <algorithm>

namespace tessera {

const Source* Job::find(const std::string& port) const {
  const auto found = sources.find(port);
  return found == sources.end() ? nullptr : &found->second.at(0);
}

Job job_for(const Task& task, const Request& request, const RunOptions& options) {
  Job job{.task = &task, .options = options, .purpose = request.purpose};
  for (std::size_t i = 0; i < task.inputs.size(); ++i)
    job.sources[task.inputs[i].name] = {Source::of(request.inputs.at(i))};
  for (const auto& [name, value] : request.arguments.values()) {
    for (const NamedData& given : data_in(value)) job.sources[name].push_back(Source::of(given));
    if (data_in(value).empty()) job.arguments.set(name, value);
  }
  return job;
}

std::set<std::string> unwanted_outputs(const Job& job) {
  std::set<std::string> unwanted = job.only.unwanted_outputs(*job.task);
  for (const std::string& output : job.passed_on) unwanted.erase(output);
  return unwanted;
}

Arguments named_arguments(const Job& job) {
  Arguments arguments = job.arguments;
  for (const Parameter& parameter : job.task->parameters) {
    if (!job.sources.contains(parameter.name)) continue;
    std::vector<NamedData> names;
    for (const Source& source : job.sources.at(parameter.name)) names.emplace_back(source.name, Image());
    arguments.set(parameter.name, parameter.type == ParameterType::several ? Value(names) : Value(names.at(0)));
  }
  return complete(job.task->parameters, arguments);
}

std::vector<std::filesystem::path> files_named_by(const Source& source) {
  std::vector<std::filesystem::path> files;
  if (source.file()) files.push_back(*source.file());
  for (const OpenOption& option : open_options()) {
    if (option.names_file()) std::ranges::copy(option.spellings(source.options), std::back_inserter(files));
  }
  return files;
}

std::vector<std::filesystem::path> files_named_by(const Job& job) {
  std::vector<std::filesystem::path> files;
  for (const auto& [port, sources] : job.sources) {
    for (const Source& source : sources) std::ranges::move(files_named_by(source), std::back_inserter(files));
  }
  return files;
}

}  // namespace tessera
