#pragma once

#include "core/task/task.hpp"

namespace tessera {

struct GpuStatus {
  bool available = false;
  std::string name;       ///< The card, if available.
  std::string reason;     ///< Why not, otherwise.
  std::string details{};  ///< Its memory, generation and driver.
};

enum class DeviceChoice : std::uint8_t {
  automatic,  ///< The GPU if there is one.
  cpu,
  gpu,
  both,     ///< The GPU and then the CPU.
  threads,  ///< The CPU with all threads and then with one: the comparison on offer without a GPU.
};

struct RunOptions {
  DeviceChoice device = DeviceChoice::automatic;
  int threads = 0;  ///< 0 means all.
  GpuStatus gpu{};
};

struct Run {
  Device device = Device::cpu;
  std::string name;  ///< The card or the processor.
  int threads = 1;
  Timing timing;
};

struct Outcome {
  TaskResult result;    ///< Of the first run.
  Arguments arguments;  ///< Every value used.
  std::vector<Run> runs;
  std::optional<Agreement> agreement;  ///< With two runs.
};

/// Checks the request and runs it on the chosen devices, one after the other. A GPU that runs out of memory hands
/// over to the CPU with a warning. `on_first_result` is called as soon as there is a result to show.
Outcome run_task(const Task& task, const Request& request, const RunOptions& options, Context& context,
                 const std::function<void(const Outcome&)>& on_first_result = {});

}  // namespace tessera
