#include "core/task/run_task.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/processor.hpp"
#include "core/labels/overlap.hpp"
#include "core/task/cache.hpp"
#include "core/task/estimate.hpp"
#include "core/task/over_frames.hpp"
#include "core/task/ports.hpp"

namespace tessera {
namespace {

/// By the share of labelled voxels that have the same label, rounded down in words so that it never reads 100%.
Agreement compare_labels(const Image& first, const Image& second) {
  const double share = label_agreement(first.frames_as_slices(), second.frames_as_slices());
  return {share, share == 1 ? "labels identical" : text("{:.4f}% of labels agree", std::floor(share * 1e6) / 1e4)};
}

Run cpu_run(int threads) { return {Device::cpu, processor_name(), threads, {}}; }

/// The CPU if it would finish before the GPU has started. The rule looks only at sizes, so that a command repeats.
RunOptions with_device_chosen(RunOptions options, const Task& task, const Request& request, std::string& why) {
  if (task.cpu_only && options.device != DeviceChoice::threads) {
    why = "the CPU, since this task has no work for a GPU";
    options.device = DeviceChoice::cpu;
  }
  if (options.device != DeviceChoice::automatic || options.gpu_start_ms == 0 || !task.one_thread_ms) return options;
  // Loading the CUDA provider with cuBLAS and cuDNN.
  constexpr double provider_start_ms = 2000;
  const double start_ms =
      options.gpu_start_ms + (task.networks && task.networks->gpu_objection ? provider_start_ms : 0);
  const bool small = cpu_estimate_ms(task, request, options.threads) < start_ms;
  why = small ? "the CPU, since a job of this size ends before a GPU has started"
              : "the GPU if there is one, since a job of this size repays its start";
  if (small) options.device = DeviceChoice::cpu;
  return options;
}

std::vector<Run> plan(const Task& task, const RunOptions& options, const Resources& resources,
                      std::vector<std::string>& warnings) {
  const Run cpu = cpu_run(usable_threads(options.threads));
  if (options.device == DeviceChoice::cpu) return {cpu};
  if (options.device == DeviceChoice::threads) return {cpu, cpu_run(1)};

  const GpuStatus status = resources.gpu_status();
  const Run gpu{Device::gpu, status.name, cpu.threads, {}};
  const bool may_object = status.available && task.networks && task.networks->gpu_objection;
  if (const std::string objection = may_object ? task.networks->gpu_objection() : ""; !objection.empty()) {
    warnings.push_back("Only the CPU ran: " + objection + ".");
    return {cpu};
  }
  if (status.available) return options.device == DeviceChoice::both ? std::vector{gpu, cpu} : std::vector{gpu};
  if (options.device == DeviceChoice::gpu && !status.lost) throw Error("cannot run on a GPU: " + status.reason);
  if (options.device == DeviceChoice::both || status.lost)
    warnings.push_back("Only the CPU ran: " + status.reason + ".");
  return {cpu};
}

void fetch_products(std::vector<Product>& products, const RunOptions& options, Context& context) {
  for (Product& product : products) {
    if (options.fetch && std::ranges::count(*options.fetch, product.output) == 0) continue;
    for (const Image* image : images_in(product.data)) context.fetch(*image);
  }
}

/// Results lie on the first input's grid, and so are of its patient. Labels also say what has made them.
void note_origin(const Task& task, const Request& request, std::vector<Product>& products) {
  for (Product& product : products) {
    if (auto* labels = std::get_if<Labels>(&product.data)) labels->making = task.making();
    for (Image* image : images_in(product.data))
      image->metadata().identity = request.inputs[0].image().metadata().identity;
  }
}

/// Fills in the run's timing.
TaskResult execute(const Task& task, const Request& request, const RunOptions& options, Run& run, Context& context) {
  TaskResult result;
  const auto work = [&] {
    result = run_over_frames(task, request, run.device, context);
    fetch_products(result.products, options, context);
  };
  const auto timed = [&] {
    if (task.networks) task.networks->open(request, run.device, context);
    context.measure(work);
  };
  with_room(context.resources.cache, [&] { with_threads(run.threads, timed); });
  run.timing = context.timing;
  note_origin(task, request, result.products);
  return result;
}

}  // namespace

DeviceChoice device_named(const std::string& name) {
  using enum DeviceChoice;
  const std::map<std::string, DeviceChoice> choices{{"auto", automatic}, {"cpu", cpu}, {"gpu", gpu}, {"both", both}};
  if (!choices.contains(name)) throw UsageError(text("device must be auto, cpu, gpu or both, not '{}'", name));
  return choices.at(name);
}

Outcome run_task(const Task& task, const Request& request, const RunOptions& options, Context& context,
                 const std::function<void(const Outcome&)>& on_first_result) {
  const HostMemoryScope scope(context.resources.host);
  for (const std::string& name : options.fetch.value_or(std::vector<std::string>())) task.output(name);
  std::vector<std::string> warnings;
  Request ready = checked_request(task, request, warnings, context);
  // Two runs are compared by their outputs.
  if (options.device == DeviceChoice::both || options.device == DeviceChoice::threads) ready.purpose.unwanted.clear();
  Outcome outcome{{}, ready.arguments, {}, {}};
  std::vector<Run> runs =
      plan(task, with_device_chosen(options, task, ready, outcome.choice), context.resources, warnings);

  try {
    outcome.result = execute(task, ready, options, runs[0], context);
  } catch (const GpuFailure& error) {
    warnings.push_back(text("The CPU ran instead of the GPU: {}.", error.what()));
    runs = {cpu_run(runs[0].threads)};
    outcome.result = execute(task, ready, options, runs[0], context);
  }
  outcome.runs.push_back(runs[0]);
  outcome.result.warnings.insert(outcome.result.warnings.begin(), warnings.begin(), warnings.end());
  for (const auto& [name, value] : outcome.result.chosen.values()) outcome.arguments.set(name, value);
  context.check();
  if (on_first_result) on_first_result(outcome);
  if (runs.size() == 1) return outcome;

  const TaskResult second = execute(task, ready, options, runs[1], context);
  const std::string main = outcome.result.products.at(0).name();
  outcome.runs.push_back(runs[1]);
  outcome.agreement = task.compare ? task.compare(outcome.result, second)
                                   : compare_labels(outcome.result.voxels(main), second.voxels(main));
  return outcome;
}

}  // namespace tessera
