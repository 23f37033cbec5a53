#pragma once

// Conjugate gradients for the Navier-Lamé equation, -(μ ∇²v + (λ + μ) ∇(∇·v)) = force, with μ = 1, λ = 0 and v = 0
// outside the image.
//
// It has no preconditioner, on purpose: stopping early keeps the flow near the force that drives it, and a fuller solve
// registers worse. The recurrence is that of Chronopoulos and Gear (1989), which needs one sum for each iteration.

#include "core/fluid/field.hpp"

namespace tessera::fluid {

/// A field inside a border of zeros, which spares the stencil any test of the edge.
struct Bordered {
  float* data = nullptr;
  std::int64_t row = 0, slice = 0, component = 0;  ///< Strides. In 2D that of slices is 0.

  static Extent outer_size(Extent size) { return {size.x + 2, size.y + 2, size.z > 1 ? size.z + 2 : 1}; }

  static Bordered over(float* memory, Extent size) {
    const Extent outer = outer_size(size);
    const std::int64_t slice = size.z > 1 ? outer.stride(2) : 0;
    return {memory + 1 + outer.x + slice, outer.x, slice, outer.count()};
  }

  TESSERA_HD float* at(Voxel node) const { return data + node.x + node.y * row + node.z * slice; }
  TESSERA_HD Float3 operator[](Voxel node) const { return {at(node)[0], at(node)[component], at(node)[2 * component]}; }

  TESSERA_HD void set(Voxel node, Float3 vector) const {
    at(node)[0] = vector.x;
    at(node)[component] = vector.y;
    at(node)[2 * component] = vector.z;
  }
};

TESSERA_HD Float3 navier_lame(const Bordered& field, Voxel node, Float3 per_length) {
  const float *x = field.at(node), *y = x + field.component, *z = y + field.component;
  const std::int64_t row = field.row, slice = field.slice;
  const auto bend = [&](const float* at, Float3 weights) {
    return inner({at[1] + at[-1] - 2 * at[0], at[row] + at[-row] - 2 * at[0], at[slice] + at[-slice] - 2 * at[0]},
                 per_length * per_length * weights);
  };
  const auto twist = [](const float* at, std::int64_t a, std::int64_t b) {
    return (at[a + b] + at[-a - b] - at[a - b] - at[b - a]) / 4;
  };
  const float xy = per_length.x * per_length.y, xz = per_length.x * per_length.z, yz = per_length.y * per_length.z;
  return Float3{bend(x, {2, 1, 1}) + xy * twist(y, 1, row) + xz * twist(z, 1, slice),
                bend(y, {1, 2, 1}) + xy * twist(x, 1, row) + yz * twist(z, row, slice),
                bend(z, {1, 1, 2}) + xz * twist(x, 1, slice) + yz * twist(y, row, slice)} *
         -1;
}

struct System {
  Field force;                  ///< Becomes a copy of the velocity.
  Bordered velocity, residual;  ///< The velocity is the last solution, or zero.
  Field product, search, search_product;
  int iterations = 0;
};

/// `team.each(body)` calls `body(node)` for all nodes, and `team.sum(body)` adds up what it returns, in double
/// precision so that the order hardly matters. Both wait for the whole team.
template <class Team>
TESSERA_HD void solve(Team& team, const System s) {
  // The last velocity, scaled to fit best, is the first guess.
  const Two<double> fit = team.sum([=](Voxel at) {
    const Float3 product = navier_lame(s.velocity, at, s.force.per_length);
    s.product.set(at, product);
    return Two<float>{inner(s.force[at], s.velocity[at]), inner(product, s.velocity[at])};
  });
  const float scale = fit.second > 0 ? static_cast<float>(fit.first / fit.second) : 0;
  team.each([=](Voxel at) {
    s.residual.set(at, s.force[at] - s.product[at] * scale);
    s.velocity.set(at, s.velocity[at] * scale);
    s.search.set(at, {});
    s.search_product.set(at, {});
  });
  double first = 0, last = 0, curvature = 0;
  for (int iteration = 0; iteration < s.iterations; ++iteration) {
    const Two<double> sums = team.sum([=](Voxel at) {
      const Float3 product = navier_lame(s.residual, at, s.force.per_length), residual = s.residual[at];
      s.product.set(at, product);
      return Two<float>{inner(residual, residual), inner(product, residual)};
    });
    if (iteration == 0) first = sums.first;
    const double keep = iteration == 0 ? 0 : sums.first / last;
    curvature = sums.second - keep * keep * curvature;
    last = sums.first;
    if (last <= 1e-10 * first || !(curvature > 0)) break;
    team.each([=, kept = static_cast<float>(keep), length = static_cast<float>(last / curvature)](Voxel at) {
      const Float3 search = s.residual[at] + s.search[at] * kept, product = s.product[at] + s.search_product[at] * kept;
      s.search.set(at, search);
      s.search_product.set(at, product);
      s.velocity.set(at, s.velocity[at] + search * length);
      s.residual.set(at, s.residual[at] - product * length);
    });
  }
  team.each([=](Voxel at) { s.force.set(at, s.velocity[at]); });
}

}  // namespace tessera::fluid
