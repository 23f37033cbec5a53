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

/// Under `auto`, starts the GPU for a job that looks large enough, so that it starts while the input is read. Opening a
/// GeoTIFF takes most of the time that the start does, so there it repays a smaller job, and the job's options say so.
void start_gpu_early(Job& job, Gpu& gpu);

}  // namespace tessera::cli
