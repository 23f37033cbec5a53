#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/methods/soundspeed/math.hpp"
#include "core/task/context.hpp"

namespace tessera::soundspeed {

/// All that beamforming needs besides the samples. A back end fills in the pointers of the last three.
struct Plan {
  std::vector<Complex> taps, carrier;
  std::vector<Line> lines;
  std::vector<Point> places;
  std::vector<TrialSpeed> trials;
  std::vector<Arrival> arrivals;
  std::vector<float> firings;
  std::vector<probe::Elements> senders;
  Complex half_turn;
  Resampler resampler{};
  Beamformer beamformer{};
  std::optional<ScanConverter> converter{};  ///< None if the lines are the picture's columns.
};

/// The loops of the method on one device.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Forms the planned pixels for every trial speed, and keeps them for the next two.
  virtual void form(const Image& samples, const Plan& plan) = 0;
  /// By tile, then speed. The tiles must have been formed.
  virtual std::vector<Focus> measure(const Tiling& tiling) = 0;
  /// Writes a picture for each speed as grey levels, and keeps them for `textures`. All pixels must have been formed.
  virtual void compress(float reference, Image& frames) = 0;
  /// Instead of those above: frames of one 8-bit channel, which must outlive the back end.
  virtual void use_frames(const Image& frames) = 0;
  /// By frame, then group.
  virtual std::vector<Texture> textures(const Windows& windows) = 0;
};

using BackendFactory = std::unique_ptr<Backend> (*)(Context&);
std::unique_ptr<Backend> cpu_backend(Context& context);

}  // namespace tessera::soundspeed
