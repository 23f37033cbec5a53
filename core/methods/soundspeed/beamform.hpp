#pragma once

// Delay-and-sum for a sweep of trial speeds. Plane, diverging and single-element waves are added coherently, and a
// focused beam is formed along its own axis.

#include "core/image/recording.hpp"
#include "core/methods/soundspeed/peak.hpp"
#include "core/methods/soundspeed/plan.hpp"

namespace tessera::soundspeed {

/// What was measured in the tiles of a tiling, for each speed.
struct Tiles {
  Tiling tiling{};
  std::vector<Focus> sums{};  ///< By tile, then speed.

  int count() const { return static_cast<int>(tiling.count.count()); }
  /// Adds a tile to a mean coherence factor, which is weighted by intensity or else by area.
  void add_to(Mean& mean, int tile, bool weighted) const;
  /// That mean for each tile that has pixels.
  std::vector<Mean> means(bool weighted) const;
};

struct Sweep {
  Image frames;  ///< 8 bits, with one gain for all: the region's brightest pixel is white.
  std::vector<double> coherence, plain_coherence;  ///< The region's mean coherence factor: by intensity, and by area.
  Tiles parts{};                                   ///< Of the region.
};

/// The grid that a recording is shown on, in mm at the nominal speed.
std::pair<Extent, Geometry> grid_for(const Recording& recording);

/// Makes one `frame` of the recording into a picture for each speed. The back end keeps them, to be measured further.
Sweep beamform(const Recording& recording, int frame, const std::vector<double>& speeds, Focusing focusing, Box region,
               Backend& backend);

/// How many samples that adds up, counting only those inside the aperture.
double count_sums(const Recording& recording, int speeds, Focusing focusing);

/// Every frame at the nominal speed.
Image picture_of(const Recording& recording, Context& context);

}  // namespace tessera::soundspeed
