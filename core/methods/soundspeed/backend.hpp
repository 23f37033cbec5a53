#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/methods/soundspeed/raster.hpp"
#include "core/task/context.hpp"

namespace tessera::soundspeed {

/// How a stretch of each trace becomes its analytic signal. A back end fills in the resampler's pointers.
struct Signal {
  std::vector<Complex> taps, carrier;
  Resampler resampler{};
  Complex half_turn;
  float turn = 0;    ///< Of the carrier, in one piece.
  double rate = 0;   ///< Pieces in a second.
  double start = 0;  ///< The time of its first sample, on the record's clock.

  int pieces() const { return static_cast<int>(carrier.size()) + 1; }
};

/// All that beamforming needs besides that signal. A back end fills in the pointers of the last two.
struct Plan {
  std::vector<Line> lines;
  std::vector<Point> places;
  std::vector<TrialSpeed> trials;
  std::vector<Arrival> arrivals;
  std::vector<float> firings;
  std::vector<probe::Elements> senders;
  Beamformer beamformer{};
  std::optional<ScanConverter> converter{};  ///< None if the lines are the picture's columns.
};

/// Pictures on one grid. Those that are not wanted are empty.
struct Pictures {
  Image envelope{}, iq{};
  Image decibels{};  ///< From the brightest pixel of all frames, leaving out the probe's ringing.
  Image grey{};      ///< The last `grey_range` of those, in 8 bits.
};

/// The loops of the method on one device.
class Backend {
 public:
  virtual ~Backend() = default;
  /// How many of the frames that are `left` are best formed together, if each has a signal of so many pieces.
  virtual int frames_at_once(int left, std::int64_t pieces) const = 0;
  /// Keeps the analytic signal of `count` frames: one, or that many.
  virtual void load(const Image& samples, int first, int count, const Signal& signal) = 0;

  /// Forms the loaded frames at the plan's one speed, as those of some pictures from `first` on.
  /// Start with 0, and keep to one plan.
  virtual void add_frames(const Plan& plan, const Raster& raster, int first, bool with_iq) = 0;
  /// Fills in those that are not empty, once all their frames have been added.
  virtual void finish(Pictures& pictures) = 0;

  /// Forms the planned pixels of the loaded frame for every trial speed, and keeps them for the next two.
  virtual void form(const Plan& plan) = 0;
  /// By tile, then speed. The tiles must have been formed.
  virtual std::vector<Focus> measure(const Tiling& tiling) = 0;
  /// Writes a picture for each speed as grey levels, and keeps them for `textures`. All pixels must have been formed.
  /// The brightest pixel of `white` at any speed is white.
  virtual void compress(const Tiling& white, Image& frames) = 0;
  /// Instead of those above: frames of one 8-bit channel, which must outlive the back end.
  virtual void use_frames(const Image& frames) = 0;
  /// By frame, then group.
  virtual std::vector<Texture> textures(const Windows& windows) = 0;
};

using BackendFactory = std::unique_ptr<Backend> (*)(Context&);
std::unique_ptr<Backend> cpu_backend(Context& context);

}  // namespace tessera::soundspeed
