#pragma once

// What the driver and the back ends share: the layout of the working volume, the constants of a run, and its state.
// Plain arrays keep these structures usable in kernels.

#include <algorithm>

#include "core/methods/bcfcm/bcfcm.hpp"

namespace tessera::bcfcm {

constexpr int field_degree = 4;

/// The number of monomials x^a y^b z^c up to a total degree.
TESSERA_HD constexpr int term_count(int degree) { return (degree + 1) * (degree + 2) * (degree + 3) / 6; }
constexpr int field_terms = term_count(field_degree);

/// Monomials are ordered by total degree, so those up to any degree come first.
TESSERA_HD constexpr int term_index(int a, int b, int c) {
  return term_count(a + b + c - 1) + (b + c) * (b + c + 1) / 2 + c;
}

/// The exponents of a monomial.
TESSERA_HD Voxel term_powers(int index) {
  int total = 0;
  int rest = 0;
  while (term_count(total) <= index) ++total;
  index -= term_count(total - 1);
  while (index > rest) index -= ++rest;
  return {total - rest, rest - index, index};
}

/// The foreground's bounding box as a float volume with `no_value` outside the foreground and in a margin of two
/// voxels, so that no loop tests bounds.
struct Layout {
  Voxel first;  ///< The box's corner in the image.
  Extent box;
  std::int64_t pitch = 0, slab = 0, margin = 0;
  float to_working = 1;  ///< Brings intensities near 1, where their squares neither overflow nor vanish.
  float centre[3] = {}, step[3] = {};

  int stride = 1;  ///< The field is fitted to a lattice of voxels this far apart.
  Extent lattice;

  TESSERA_HD std::int64_t offset(Voxel at) const { return margin + at.x + at.y * pitch + at.z * slab; }
  /// The stretch from `margin` on that holds every voxel of the box.
  TESSERA_HD std::int64_t body() const { return slab * box.z; }
  TESSERA_HD std::int64_t total() const { return body() + 2 * margin; }

  TESSERA_HD Voxel in_image(Voxel at) const { return {at.x + first.x, at.y + first.y, at.z + first.z}; }
  TESSERA_HD Voxel in_box(Voxel at) const { return {at.x - first.x, at.y - first.y, at.z - first.z}; }
  TESSERA_HD Voxel lattice_voxel(Voxel node) const { return {node.x * stride, node.y * stride, node.z * stride}; }
  /// The field's coordinate, -1 to 1 across the box.
  TESSERA_HD float coordinate(int axis, int index) const {
    return (static_cast<float>(index) - centre[axis]) * step[axis];
  }
};

/// Offsets to the neighbours in the working volume. The first `faces` are the face neighbours.
struct Stencil {
  int count = 0, faces = 0;
  std::int64_t offsets[26] = {};
};

struct Model {
  Layout layout;
  Stencil stencil;
  int classes = 0;
  Field field = Field::smooth;
  float fuzziness = 2;
  float neighbour_share = 0;  ///< weight / (1 + weight)
  float tolerance = 0;
  int max_iterations = 0;
};

/// The penalty on the field as a quadratic form in its monomial coefficients, for a total weight of 1.
struct Penalty {
  double form[field_terms][field_terms] = {};
  double pull[field_terms] = {};  ///< The form times the field that costs nothing, which is usually 0.
  bool used[field_terms] = {};    ///< False for the constant, and for powers that the box is too thin to tell apart.
};

constexpr int max_batch = 16;

struct State {
  float centres[max_classes] = {};  ///< In working units; logarithms for the per-voxel field.
  float field[field_terms] = {};    ///< The monomial coefficients of the field's logarithm.
  int iterations = 0;
  bool converged = false, done = false;
  float changes[max_batch] = {};  ///< How far iteration i moved, at i % max_batch.

  bool has_field() const {
    return std::ranges::any_of(field, [](float coefficient) { return coefficient != 0; });
  }
};

}  // namespace tessera::bcfcm
