#pragma once

#include <vector>
#include "core/image/resample.hpp"
#include "core/image/transform.hpp"

namespace tessera {

/// Transforms that a point passes through in turn. Beyond its grid, a displacement goes on as its linear part does.
class Chain {
 public:
  /// With `backward` it is the inverse of that chain.
  explicit Chain(const std::vector<Transform>& transforms, bool backward = false);

  Vec3 operator()(Vec3 point) const;

  /// `source`, which lies where the chain ends, on the grid of `target`, which lies where it begins.
  Image pull(const Image& source, const Image& target, Interpolation interpolation) const;
  /// The chain as one displacement of two or three components on the grid of `target`.
  Image displacement_on(const Image& target, int components) const;

 private:
  /// One transform, ready to be read at any point.
  struct Link {
    Affine linear, inverse_linear, to_index;
    Image field;
    SampleView vectors;

    /// The map near a point: its value there as the origin, and its derivatives as the axes.
    Affine tangent(Vec3 point) const;
    Vec3 origin_of(Vec3 target) const;
  };

  std::vector<Link> links_;
  bool backward_;
};

/// The inverse of a transform, with its displacement on the grid of `target`. The vectors are fitted to be read by
/// linear interpolation, so that going there and back errs as little as going back and there.
Transform inverse_on(const Transform& transform, const Image& target);

/// `Chain::pull`, after checking that the transforms suit the target: in their dimensions and coordinate system.
/// With a transform for each frame, each frame of the source takes its own; a source with one frame takes them all.
Image pull_across(const std::vector<Transform>& transforms, bool backward, const Image& source, const Image& target,
                  Interpolation interpolation);

/// The transforms in turn as one, with its displacement on the grid of `target`, after the same checks.
Transform joined(const std::vector<Transform>& transforms, const Image& target);

}  // namespace tessera
