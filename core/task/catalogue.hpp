#pragma once

#include "core/samples/phantom.hpp"
#include "core/task/runner.hpp"

namespace tessera {

/// All that a program offers. `app` fills it in, so that nothing else names a method or a GPU call.
struct Catalogue {
  std::vector<Task> tasks;
  std::vector<Sample> samples;
  /// Waits for the GPU to start up, which takes a good part of a second the first time.
  std::function<GpuStatus()> gpu;
};

}  // namespace tessera
