#pragma once

#include "core/fluid/field.hpp"
#include "core/fluid/plan.hpp"
#include "core/fluid/similarity.hpp"

namespace tessera::fluid {

/// What one try at a map comes to.
struct Trial {
  Counts counts;
  /// The sortable bits of the smallest Jacobians since the last regridding and in all.
  std::array<std::uint32_t, 2> jacobians;
};

/// See `Finish`.
struct Ending {
  Transform to_moving, shift, turn;
  float volume_change;
};

struct Maps {
  Image warped, displacement, jacobian;
  double jacobian_min = 0;
};

/// The passes of the method on one device.
class Backend {
 public:
  virtual ~Backend() = default;
  /// `mask` may be empty. The images must outlive the back end.
  virtual void load(const Image& fixed, Interval fixed_range, const Image& moving, Interval moving_range,
                    const Image& mask) = 0;
  /// A level with nodes takes over the map from the last that had them.
  virtual void start_level(const Level& level) = 0;
  /// Tries a step of this length along the last flow found, or none for 0.
  virtual const Trial& attempt(const Transform& to_moving, float length) = 0;
  /// Keeps the last try. With `regrid` it is composed into the stored map.
  virtual void accept(bool regrid) = 0;
  /// Finds the flow under the force of the last try.
  virtual void find_flow(const std::vector<float>& table) = 0;
  /// The `first_moments` of that force along each axis: 2 x 2 x 2 for each component.
  virtual std::vector<float> force_moments(const std::vector<float>& table) = 0;
  /// The last try's warped image, from 0 to 1.
  virtual void read_warped(Image& warped) = 0;
  /// Hands over the map at the nodes, as a Field holds it, and goes on without one.
  virtual std::vector<float> take_map() = 0;
  /// Fills images that are already allocated. The last level must be at full size.
  virtual void finish(const Ending& ending, Maps& maps) = 0;
};

}  // namespace tessera::fluid
