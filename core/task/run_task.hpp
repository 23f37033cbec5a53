#pragma once

#include <optional>

#include "core/task/task.hpp"

namespace tessera {

enum class DeviceChoice : std::uint8_t {
  automatic,  ///< The context's GPU, if it has one and that is worth its start.
  cpu,
  gpu,
  both,     ///< The GPU and then the CPU.
  threads,  ///< The CPU with all threads and then with one: the comparison on offer without a GPU.
};

/// For "auto", "cpu", "gpu" or "both". Throws UsageError for any other name.
DeviceChoice device_named(const std::string& name);

struct RunOptions {
  DeviceChoice device = DeviceChoice::automatic;
  int threads = 0;  ///< 0 means all.
  /// The outputs to bring to the host, as part of the timed run; unless given, all. The others stay on the GPU, for a
  /// following task, and are fetched if somebody reads them after all.
  std::optional<std::vector<std::string>> fetch{};
  /// What starting the GPU would add to this run. With 0, `automatic` takes it for any task.
  double gpu_start_ms = 0;
};

struct Run {
  Device device = Device::cpu;
  std::string name;  ///< The GPU or the processor.
  int threads = 1;
  Timing timing;
};

struct Outcome {
  TaskResult result;    ///< Of the first run.
  Arguments arguments;  ///< Every value used.
  std::vector<Run> runs;
  std::optional<Agreement> agreement;  ///< With two runs.
  std::string choice{};                ///< Why `automatic` took the device that it did.
};

/// Checks the request and runs it on the chosen devices, one after the other, over all frames.
/// A GPU that fails or runs out of memory
/// hands over to the CPU with a warning. `on_first_result` is called as soon as there is a result to show.
Outcome run_task(const Task& task, const Request& request, const RunOptions& options, Context& context,
                 const std::function<void(const Outcome&)>& on_first_result = {});

}  // namespace tessera
