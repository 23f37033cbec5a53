#pragma once

#include "core/methods/registration/field.hpp"
#include "core/methods/registration/metric.hpp"
#include "core/methods/registration/plan.hpp"

namespace tessera::registration {

/// One image of the pair, which must outlive the back end.
struct Side {
  const Image& image;
  Survey survey;
  Image mask{};  ///< On its grid, or empty.
};

/// A linear map's match, and which way it improves.
struct LinearGradient {
  MetricValue match;
  /// The `compute::first_moments` of the force along each axis: 2 x 2 x 2 for each component.
  std::array<float, 24> moments;
};

/// See `Finish`.
struct Ending {
  FloatAffine to_moving, shift, turn;
  float volume_change;
};

struct Maps {
  Image warped, displacement, jacobian;
  double jacobian_min = 0;
};

/// The passes of the method on one device. Linear maps go from a level's fixed voxels to its moving ones.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual void load(const Side& fixed, const Side& moving) = 0;
  /// A level with nodes takes over the map from the last that had them, and one without drops it.
  virtual void start_level(const Level& level) = 0;

  /// At a level without nodes.
  virtual LinearGradient slope_at(const FloatAffine& to_moving) = 0;

  /// At a level with nodes: begins a flow of at most this many steps.
  virtual void start_flow(const FloatAffine& to_moving, int steps) = 0;
  /// Makes a few tries, and tells where the flow stands. It has ended once it is no longer `trying`.
  virtual const OptimizerState& flow_on() = 0;
  /// The flow's map at the nodes, as a Field holds it.
  virtual std::vector<float> read_map() = 0;
  /// Replaces it, before a flow begins. An empty one moves nothing.
  virtual void write_map(const std::vector<float>& map) = 0;

  /// The last try's warped image, from 0 to 1.
  virtual void read_warped(Image& warped) = 0;
  /// Fills images of the right shape, and ends the run. The last level must be at full size.
  virtual void finish(const Ending& ending, Maps& maps) = 0;
};

}  // namespace tessera::registration
