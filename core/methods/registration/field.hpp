#pragma once

// Views of scalar and vector fields, and their interpolation and derivatives, for host and device.

#include "core/base/scalar.hpp"
#include "core/compute/extent.hpp"
#include "core/compute/vec3.hpp"

namespace tessera::registration {

struct Float3 {
  float x = 0, y = 0, z = 0;

  TESSERA_HD float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

TESSERA_HD Float3 operator+(Float3 a, Float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
TESSERA_HD Float3 operator-(Float3 a, Float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
TESSERA_HD Float3 operator*(Float3 a, Float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
TESSERA_HD Float3 operator*(Float3 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
TESSERA_HD float inner(Float3 a, Float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
TESSERA_HD Float3 position_of(Voxel at) {
  return {static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z)};
}
inline Float3 narrow(Vec3 v) { return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)}; }

template <class T>
struct Two {
  T first = 0, second = 0;
};

/// An affine map in single precision.
struct FloatAffine {
  Float3 x, y, z, origin;

  TESSERA_HD Float3 direction(Float3 step) const { return x * step.x + y * step.y + z * step.z; }
  TESSERA_HD Float3 operator()(Float3 point) const { return origin + direction(point); }
};

struct Volume {
  float* data = nullptr;
  Extent size;

  TESSERA_HD float& operator[](Voxel at) const { return data[size.offset(at)]; }

  /// Linear interpolation. Beyond the edge it gives the edge's value.
  TESSERA_HD float sample(Float3 index) const {
    return size.z == 1 ? interpolated<true>(index) : interpolated<false>(index);
  }

  /// The same where it is known whether the volume is flat. Offsets have 32 bits, which both devices work with faster.
  template <bool Flat>
  TESSERA_HD float interpolated(Float3 index) const {
    const auto locate = [](float place, int count, int& next, float& fraction) {
      place = smaller(larger(0, place), static_cast<float>(count - 1));
      const int whole = static_cast<int>(place);
      next = whole + 1 < count ? 1 : 0;
      fraction = place - static_cast<float>(whole);
      return whole;
    };
    Voxel next;
    Float3 part;
    const int corner =
        locate(index.x, size.x, next.x, part.x) +
        size.x * (locate(index.y, size.y, next.y, part.y) + size.y * locate(index.z, size.z, next.z, part.z));
    const auto mix = [](float a, float b, float share) { return a + (b - a) * share; };
    const auto in_slice = [&](int at) {
      const int below = at + next.y * size.x;
      return mix(mix(data[at], data[at + next.x], part.x), mix(data[below], data[below + next.x], part.x), part.y);
    };
    return Flat ? in_slice(corner) : mix(in_slice(corner), in_slice(corner + next.z * size.x * size.y), part.z);
  }

  /// Per voxel: central differences, and one-sided ones at the edges. A voxel `WithinRow` is at neither end of it.
  template <bool WithinRow = false>
  TESSERA_HD Float3 gradient(Voxel at) const {
    const float* here = &(*this)[at];
    const auto along = [&](int axis) {
      const bool before = (WithinRow && axis == 0) || at[axis] > 0;
      const bool after = (WithinRow && axis == 0) || at[axis] + 1 < size[axis];
      return (here[after ? size.stride(axis) : 0] - here[before ? -size.stride(axis) : 0]) *
             (before && after ? 0.5F : 1.0F);
    };
    return {along(0), along(1), along(2)};
  }
};

/// Three volumes, one after the other. The vectors are lengths along the fixed image's axes, at every level alike.
struct Field {
  float* data = nullptr;
  Extent size;
  Float3 per_length;  ///< Voxels in a unit of length; 0 across a 2D image.

  TESSERA_HD Volume component(int axis) const { return {data + axis * size.count(), size}; }
  TESSERA_HD Float3 operator[](Voxel at) const { return {component(0)[at], component(1)[at], component(2)[at]}; }

  TESSERA_HD void set(Voxel at, Float3 vector) const {
    component(0)[at] = vector.x;
    component(1)[at] = vector.y;
    component(2)[at] = vector.z;
  }

  TESSERA_HD Float3 sample(Float3 index) const {
    return {component(0).sample(index), component(1).sample(index), component(2).sample(index)};
  }
  TESSERA_HD Float3 slope(int axis, Voxel at) const { return component(axis).gradient(at) * per_length; }

  /// Of the map x + field(x).
  TESSERA_HD float jacobian(Voxel at) const {
    const Float3 a = slope(0, at) + Float3{1, 0, 0};
    const Float3 b = slope(1, at) + Float3{0, 1, 0};
    const Float3 c = slope(2, at) + Float3{0, 0, 1};
    return inner(a, {b.y * c.z - b.z * c.y, b.z * c.x - b.x * c.z, b.x * c.y - b.y * c.x});
  }
};

}  // namespace tessera::registration
