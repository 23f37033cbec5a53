// Runs a case for each row of a manifest, and carries on where an earlier run stopped.
#pragma once

#include <span>

#include "core/task/run_task.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// Every `count`th case, starting with that numbered `index`. 0 stands for `count`, so shards may be counted from
/// either.
struct Shard {
  int index = 1, count = 1;
};

struct BatchOrder {
  Path manifest, folder;
  Shard shard;
  RunOptions options;  ///< The start of a GPU is given whole, and shared among the cases.
  std::vector<std::shared_ptr<Gpu>> gpus;
  /// Gets a line for each case that ends, and for each warning. Several threads may call it at once.
  std::function<void(const std::string&)> say;
};

struct BatchTally {
  int done = 0, done_before = 0, failed = 0;
};

/// A case that fails is recorded, and the others go on. The summary is written even after a cancellation.
BatchTally run_batch(const BatchOrder& order, std::span<const Task> tasks, const std::stop_token& stop);

}  // namespace tessera::io
