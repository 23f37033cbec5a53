#include "app/cli/devices.hpp"

#include <map>
#include "core/task/estimate.hpp"
#include "cuda/gpu.hpp"
#include "io/path.hpp"

namespace tessera::cli {

std::vector<std::shared_ptr<Gpu>> DeviceFlags::open_cards() const {
  // A comparison of the devices should not count the loading of kernels against the GPU.
  const bool compared = device == "both";
  if (compared && cards[0] == 0) {
    gpu::start();
    gpu::reserve_pinned_memory();
  } else {
    gpu::prefer_quick_start();
  }
  const std::int64_t limit = gpu::device_memory().read().limit;
  std::vector<std::shared_ptr<Gpu>> holds;
  for (const int number : cards) {
    holds.push_back(holds.empty() && number == 0 ? gpu::usual() : gpu::open(number));
    if (limit < INT64_MAX) holds.back()->memory().set_limit(limit);
    if (compared || device == "gpu") holds.back()->start();
  }
  return holds;
}

RunOptions DeviceFlags::options(std::size_t tasks) const {
  // What starting and leaving the card adds to a command; see docs/performance.md.
  constexpr double start_ms = 130;
  static const std::map<std::string, DeviceChoice> choices{{"auto", DeviceChoice::automatic},
                                                           {"cpu", DeviceChoice::cpu},
                                                           {"gpu", DeviceChoice::gpu},
                                                           {"both", DeviceChoice::both}};
  return {.device = choices.at(device), .threads = threads, .gpu_start_ms = start_ms / static_cast<double>(tasks)};
}

bool worth_an_early_start(const Task& task, const std::string& input, const Arguments& arguments,
                          const DeviceFlags& devices) {
  constexpr double overlapped_start_ms = 75;
  constexpr std::uintmax_t bytes_per_pixel = 2;
  const bool is_tiff = io::has_ending(input, ".tif") || io::has_ending(input, ".tiff");
  if (devices.device != "auto" || !task.one_thread_ms || !is_tiff || !std::filesystem::is_regular_file(input))
    return false;
  const auto side = static_cast<int>(std::sqrt(std::filesystem::file_size(input) / bytes_per_pixel)) + 1;
  const NamedData likely(input, Image::deferred(SampleType::uint8, {side, side, 1}));
  const Request request{std::vector(task.inputs.size(), likely), arguments};
  return cpu_estimate_ms(task, request, devices.threads) > overlapped_start_ms;
}

}  // namespace tessera::cli
