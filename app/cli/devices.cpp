#include "app/cli/devices.hpp"

#include "core/task/estimate.hpp"
#include "cuda/gpu.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/nifti/nifti.hpp"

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

void start_gpu_early(Job& job, Gpu& gpu) {
  const Task& task = *job.task;
  const std::string& input = job.input().name;
  if (job.options.device != DeviceChoice::automatic || !task.one_thread_ms || !std::filesystem::is_regular_file(input))
    return;
  const auto saves_ms = [&](Extent size) {
    constexpr double crossing_ms_for_each_voxel = 0.5e-6;
    const NamedData likely(input, Image::deferred(SampleType::uint8, size));
    return cpu_estimate_ms(task, {std::vector(task.inputs.size(), likely), named_arguments(job)}, job.options.threads) -
           crossing_ms_for_each_voxel * static_cast<double>(size.count());
  };
  if (io::is_nifti_name(input)) {
    // A scan may well be read in no time, so the GPU starts only if it would be chosen anyway.
    const std::optional<Extent> size = io::size_of_nifti(input);
    if (size && saves_ms(*size) >= job.options.gpu_start_ms) gpu.start();
    return;
  }
  constexpr double overlapped_start_ms = 75;
  constexpr std::uintmax_t bytes_per_pixel = 2;
  const io::Writer* kind = io::find_writer(input);
  const auto side = static_cast<int>(std::sqrt(std::filesystem::file_size(input) / bytes_per_pixel)) + 1;
  if (!kind || kind->family != io::Family::raster || saves_ms({side, side, 1}) <= overlapped_start_ms) return;
  gpu.start();
  // What is left of the start, once the input has been read.
  job.options.gpu_start_ms /= 4;
}

}  // namespace tessera::cli
