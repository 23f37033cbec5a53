#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>
#include "core/task/resources.hpp"

namespace tessera::io {

/// Lends GPUs to threads, one at a time each.
class GpuPool {
 public:
  explicit GpuPool(std::vector<std::shared_ptr<Gpu>> gpus) : free_(std::move(gpus)) {}

  /// Waits for one, which goes back when the last copy of the result does. The pool must outlive that.
  std::shared_ptr<Gpu> borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [this] { return !free_.empty(); });
    const std::shared_ptr<Gpu> gpu = free_.front();
    free_.erase(free_.begin());
    return {gpu.get(), [this, gpu](Gpu*) { give_back(gpu); }};
  }

 private:
  void give_back(const std::shared_ptr<Gpu>& gpu) {
    const std::scoped_lock lock(mutex_);
    free_.push_back(gpu);
    returned_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::shared_ptr<Gpu>> free_;
};

}  // namespace tessera::io
