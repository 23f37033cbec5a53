#pragma once

#include <functional>
#include <future>

namespace tessera::python {

/// A thread for the length of one call. Threads are kept for later calls, because one that ends gives its memory back,
/// which after a large task takes milliseconds. Make and destroy it while holding the interpreter.
class HelperThread {
 public:
  HelperThread();
  /// The work must have ended.
  ~HelperThread();
  HelperThread(const HelperThread&) = delete;
  HelperThread& operator=(const HelperThread&) = delete;

  std::future<void> start(std::function<void()> work);

  struct Queue;

 private:
  Queue* queue_;
};

}  // namespace tessera::python
