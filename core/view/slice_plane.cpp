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
  std::array axes{0, 1, 2};
  std::array best = axes;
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

SlicePlane::SlicePlane(const Image& image, Orientation orientation, const std::optional<ObliqueAxes>& turn)
    : to_world_(image.geometry().to_world),
      size_(image.size()),
      orientation_(orientation),
      turned_(turn && size_.z > 1) {
  if (image.geometry().space == Space::map && size_.z == 1) {
    orientation_ = Orientation::axial;
  } else {
    take_stored_axes();
  }
  for (const int axis : {(axis_ + 1) % 3, (axis_ + 2) % 3}) {
    span_[0] += size_[axis] * std::abs(dot(to_world_.axes[axis], right_));
    span_[1] += size_[axis] * std::abs(dot(to_world_.axes[axis], down_));
  }
  if (!turned_) return;
  right_ = (*turn)[static_cast<int>(orientation)].right;
  down_ = (*turn)[static_cast<int>(orientation)].down;
}

void SlicePlane::take_stored_axes() {
  const auto axes = slice_axes(to_world_);
  if (size_.z == 1) orientation_ = static_cast<Orientation>(std::ranges::find(axes, 2) - axes.begin());
  axis_ = axes[static_cast<int>(orientation_)];

  const Ideal& ideal = ideals[static_cast<int>(orientation_)];
  Vec3 across = unit(to_world_.axes[(axis_ + 1) % 3]);
  Vec3 other = unit(to_world_.axes[(axis_ + 2) % 3]);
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

Vec3 SlicePlane::step() const {
  if (!turned_) return to_world_.axes[axis_];
  return towards(normal(), to_world_.axes[axis_]) * step_along({to_world_}, normal());
}

Viewport SlicePlane::fit(int slice, int width, int height) const {
  Vec3 middle{(size_.x - 1) / 2.0, (size_.y - 1) / 2.0, (size_.z - 1) / 2.0};
  middle[axis_] = slice;
  const auto [across, along] = span();
  return {width, height, to_world_(middle), right_, down_, std::max(across / width, along / height)};
}

Viewport SlicePlane::fit_through(Vec3 world, int width, int height) const {
  if (!turned_) return fit(nearest_voxel(to_world_.inverse()(world))[axis_], width, height);
  Viewport view = fit(0, width, height);
  const Vec3 middle = to_world_(centre_of({size_.x - 1, size_.y - 1, size_.z - 1}) * 0.5);
  view.centre = middle + normal() * dot(world - middle, normal());
  return view;
}

ObliqueAxes stored_turn(const Image& image, Orientation kept) {
  const SlicePlane plane(image, kept);
  if (kept == Orientation::axial) return upright_axes(plane.right(), plane.down());
  if (kept == Orientation::coronal) return upright_axes(plane.right(), plane.normal());
  return upright_axes(plane.normal() * -1, plane.right());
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
