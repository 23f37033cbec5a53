#pragma once

#include <span>

#include "core/methods/motion/motion.hpp"
#include "core/methods/motion/probes.hpp"

namespace tessera::motion {

/// One frame's pose and contrast as they are being fitted. A device adds up the sums, and this takes the steps.
class Fit {
 public:
  explicit Fit(Vec3 centre) : centre_(centre) {}

  const FrameMotion& motion() const { return motion_; }
  /// Begins at another resolution. `probe_weight` is that of all its probes.
  void start(const Grid& grid, double probe_weight, bool finest);
  bool wants_pass() const { return passes_ < most_passes && !motion_.settled; }
  Trial trial(int frame) const;
  /// Takes the sums of that trial, by bin.
  void take(std::span<const Sums> sums);

 private:
  static constexpr int most_passes = 24;

  void step(std::span<const Sums> sums);
  void fit_values(std::span<const Sums> sums);
  void fit_spreads(std::span<const Sums> sums);
  void judge(std::span<const Sums> sums);

  Vec3 centre_;
  Affine to_world_;
  double probe_weight_ = 0, shortest_step_ = 0;
  int passes_ = 0;
  bool has_values_ = false;
  Contrast contrast_;
  FrameMotion motion_;
};

/// The shift of `centre`, and the rotation vector in radians.
std::pair<Vec3, Vec3> shift_and_turn(const Affine& rigid, Vec3 centre);

/// A map of the world as one of a grid's indices.
FloatAffine between_indices(const Affine& map, const Affine& to_world);

}  // namespace tessera::motion
