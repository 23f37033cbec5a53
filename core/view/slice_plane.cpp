#include "core/view/slice_plane.hpp"

#include <algorithm>

namespace tessera {
namespace {

struct Ideal {
  Vec3 right, down;
};

constexpr std::array<Ideal, 3> ideals{{{{1, 0, 0}, {0, 1, 0}}, {{1, 0, 0}, {0, 0, -1}}, {{0, 1, 0}, {0, 0, -1}}}};

double alignment(const Affine& to_world, int axis, int orientation) {
  const Vec3 normal = unit(cross(to_world.axes[(axis + 1) % 3], to_world.axes[(axis + 2) % 3]));
  return std::abs(dot(normal, cross(ideals[orientation].right, ideals[orientation].down)));
}

/// The slice axis of each orientation. They are chosen together, so that no two views show the same slices.
std::array<int, 3> slice_axes(const Affine& to_world) {
  std::array axes{0, 1, 2}, best = axes;
  double best_score = -1;
  do {
    double score = 0;
    for (int orientation = 0; orientation < 3; ++orientation) {
      score += alignment(to_world, axes[orientation], orientation);
    }
    if (score > best_score) std::tie(best_score, best) = std::tie(score, axes);
  } while (std::ranges::next_permutation(axes).found);
  return best;
}

Vec3 towards(Vec3 direction, Vec3 wanted) { return unit(direction) * (dot(direction, wanted) < 0 ? -1 : 1); }

}  // namespace

const char* orientation_name(Orientation orientation) {
  return std::array{"Axial", "Coronal", "Sagittal"}[static_cast<int>(orientation)];
}

SlicePlane::SlicePlane(const Image& image, Orientation orientation)
    : to_world_(image.geometry().to_world), size_(image.size()), orientation_(orientation) {
  if (image.geometry().space == Space::map && size_.z == 1) {
    orientation_ = Orientation::axial;
    right_ = {1, 0, 0};
    down_ = {0, -1, 0};
    return;
  }
  const auto axes = slice_axes(to_world_);
  if (size_.z == 1) orientation_ = static_cast<Orientation>(std::ranges::find(axes, 2) - axes.begin());
  axis_ = axes[static_cast<int>(orientation_)];

  const Ideal& ideal = ideals[static_cast<int>(orientation_)];
  Vec3 across = unit(to_world_.axes[(axis_ + 1) % 3]), other = unit(to_world_.axes[(axis_ + 2) % 3]);
  if (std::abs(dot(other, ideal.right)) > std::abs(dot(across, ideal.right))) std::swap(across, other);
  // Under gantry tilt only one of the two axes is straight, and that one should be straight on screen.
  if (std::abs(dot(across, ideal.right)) >= std::abs(dot(other, ideal.down))) {
    other = other - across * dot(other, across);
  } else {
    across = across - other * dot(other, across);
  }
  right_ = towards(across, ideal.right);
  down_ = towards(other, ideal.down);
}

std::array<double, 2> SlicePlane::span() const {
  std::array<double, 2> result{};
  for (const int axis : {(axis_ + 1) % 3, (axis_ + 2) % 3}) {
    result[0] += size_[axis] * std::abs(dot(to_world_.axes[axis], right_));
    result[1] += size_[axis] * std::abs(dot(to_world_.axes[axis], down_));
  }
  return result;
}

Viewport SlicePlane::fit(int slice, int width, int height) const {
  Vec3 middle{(size_.x - 1) / 2.0, (size_.y - 1) / 2.0, (size_.z - 1) / 2.0};
  middle[axis_] = slice;
  const auto [across, along] = span();
  return {width, height, to_world_(middle), right_, down_, std::max(across / width, along / height)};
}

std::string direction_letters(Vec3 direction) {
  std::array axes{0, 1, 2};
  std::ranges::sort(axes, std::greater(), [&](int axis) { return std::abs(direction[axis]); });
  std::string letters;
  for (const int axis : axes) {
    if (std::abs(direction[axis]) > 0.3 * length(direction)) letters += (direction[axis] > 0 ? "LPS" : "RAI")[axis];
  }
  return letters;
}

}  // namespace tessera
