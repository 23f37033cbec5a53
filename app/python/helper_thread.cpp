#include "app/python/helper_thread.hpp"

#include <pthread.h>
#include <tbb/concurrent_queue.h>

#include <thread>
#include <vector>

namespace tessera::python {

struct HelperThread::Queue : tbb::concurrent_bounded_queue<std::packaged_task<void()>> {};

namespace {

/// The queues of the idle threads. They are never freed, as their threads wait on them until the process ends.
std::vector<HelperThread::Queue*>& idle_queues() {
  static auto& idle = *new std::vector<HelperThread::Queue*>;
  // A forked child has none of its parent's threads.
  [[maybe_unused]] static const int forgets = pthread_atfork(nullptr, nullptr, [] { idle.clear(); });
  return idle;
}

void serve(HelperThread::Queue* queue) {
  while (true) {
    std::packaged_task<void()> work;
    queue->pop(work);
    work();
  }
}

}  // namespace

HelperThread::HelperThread() {
  if (idle_queues().empty()) {
    queue_ = new Queue;
    std::thread(serve, queue_).detach();
  } else {
    queue_ = idle_queues().back();
    idle_queues().pop_back();
  }
}

HelperThread::~HelperThread() { idle_queues().push_back(queue_); }

std::future<void> HelperThread::start(std::function<void()> work) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> end = task.get_future();
  queue_->push(std::move(task));
  return end;
}

}  // namespace tessera::python
