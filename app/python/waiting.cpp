#include "app/python/waiting.hpp"

#include "app/python/helper_thread.hpp"

namespace tessera::python {

void wait_for(const std::function<void(Context&)>& work, const nb::object& progress) {
  std::mutex guard;
  std::optional<Progress> latest;
  const std::stop_source stop;
  Context context;
  context.stop = stop.get_token();
  context.on_progress = [&](const Progress& now) {
    const std::scoped_lock lock(guard);
    latest = now;
  };
  const auto take_latest = [&] {
    const std::scoped_lock lock(guard);
    return std::exchange(latest, std::nullopt);
  };

  HelperThread helper;
  std::future<void> running = helper.start([&] { work(context); });
  const auto has_ended = [&] {
    const nb::gil_scoped_release unlocked;
    return running.wait_for(std::chrono::milliseconds(40)) == std::future_status::ready;
  };
  try {
    while (!has_ended()) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (const auto now = take_latest(); now && !progress.is_none()) progress(decoded(now->stage), now->fraction);
    }
  } catch (...) {
    stop.request_stop();
    const nb::gil_scoped_release unlocked;
    running.wait();
    throw;
  }
  running.get();
  if (!progress.is_none()) progress("Done", 1.0);
}

}  // namespace tessera::python
