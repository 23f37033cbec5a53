#pragma once

#include "core/methods/registration/fluid.hpp"

namespace tessera::registration {

/// In the precision that the devices work in.

/// Which linear maps a climb may use.
enum class Freedom : std::uint8_t { shift, rigid, affine };

/// The linear part of the map, and the measure under it.
class Alignment {
 public:
  Alignment(const Image& fixed, const Image& moving, Backend& backend);

  /// Whether any part of the fixed image falls inside the moving one.
  bool overlaps() const;
  /// Shifts so that these two voxel positions meet.
  void join(Vec3 fixed_index, Vec3 moving_index);
  /// Turns the fixed image about one of its voxel positions, by a vector along its own axes whose length is the angle.
  void turn(Vec3 fixed_index, Vec3 angles);

  void start_level(Level level);
  const Level& level() const { return level_; }
  /// `to_moving` between the level's voxels.
  FloatAffine at_level() const;
  /// The same between lengths along the axes of each image.
  FloatAffine in_lengths() const;
  /// At a level without nodes.
  MetricValue match() const { return backend_.slope_at(at_level()).match; }

  /// Climbs the measure at such a level, until the steps are shorter than `precision` of its voxels.
  MetricValue climb(Freedom freedom, double precision, Context& context);

  /// At a level with nodes: adds the linear map that best fits its flow over these voxel positions.
  void absorb_flow(const std::vector<Vec3>& body, Freedom freedom);

  /// From the fixed image's voxels to the moving image's.
  Affine to_moving;

  Affine in_world() const;
  /// Takes a map from fixed to moving points.
  void set_in_world(const Affine& map);
  Ending ending() const;

 private:
  /// The linear velocity fields that a freedom allows, in lengths along the fixed image's axes, each about 1 long over
  /// the body.
  std::vector<Affine> motions(Freedom freedom) const;
  void keep_in_plane();

  const Image &fixed_, &moving_;
  Backend& backend_;
  Level level_;
};

}  // namespace tessera::registration
