#include "core/task/context.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace tessera {

Context Context::quiet() const {
  Context part;
  part.resources = resources;
  part.stop = stop;
  return part;
}

void Context::check() const {
  if (stop.stop_requested()) throw Cancelled();
}

void Context::report(std::string stage, double fraction, std::optional<double> metric) const {
  if (on_progress) on_progress({std::move(stage), fraction, metric});
  check();
}

void Context::offer_preview(const std::function<Image()>& make_image) {
  // Previews may take about a tenth of the run.
  if (!on_preview || since_preview_.milliseconds() < std::max(200.0, 10 * last_preview_ms_)) return;
  const Stopwatch watch;
  const Timing before = timing;
  const Image image = make_image();
  fetch(image);
  on_preview(image);
  timing = before;
  last_preview_ms_ = watch.milliseconds();
  preview_ms_ += last_preview_ms_;
  since_preview_ = {};
}

void Context::fetch(const Image& image) {
  if (image.empty() || image.buffer()->on_host()) return;
  const Stopwatch watch;
  image.bytes();
  if (image.validity()) image.validity()->bytes();
  timing.download_ms += watch.milliseconds();
}

void Context::measure(const std::function<void()>& work) {
  const HostMemoryScope scope(resources.host);
  timing = {};
  preview_ms_ = 0;
  since_preview_ = {};
  const Stopwatch watch;
  work();
  timing.total_ms = watch.milliseconds() - preview_ms_;
}

}  // namespace tessera
