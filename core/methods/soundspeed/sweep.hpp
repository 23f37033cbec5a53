#pragma once

// Delay-and-sum for a sweep of trial speeds. Plane, diverging and single-element waves are added coherently, and a
// focused beam is formed along its own axis.

#include "core/methods/soundspeed/peak.hpp"
#include "core/methods/soundspeed/plan.hpp"

namespace tessera::soundspeed {

/// What each pixel counts for in a mean of the coherence factor.
enum class Weight : std::uint8_t { area, intensity, coherence };

/// What was measured in the tiles of a tiling, for each speed.
struct Tiles {
  Tiling tiling{};
  std::vector<Focus> sums{};  ///< By tile, then speed.

  int count() const { return static_cast<int>(tiling.count.count()); }
  std::span<const Focus> of(int tile) const;
  /// At any speed.
  Spot brightest(int tile) const;
  /// Adds a tile to a mean coherence factor.
  void add_to(Mean& mean, int tile, Weight weight) const;
  /// That mean for each tile that has pixels.
  std::vector<Mean> means(Weight weight) const;
  /// Of all pixels at all speeds.
  double mean_intensity() const;
};

/// One frame of a recording, which a back end has loaded.
struct LoadedFrame {
  const Recording& recording;
  Backend& backend;
  Scan scan;
  Signal signal;

  LoadedFrame(const Recording& its_recording, int frame, Backend& its_backend);

  /// Forms a box of the lines and rows of `pixels` at each speed. The back end keeps them, to be measured.
  void form(const Scan& pixels, Box part, const std::vector<double>& speeds, Focusing focusing) const;
  Tiles measure(const Tiling& tiling) const { return {tiling, backend.measure(tiling)}; }
  /// A picture for each speed, once all of the scan has been formed. They have one gain: the brightest of `white` is
  /// white. The back end keeps them too.
  Image grey_frames(const Tiling& white, int speeds) const;
  /// All of the scan below the probe's ringing.
  Tiling echoes() const;
};

/// All of a scan's lines and rows.
inline Box whole_of(const Scan& scan) { return {{}, {static_cast<int>(scan.lines.size()), scan.rows, 1}}; }

/// The weighted coherence factor in some rows of the first frame, at the recording's own speed. It runs on the CPU.
double rough_coherence(const Recording& recording);

/// How many samples the whole scan adds up at these many speeds, counting only those inside the aperture.
double count_sums(const Recording& recording, int speeds, Focusing focusing);

}  // namespace tessera::soundspeed
