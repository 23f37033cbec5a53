#include "core/image/chain.hpp"

#include <algorithm>
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

void check_suit(const std::vector<Transform>& transforms, const Image& target) {
  for (const Transform& one : transforms) {
    if (one.flat && target.size().z > 1) throw Error("the transform is 2D, and the image is a volume");
    if (!one.displacement.empty()) require_one_system(one.displacement.geometry(), target.geometry());
  }
}

}  // namespace

Chain::Chain(const std::vector<Transform>& transforms, bool backward) : backward_(backward) {
  for (const Transform& one : transforms) {
    if (one.frames() > 1)
      throw Error(text("there is a transform for each of {} frames, and here only one can be used", one.frames()));
    if (!one.linear.invertible()) throw Error("the transform flattens space");
    const Image& field = one.displacement;
    links_.push_back({one.linear, one.linear.inverse(), field.geometry().to_world.inverse(), field,
                      field.empty() ? SampleView() : field.view()});
  }
  if (backward) std::ranges::reverse(links_);
}

Affine Chain::Link::tangent(Vec3 point) const {
  if (field.empty()) return {linear.axes, linear(point)};
  const Extent size = field.size();
  const Vec3 index = to_index(point);
  Vec3 held;
  Vec3 part;
  Voxel first;
  Voxel next;
  for (int axis = 0; axis < 3; ++axis) {
    held[axis] = std::clamp(index[axis], 0.0, size[axis] - 1.0);
    first[axis] = std::clamp(static_cast<int>(held[axis]), 0, std::max(0, size[axis] - 2));
    next[axis] = std::min(first[axis] + 1, size[axis] - 1);
    part[axis] = held[axis] - first[axis];
  }
  Vec3 vector;
  Affine slopes{{}, {}};
  for (int corner = 0; corner < 8; ++corner) {
    const bool x = (corner & 1) != 0;
    const bool y = (corner & 2) != 0;
    const bool z = (corner & 4) != 0;
    const std::int64_t offset = size.offset({x ? next.x : first.x, y ? next.y : first.y, z ? next.z : first.z});
    Vec3 value;
    for (int axis = 0; axis < vectors.channels; ++axis) {
      const float component = vectors.at(offset, axis);
      value[axis] = has_value(component) ? component : 0;
    }
    const Vec3 weight{x ? part.x : 1 - part.x, y ? part.y : 1 - part.y, z ? part.z : 1 - part.z};
    vector = vector + value * (weight.x * weight.y * weight.z);
    slopes.axes[0] = slopes.axes[0] + value * ((x ? 1 : -1) * weight.y * weight.z);
    slopes.axes[1] = slopes.axes[1] + value * ((y ? 1 : -1) * weight.x * weight.z);
    slopes.axes[2] = slopes.axes[2] + value * ((z ? 1 : -1) * weight.x * weight.y);
  }
  const Affine& to_world = field.geometry().to_world;
  for (int axis = 0; axis < 3; ++axis) {
    const bool beyond = held[axis] != index[axis] || size[axis] == 1;
    slopes.axes[axis] = beyond ? linear.direction(to_world.axes[axis]) : to_world.axes[axis] + slopes.axes[axis];
  }
  return {(slopes * to_index).axes, to_world(held) + vector + linear.direction(to_world.direction(index - held))};
}

/// Newton's method, with a step that is halved until it comes nearer.
Vec3 Chain::Link::origin_of(Vec3 target) const {
  Vec3 point = inverse_linear(target);
  if (field.empty()) return point;
  const double near_enough = 1e-3 * field.geometry().finest_spacing(field.size());
  Affine here = tangent(point);
  double share = 1;
  for (int round = 0; round < 60 && length(here.origin - target) > near_enough; ++round) {
    const Vec3 step = (here.invertible() ? here.inverse() : inverse_linear).direction(target - here.origin) * share;
    const Affine there = tangent(point + step);
    const bool nearer = length(there.origin - target) < length(here.origin - target);
    share = nearer ? std::min(1.0, 2 * share) : share / 2;
    if (!nearer) continue;
    point = point + step;
    here = there;
  }
  return point;
}

Vec3 Chain::operator()(Vec3 point) const {
  for (const Link& link : links_) point = backward_ ? link.origin_of(point) : link.tangent(point).origin;
  return point;
}

Image Chain::pull(const Image& source, const Image& target, Interpolation interpolation) const {
  const auto place = [&](Voxel at) { return (*this)(target.geometry().to_world(centre_of(at))); };
  return resampled(source, target, place, interpolation);
}

Image Chain::displacement_on(const Image& target, int components) const {
  const Extent size = target.size();
  Image field(SampleType::float32, size, target.geometry(), components);
  const auto vectors = field.writable<float>();
  parallel_each(size.count(), 8192, [&](std::int64_t i) {
    const Vec3 point = target.geometry().to_world(centre_of(size.voxel(i)));
    const Vec3 vector = (*this)(point)-point;
    for (int axis = 0; axis < components; ++axis) vectors[i * components + axis] = static_cast<float>(vector[axis]);
  });
  return field;
}

Transform inverse_on(const Transform& transform, const Image& target) {
  const int components = transform.flat ? 2 : 3;
  const Image exact = Chain({transform}, true).displacement_on(target, components);
  const Extent size = target.size();
  Image fitted(SampleType::float32, size, target.geometry(), components);
  const auto from = exact.samples<float>();
  const auto to = fitted.writable<float>();
  parallel_for(size.count(), 8192, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin * components; i < end * components; ++i) {
      const Voxel at = size.voxel(i / components);
      // Between two exact samples, a straight line is off by a twelfth of the second difference on average.
      float bend = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t step = size.stride(axis) * components;
        if (at[axis] > 0 && at[axis] + 1 < size[axis]) bend += from[i - step] - 2 * from[i] + from[i + step];
      }
      to[i] = from[i] - bend / 12;
    }
  });
  return {transform.linear.inverse(), fitted, transform.flat};
}

Image pull_across(const std::vector<Transform>& transforms, bool backward, const Image& source, const Image& target,
                  Interpolation interpolation) {
  check_suit(transforms, target);
  const int frames = std::ranges::max(transforms, {}, &Transform::frames).frames();
  if (frames == 1) return Chain(transforms, backward).pull(source, target, interpolation);
  const auto fits = [&](int count) { return count == 1 || count == frames; };
  if (!fits(source.frames()))
    throw Error(text("there is a transform for each of {} frames, and the image has {}", frames, source.frames()));
  if (!std::ranges::all_of(transforms, fits, &Transform::frames))
    throw Error("the transforms are for different numbers of frames");
  std::vector<Image> pulled;
  for (int frame = 0; frame < frames; ++frame) {
    std::vector<Transform> own;
    for (const Transform& one : transforms) own.push_back(one.frame(frame));
    pulled.push_back(Chain(own, backward).pull(frame_for(source, frame), target, interpolation));
  }
  Image all = as_frames(pulled);
  inherit_times(all, source.frames() > 1 ? source : target);
  return all;
}

Transform joined(const std::vector<Transform>& transforms, const Image& target) {
  check_suit(transforms, target);
  Transform whole{.linear = {}, .flat = std::ranges::all_of(transforms, &Transform::flat)};
  for (const Transform& one : transforms) whole.linear = one.linear * whole.linear;
  whole.displacement = Chain(transforms).displacement_on(target, whole.flat ? 2 : 3);
  return whole;
}

}  // namespace tessera
