#pragma once

#include "core/samples/phantom.hpp"
#include "core/task/run_task.hpp"

namespace tessera {

/// All that a program offers. `app` fills it in, so that nothing else names a method or a GPU call.
struct Catalogue {
  std::vector<Task> tasks;
  std::vector<Sample> samples;
  /// The program's GPU, ready for many runs. That takes a good part of a second the first time.
  std::function<std::shared_ptr<Gpu>()> gpu;
};

}  // namespace tessera
