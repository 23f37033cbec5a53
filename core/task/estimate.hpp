#pragma once

#include <cmath>

#include "core/cpu/parallel.hpp"
#include "core/task/over_frames.hpp"

namespace tessera {

/// About how long a task that has `one_thread_ms` takes on this many threads; 0 means all.
inline double cpu_estimate_ms(const Task& task, const Request& request, int threads) {
  // Sixteen threads are about nine times as fast as one.
  return task.one_thread_ms(request) * runs_needed(task, request) / std::pow(usable_threads(threads), 0.8);
}

}  // namespace tessera
