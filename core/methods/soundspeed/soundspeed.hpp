#pragma once

// Sound-speed optimisation by image texture (He et al.), with the sum and difference histograms of Unser (1986).
//
// The paper gives no weights. Only the mean peaks dependably at the true speed, so the others weigh nothing by default.
// Given channel data, the coherence factor (Mallart and Fink 1994) is offered too, and is the more accurate.

#include <optional>
#include <string>

#include "core/methods/soundspeed/layers.hpp"

namespace tessera::soundspeed {

enum class Criterion : std::uint8_t {
  texture,
  coherence,        ///< Weighted by intensity, so that a point target counts.
  plain_coherence,  ///< The most accurate in speckle.
  automatic,
  squared_coherence,  ///< Weighted by itself, so that the strongest scatterers count: the best in one wave's speckle.
};

/// 31 speeds around a recording's own: for 1540 m/s, from 1400 to 1700.
std::vector<double> speeds_around(double speed);

/// Whether the waves are focused, or differ enough in angle to focus on transmit.
bool is_compounded(const Recording& recording);

struct Params {
  std::vector<double> speeds;  ///< In m/s, rising or falling; for frames, one for each.
  Box region{};
  Criterion criterion = Criterion::automatic;
  std::array<double, 3> weights{0, 0, 1};  ///< Of energy, contrast and mean, each over its largest value in the sweep.
  int window = 32;
  Voxel displacement{3, 0, 0};
  Focusing focusing{};
  int layers = 0;                 ///< How many the medium may have. With 0, layers are a reason for doubt.
  bool region_is_given = false;   ///< Otherwise the profile goes on below it, and targets anywhere may stand in for it.
  bool speeds_are_given = false;  ///< Otherwise they are moved once if the best is near an end.
  bool lag_is_given = false;      ///< Otherwise it is estimated.
  bool pictures = true;           ///< Without them, only what the estimate needs is formed, and not by texture.
};

struct Result {
  Params used;  ///< With the criterion, speeds, lag and region that were settled on.
  Image frames;
  Image best{};  ///< Of channel data: its picture at the estimate or else its own speed, or with the layers asked for.
  std::vector<double> energy, contrast, mean, coherence, score;  ///< For each speed. Frames have no coherence.
  int best_frame = 0;
  std::optional<double> speed;  ///< None if the score is highest at an end.
  double agreement = 0;         ///< The share of the region's parts that favour the best speed.
  std::string doubt;            ///< Why the answer is not to be trusted, if it is not.
  /// Holds the true speed 95 times in 100, if there is no doubt. None if the region's parts give no error.
  std::optional<Interval> interval{};
  std::vector<Band> profile{};         ///< Of channel data.
  std::optional<Layering> layering{};  ///< What explains the profile.
  Lag lag{};
  std::vector<Target> targets{};  ///< Those that gave the speed, if it was not the region's pixels.
  Interval lag_error{};           ///< What the lag's bounds may add to the speed. The interval covers that.

  /// The layers that were asked for and found, if there are several.
  const Medium* layers() const {
    return used.layers > 0 && layering && layering->medium.speeds.size() > 1 ? &layering->medium : nullptr;
  }
};

/// The estimate from one frame of many.
struct Moment {
  std::optional<double> speed;
  std::optional<Interval> interval;
};

/// From the first frame of channel data. The region is on the grid of its scan.
Result estimate(const Recording& recording, const Params& params, Context& context,
                BackendFactory backend = cpu_backend);

/// The region's speed in each frame of channel data. The criterion must not be `automatic`.
std::vector<Moment> follow(const Recording& recording, const Params& params, Context& context,
                           BackendFactory backend = cpu_backend);

/// From a sweep of 2D frames.
Result estimate(const Image& image, const Params& params, Context& context, BackendFactory backend = cpu_backend);

}  // namespace tessera::soundspeed
