#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "core/base/stopwatch.hpp"
#include "core/image/image.hpp"
#include "core/task/resources.hpp"

namespace tessera {

struct Progress {
  std::string stage;
  double fraction = 0;           ///< Of the whole job, 0 to 1.
  std::optional<double> metric;  ///< The next point of the live plot.
};

/// Measured times of one run. Compute is all that is not a transfer, so host work and waiting count against the GPU.
struct Timing {
  double upload_ms = 0, download_ms = 0, total_ms = 0;
  bool input_was_resident = false;  ///< The input was still on the GPU from an earlier run.

  double compute_ms() const { return total_ms - upload_ms - download_ms; }
};

/// A long job's resources, and its link to whoever started it. A default one reports to nobody and is never stopped.
/// The callbacks run on the job's thread.
class Context {
 public:
  Resources resources;
  std::stop_token stop;
  std::function<void(const Progress&)> on_progress;
  std::function<void(const Image&)> on_preview;  ///< Gets labels, or floats from 0 to 1.
  Timing timing;

  /// One for a part of the job, with the same resources and stop, that reports to nobody.
  Context quiet() const;

  /// Throws Cancelled if a stop was requested.
  void check() const;
  /// Reports progress, and checks.
  void report(std::string stage, double fraction, std::optional<double> metric = {}) const;
  /// Calls `make_image` only if somebody is watching and the last preview is old enough.
  void offer_preview(const std::function<Image()>& make_image);

  /// Brings an image from a GPU to the host, if it is not there, and counts that as download.
  void fetch(const Image& image);

  /// Runs `work` on this context's host memory and fills in `timing`, leaving out the time spent on previews.
  void measure(const std::function<void()>& work);

 private:
  Stopwatch since_preview_;
  double preview_ms_ = 0, last_preview_ms_ = 0;
};

}  // namespace tessera
