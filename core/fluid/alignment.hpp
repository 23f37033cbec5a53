#pragma once

#include "core/fluid/fluid.hpp"

namespace tessera::fluid {

/// The linear part of the map, and the measure under it.
class Alignment {
 public:
  Alignment(const Image& fixed, const Image& moving, Backend& backend, Force force);

  /// Whether any part of the fixed image falls inside the moving one.
  bool overlaps() const;
  /// Shifts so that these two voxel positions meet.
  void join(Vec3 fixed_index, Vec3 moving_index);

  void start_level(Level level);
  const Level& level() const { return level_; }
  /// Has the back end try a step of the flow, and measures the result.
  Similarity attempt(double length = 0);
  /// The smallest Jacobians of that try: since the last regridding, and in all.
  Two<float> jacobians() const { return jacobians_; }

  /// Climbs the measure at the current level by turns and shifts, and with `affine` by stretches too.
  Similarity climb(bool affine, Context& context);

  /// Takes the flow's map away, and keeps the part of it that is linear over these voxels of the fixed image.
  void absorb_flow(const std::vector<Vec3>& body, bool affine);

  /// From the fixed image's voxels to the moving image's.
  Affine to_moving;

  Affine in_world() const;
  Ending ending() const;

 private:
  Affine ascent(const Similarity& now, bool affine);

  const Image &fixed_, &moving_;
  Backend& backend_;
  Force force_;
  Level level_;
  Two<float> jacobians_;
};

}  // namespace tessera::fluid
