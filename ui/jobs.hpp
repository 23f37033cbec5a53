#pragma once

#include <list>

#include "core/task/context.hpp"
#include "core/task/worker.hpp"
#include "ui/signal.hpp"

namespace tessera::ui {

/// Runs jobs in order on a thread of their own, and brings what they report to the window's thread.
/// Declare it after the members that its jobs use: destroying it cancels them and waits.
class Jobs : public QObject {
 public:
  /// What is to be done with a job's result, on the window's thread. It is dropped if the job was cancelled.
  using Delivery = std::function<void()>;
  using Work = std::function<Delivery(Context&)>;

  Signal<Progress> progressed;
  Signal<QString> failed;
  Signal<> cancelled;
  Signal<> busy_changed;

  void start(Work work);
  /// Stops every job started so far.
  void cancel();
  /// Stops them and waits. None can be started afterwards.
  void abandon() { worker_.reset(); }
  bool busy() const { return !running_.empty(); }

  /// For a job to hand something over before it ends.
  void deliver(const Context& context, Delivery delivery);

 private:
  std::list<std::stop_source> running_;
  std::optional<Worker> worker_{std::in_place};
};

}  // namespace tessera::ui
