#include "app/cli/devices.hpp"

#include "core/task/estimate.hpp"
#include "cuda/gpu.hpp"
#include "io/formats/format_table.hpp"

namespace tessera::cli {

std::vector<std::shared_ptr<Gpu>> DeviceFlags::open_gpus() const {
  // A comparison of the devices should not count the loading of kernels against the GPU.
  const bool compared = device == "both";
  if (compared && gpus[0] == 0) {
    gpu::start();
    gpu::reserve_pinned_memory();
  } else {
    gpu::prefer_quick_start();
  }
  const std::int64_t limit = gpu::usual()->memory().read().limit;
  std::vector<std::shared_ptr<Gpu>> holds;
  for (const int number : gpus) {
    holds.push_back(holds.empty() && number == 0 ? gpu::usual() : gpu::open(number));
    if (limit < INT64_MAX) holds.back()->memory().set_limit(limit);
    if (compared || device == "gpu") holds.back()->start();
  }
  return holds;
}

RunOptions DeviceFlags::options() const {
  // What starting and leaving the GPU adds to a command; see docs/performance.md.
  constexpr double start_ms = 130;
  return {.device = device_named(device), .threads = threads, .gpu_start_ms = start_ms};
}

bool worth_an_early_start(const Job& job) {
  const Task& task = *job.task;
  const std::string& input = job.input().name;
  constexpr double overlapped_start_ms = 75;
  constexpr std::uintmax_t bytes_per_pixel = 2;
  const io::Writer* kind = io::find_writer(input);
  const bool is_tiff = kind && kind->family == io::Family::raster;
  if (job.options.device != DeviceChoice::automatic || !task.one_thread_ms || !is_tiff ||
      !std::filesystem::is_regular_file(input))
    return false;
  const auto side = static_cast<int>(std::sqrt(std::filesystem::file_size(input) / bytes_per_pixel)) + 1;
  const NamedData likely(input, Image::deferred(SampleType::uint8, {side, side, 1}));
  const Request request{std::vector(task.inputs.size(), likely), named_arguments(job)};
  return cpu_estimate_ms(task, request, job.options.threads) > overlapped_start_ms;
}

}  // namespace tessera::cli
