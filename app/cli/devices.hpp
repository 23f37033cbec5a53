#pragma once

#include <string>
#include <vector>
#include "core/task/job.hpp"

namespace tessera::cli {

struct DeviceFlags {
  std::string device = "auto";
  int threads = 0;
  std::vector<int> gpus{0};

  /// A hold on each of the GPUs, under the limit of --gpu-memory. If they are sure to be needed their start-up begins,
  /// and then overlaps with reading. Call it before other threads start.
  std::vector<std::shared_ptr<Gpu>> open_gpus() const;
  RunOptions options() const;
};

/// Whether `auto` should start the GPU before the input is read. Opening a GeoTIFF takes most of the time that the
/// start does, so it repays a smaller job than the start alone would. The job is judged by the size of the file.
bool worth_an_early_start(const Job& job);

}  // namespace tessera::cli
