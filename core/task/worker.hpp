#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace tessera {

/// A thread that runs jobs one at a time, in order. Destroying it cancels them and waits.
class Worker {
 public:
  /// Must not throw.
  using Job = std::function<void(std::stop_token)>;

  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Queues a job and returns the handle that stops it. A job stopped early is still called, so that it can say so.
  std::stop_source submit(Job job);

 private:
  struct Entry {
    Job job;
    std::stop_source stop;
  };

  void serve(const std::stop_token& closing);

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Entry> queue_;
  std::jthread thread_;
};

}  // namespace tessera
