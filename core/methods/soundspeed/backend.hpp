#pragma once

#include <memory>
#include <vector>

#include "core/methods/soundspeed/math.hpp"
#include "core/task/context.hpp"

namespace tessera::soundspeed {

/// All that beamforming needs besides the samples. A back end fills in the pointers of `resampler` and `beamformer`.
struct Plan {
  std::vector<Complex> taps, carrier;
  std::vector<Arrival> arrivals;
  std::vector<float> stretches;
  Complex half_turn;
  Resampler resampler{};
  Beamformer beamformer{};
};

/// The loops of the method on one device.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Forms a frame for every trial speed, and measures `region` in each.
  virtual std::vector<Focus> beamform(const Image& samples, const Plan& plan, Box region) = 0;
  /// Writes those frames as grey levels, and keeps them for `textures`.
  virtual void compress(float reference, Image& frames) = 0;
  /// Instead of the two above: frames of one 8-bit channel, which must outlive the back end.
  virtual void use_frames(const Image& frames) = 0;
  virtual std::vector<Texture> textures(const Windows& windows) = 0;
};

using BackendFactory = std::unique_ptr<Backend> (*)(Context&);
std::unique_ptr<Backend> cpu_backend(Context& context);

}  // namespace tessera::soundspeed
