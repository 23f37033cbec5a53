#include "core/task/runner.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/processor.hpp"
#include "core/labels/overlap.hpp"

namespace tessera {
namespace {

Request checked(const Task& task, const Request& given) {
  if (given.inputs.size() != task.inputs.size()) {
    throw UsageError(text("{} takes {} input images", task.name, task.inputs.size()));
  }
  Request request{given.inputs, complete(task.parameters, given.arguments)};
  for (NamedImage& input : request.inputs) {
    if (input.image.empty()) throw Error("the image is empty");
    if (!task.all_frames) input.image = input.image.frame(0);
    const std::string objection = task.objection ? task.objection(input.image) : "";
    if (!objection.empty()) throw Error(text("{} cannot run: {}", task.name, objection));
  }
  return request;
}

/// By the share of labelled voxels that have the same label, rounded down in words so that it never reads 100%.
Agreement compare_labels(const TaskResult& first, const TaskResult& second) {
  const double share = label_agreement(layer_voxels(first.layers.at(0)), layer_voxels(second.layers.at(0)));
  return {share, share == 1 ? "labels identical" : text("{:.4f}% of labels agree", std::floor(share * 1e6) / 1e4)};
}

std::vector<Run> plan(const RunOptions& options, std::vector<std::string>& warnings) {
  const int threads = usable_threads(options.threads);
  const Run cpu{Device::cpu, processor_name(), threads, {}}, gpu{Device::gpu, options.gpu.name, threads, {}};
  switch (options.device) {
    case DeviceChoice::automatic:
      return {options.gpu.available ? gpu : cpu};
    case DeviceChoice::gpu:
      if (!options.gpu.available) throw Error("cannot run on a GPU: " + options.gpu.reason);
      return {gpu};
    case DeviceChoice::both:
      if (options.gpu.available) return {gpu, cpu};
      warnings.push_back("Only the CPU ran: " + options.gpu.reason + ".");
      return {cpu};
    case DeviceChoice::threads:
      return {cpu, {Device::cpu, cpu.name, 1, {}}};
    default:
      return {cpu};
  }
}

}  // namespace

Outcome run_task(const Task& task, const Request& request, const RunOptions& options, Context& context,
                 const std::function<void(const Outcome&)>& on_first_result) {
  const Request ready = checked(task, request);
  std::vector<std::string> warnings;
  for (const NamedImage& input : request.inputs) {
    const int frames = input.image.frames();
    if (frames > 1 && !task.all_frames)
      warnings.push_back(text("The image has {} frames; the task ran on the first.", frames));
  }
  std::vector<Run> runs = plan(options, warnings);

  const auto execute = [&](Run& run) {
    TaskResult result;
    with_threads(run.threads, [&] { context.measure([&] { result = task.run(ready, run.device, context); }); });
    run.timing = context.timing;
    return result;
  };

  Outcome outcome{{}, ready.arguments, {}, {}};
  try {
    outcome.result = execute(runs[0]);
  } catch (const GpuOutOfMemory& error) {
    warnings.push_back(text("The CPU ran instead of the GPU: {}.", error.what()));
    runs = plan({DeviceChoice::cpu, options.threads, {}}, warnings);
    outcome.result = execute(runs[0]);
  }
  outcome.runs.push_back(runs[0]);
  outcome.result.warnings.insert(outcome.result.warnings.begin(), warnings.begin(), warnings.end());
  for (const auto& [name, value] : outcome.result.chosen.values()) outcome.arguments.set(name, value);
  for (Layer& layer : outcome.result.layers) prepare_layer(layer, ready.inputs[0].image, context.stop);
  context.check();
  if (on_first_result) on_first_result(outcome);

  if (runs.size() > 1) {
    const TaskResult second = execute(runs[1]);
    outcome.runs.push_back(runs[1]);
    outcome.agreement = task.compare ? task.compare(outcome.result, second) : compare_labels(outcome.result, second);
  }
  return outcome;
}

}  // namespace tessera
