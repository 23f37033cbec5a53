#include "io/jobs/results/report.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace tessera::io {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*unset*/) const { return nullptr; }
  Json operator()(const Interval& range) const { return {range.low, range.high}; }
  Json operator()(const Rectangle& area) const {
    if (!area.z) return {area.x.low, area.x.high, area.y.low, area.y.high};
    return {area.x.low, area.x.high, area.y.low, area.y.high, area.z->low, area.z->high};
  }
  Json operator()(const NamedData& input) const { return input.name; }
  Json operator()(const std::vector<NamedData>& inputs) const {
    Json names = Json::array();
    for (const NamedData& input : inputs) names.push_back(input.name);
    return names;
  }
  Json operator()(const std::vector<Seed>& seeds) const {
    Json list = Json::array();
    for (const Seed& seed : seeds) {
      Json& entry = list.emplace_back(Json{{"voxel", {seed.at.x, seed.at.y, seed.at.z}}});
      if (seed.label) entry["label"] = *seed.label;
      if (seed.range) entry["range"] = (*this)(*seed.range);
    }
    return list;
  }
  Json operator()(const std::vector<Prompt>& prompts) const {
    Json list = Json::array();
    for (const Prompt& prompt : prompts) list.push_back(numbers_of(prompt));
    return list;
  }
  Json operator()(const auto& plain) const { return plain; }
};

Json run_to_json(const Run& run) {
  Json json{{"device", run.device == Device::gpu ? "gpu" : "cpu"},
            {"name", run.name},
            {"threads", run.threads},
            {"upload_ms", run.timing.upload_ms},
            {"compute_ms", run.timing.compute_ms()},
            {"download_ms", run.timing.download_ms},
            {"total_ms", run.timing.total_ms}};
  if (run.device == Device::gpu) json["input_was_resident"] = run.timing.input_was_resident;
  return json;
}

struct OptionToJson {
  Json operator()(const Path& file) const { return file.string(); }
  Json operator()(const std::vector<Path>& files) const { return std::vector<std::string>(files.begin(), files.end()); }
  template <class Number>
  Json operator()(const std::optional<Number>& number) const {
    return number.value_or(0);
  }
  Json operator()(const auto& plain) const { return plain; }
};

Json options_to_json(const std::map<std::string, OpenOptions>& all) {
  Json flags = Json::object();
  for (const auto& [prefix, options] : all) {
    const auto value_at = [&](auto member) { return OptionToJson()(options.*member); };
    for (const OpenOption& option : open_options()) {
      if (!option.spellings(options).empty()) flags[prefix + option.name] = std::visit(value_at, option.member);
    }
  }
  return flags;
}

void add_method(Json& report, const Task& task, const Outcome& outcome) {
  for (const Parameter& parameter : task.parameters)
    report["parameters"][parameter.name] = std::visit(ToJson(), outcome.arguments.values().at(parameter.name));
  for (const Metric& figure : outcome.result.figures)
    report["results"][figure.key] = std::visit(ToJson(), figure.value);
  for (const Run& run : outcome.runs) report["runs"].push_back(run_to_json(run));
  if (!outcome.choice.empty()) report["device_choice"] = outcome.choice;
  if (outcome.agreement) report["agreement"] = outcome.agreement->share;
}

}  // namespace

std::string report_of(const FinishedJob& finished, const std::vector<std::string>& files) {
  const Task& task = *finished.task;
  const Request& request = finished.request;
  Json report{{"task", task.name},         {"version", version()},
              {"inputs", Json::array()},   {"parameters", Json::object()},
              {"results", Json::object()}, {"warnings", warnings_of(finished)},
              {"runs", Json::array()}};
  for (const NamedData& input : request.inputs) report["inputs"].push_back(input.name);
  if (!finished.scan.empty()) report["input_path"] = finished.scan.string();
  report["input_flags"] = options_to_json(finished.options);
  if (const std::string digest = request.inputs.at(0).image().metadata().identity.digest; !digest.empty())
    report["patient_digest"] = digest;
  if (!task.is_conversion()) add_method(report, task, finished.outcome);
  report["files"] = files;
  // File names and DICOM text need not be valid UTF-8.
  return report.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tessera::io
