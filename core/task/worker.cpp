#include "core/task/worker.hpp"

namespace tessera {

Worker::Worker() : thread_([this](const std::stop_token& closing) { serve(closing); }) {}

Worker::~Worker() = default;

std::stop_source Worker::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back({std::move(job), {}});
  arrived_.notify_one();
  return queue_.back().stop;
}

void Worker::serve(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (arrived_.wait(lock, closing, [&] { return !queue_.empty(); })) {
    {
      Entry entry = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      const std::stop_callback forward(closing, [&] { entry.stop.request_stop(); });
      entry.job(entry.stop.get_token());
    }
    lock.lock();
  }
}

}  // namespace tessera
