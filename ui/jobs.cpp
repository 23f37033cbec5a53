#include "ui/jobs.hpp"

#include "core/base/error.hpp"

namespace tessera::ui {

void Jobs::start(Work work) {
  if (!worker_) return;
  running_.push_back(worker_->submit([this, work = std::move(work)](const std::stop_token& stop) mutable {
    Context context;
    context.stop = stop;
    context.on_progress = [&](const Progress& progress) {
      deliver(context, [this, progress] { progressed(progress); });
    };
    Delivery delivery;
    try {
      context.check();
      delivery = work(context);
    } catch (const std::exception& error) {
      delivery = [this, message = QString(user_message(error))] { failed(message); };
    }
    // The job's copies of layers go first, or an edit that follows at once would have to copy their voxels.
    work = {};
    const auto finish = [this, stop, delivery = std::move(delivery)] {
      running_.pop_front();
      if (stop.stop_requested()) {
        cancelled();
      } else if (delivery) {
        delivery();
      }
      busy_changed();
    };
    QMetaObject::invokeMethod(this, finish, Qt::QueuedConnection);
  }));
  busy_changed();
}

void Jobs::cancel() {
  for (const std::stop_source& job : running_) job.request_stop();
}

void Jobs::deliver(const Context& context, Delivery delivery) {
  const auto unless_stopped = [stop = context.stop, delivery = std::move(delivery)] {
    if (!stop.stop_requested()) delivery();
  };
  QMetaObject::invokeMethod(this, unless_stopped, Qt::QueuedConnection);
}

}  // namespace tessera::ui
