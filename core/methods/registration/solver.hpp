#pragma once

// Conjugate gradients for the Navier-Lamé equation, -(μ ∇²v + (λ + μ) ∇(∇·v)) = force, with μ = 1, λ = 0 and v = 0
// outside the image.
//
// It has no preconditioner, on purpose: stopping early keeps the flow near the force that drives it, and a fuller solve
// registers worse. The recurrence is that of Ghysels and Vanroose (2014), which needs one pass for each iteration.

#include "core/methods/registration/field.hpp"

namespace tessera::registration {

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
  const float* x = field.at(node);
  const float* y = x + field.component;
  const float* z = y + field.component;
  const std::int64_t row = field.row;
  const std::int64_t slice = field.slice;
  const auto bend = [&](const float* at, Float3 weights) {
    return inner({at[1] + at[-1] - 2 * at[0], at[row] + at[-row] - 2 * at[0], at[slice] + at[-slice] - 2 * at[0]},
                 per_length * per_length * weights);
  };
  const auto twist = [](const float* at, std::int64_t a, std::int64_t b) {
    return (at[a + b] + at[-a - b] - at[a - b] - at[b - a]) / 4;
  };
  const float xy = per_length.x * per_length.y;
  const float xz = per_length.x * per_length.z;
  const float yz = per_length.y * per_length.z;
  return Float3{bend(x, {2, 1, 1}) + xy * twist(y, 1, row) + xz * twist(z, 1, slice),
                bend(y, {1, 2, 1}) + xy * twist(x, 1, row) + yz * twist(z, row, slice),
                bend(z, {1, 1, 2}) + xz * twist(x, 1, slice) + yz * twist(y, row, slice)} *
         -1;
}

/// With A for the operator: `product` is A `residual`, `pushed` is A `search`, and `pushed_twice` is A of that.
struct System {
  Field force;        ///< Becomes a copy of the velocity.
  Bordered velocity;  ///< The last solution, or zero.
  Bordered product, next_product;
  Field residual, search, pushed, pushed_twice;
  int iterations = 0;
};

/// `team.each(body)` calls `body(node)` for all nodes, and `team.sum(body)` adds up what it returns, in double
/// precision so that the order hardly matters. Both wait for the whole team.
template <class Team>
TESSERA_HD void solve(Team& team, const System s) {
  const Float3 per_length = s.force.per_length;
  // The last velocity, scaled to fit best, is the first guess.
  const Two<double> fit = team.sum([=](Voxel at) {
    const Float3 product = navier_lame(s.velocity, at, per_length);
    s.residual.set(at, product);
    return Two<float>{inner(s.force[at], s.velocity[at]), inner(product, s.velocity[at])};
  });
  const float scale = fit.second > 0 ? static_cast<float>(fit.first / fit.second) : 0;
  team.each([=](Voxel at) {
    s.next_product.set(at, s.force[at] - s.residual[at] * scale);
    s.force.set(at, s.velocity[at] * scale);
    s.search.set(at, {});
    s.pushed.set(at, {});
    s.pushed_twice.set(at, {});
  });
  Two<double> sums = team.sum([=](Voxel at) {
    const Float3 residual = s.next_product[at];
    const Float3 product = navier_lame(s.next_product, at, per_length);
    s.residual.set(at, residual);
    s.product.set(at, product);
    return Two<float>{inner(residual, residual), inner(product, residual)};
  });
  const double first = sums.first;
  double last = 0;
  double curvature = 0;
  for (int iteration = 0; iteration < s.iterations; ++iteration) {
    const double keep = iteration == 0 ? 0 : sums.first / last;
    curvature = sums.second - keep * keep * curvature;
    last = sums.first;
    if (last <= 1e-8 * first || !(curvature > 0)) break;
    const Bordered from = iteration % 2 == 0 ? s.product : s.next_product;
    const Bordered to = iteration % 2 == 0 ? s.next_product : s.product;
    sums = team.sum([=, kept = static_cast<float>(keep), length = static_cast<float>(last / curvature)](Voxel at) {
      const Float3 search = s.residual[at] + s.search[at] * kept;
      const Float3 pushed = from[at] + s.pushed[at] * kept;
      const Float3 pushed_twice = navier_lame(from, at, per_length) + s.pushed_twice[at] * kept;
      const Float3 residual = s.residual[at] - pushed * length;
      const Float3 product = from[at] - pushed_twice * length;
      const Float3 velocity = s.force[at] + search * length;
      s.search.set(at, search);
      s.pushed.set(at, pushed);
      s.pushed_twice.set(at, pushed_twice);
      s.residual.set(at, residual);
      s.force.set(at, velocity);
      to.set(at, product);
      return Two<float>{inner(residual, residual), inner(product, residual)};
    });
  }
  team.each([=](Voxel at) { s.velocity.set(at, s.force[at]); });
}

}  // namespace tessera::registration
