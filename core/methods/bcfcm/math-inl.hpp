// The mathematics of one voxel, for V = float or a vector of floats. It has no guard and no namespace because it is
// included once for each instruction set; everything else includes math.hpp.

/// A voxel blended with its neighbours. Its distance from a centre v, (x - v)^2 plus the neighbour weight times the
/// neighbours' mean (x - v)^2, is proportional to (mean - v)^2 + spread, so neighbours are read once for all classes.
template <class V>
struct Blend {
  V mean, spread;
};

/// `at(offset)` reads the corrected intensity near the voxel. `mean` has no value outside the foreground.
/// A `Count` other than 0 is the stencil's size, which as a constant lets all reads start at once.
template <class V, int Count = 0, class Read>
TESSERA_HD Blend<V> blend_neighbours(const Model& model, const Read& at) {
  const V own = at(0);
  V count = 0.0F;
  V sum = 0.0F;
  V squares = 0.0F;
  // Neighbours come in opposite pairs; reading both at once hides half of the wait for memory.
  for (int i = 0; i < (Count > 0 ? Count : model.stencil.count); i += 2) {
    const V pair[2] = {at(model.stencil.offsets[i]) - own, at(model.stencil.offsets[i + 1]) - own};
    for (const V& difference : pair) {
      const V step = choose(has_value(difference), difference, V(0.0F));
      count = count + choose(has_value(difference), V(1.0F), V(0.0F));
      sum = sum + step;
      squares = multiply_add(step, step, squares);
    }
  }
  const V share = reciprocal(larger(count, V(1.0F))) * model.neighbour_share;
  const V shift = sum * share;
  // The floor stands in for the paper's division by zero at a centre.
  return {own + shift, larger(squares * share - shift * shift, V(1e-12F))};
}

template <class V>
TESSERA_HD V power(V base, float exponent) {
  return exponential(larger(logarithm(larger(base, V(1e-30F))) * exponent, V(-40.0F)));
}

/// Fills the first `model.classes` of `membership`; the capacity is a constant so that they stay in registers.
template <int Capacity, class V>
TESSERA_HD void memberships(const Model& model, const float* centres, Blend<V> voxel, V (&membership)[Capacity]) {
  V total = 0.0F;
  V largest = 0.0F;
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    const V gap = voxel.mean - centres[i];
    membership[i] = reciprocal(multiply_add(gap, gap, voxel.spread));
    total = total + membership[i];
    largest = larger(largest, membership[i]);
  }
  if (model.fuzziness != 2) {
    // Relative to the nearest centre, or a fuzziness near 1 would overflow.
    const V relative = reciprocal(largest);
    const float exponent = 1 / (model.fuzziness - 1);
    total = 0.0F;
    TESSERA_UNROLL
    for (int i = 0; i < Capacity && i < model.classes; ++i) {
      membership[i] = power(membership[i] * relative, exponent);
      total = total + membership[i];
    }
  }
  const V scale = reciprocal(total);
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) membership[i] = membership[i] * scale;
}

/// Memberships raised to the fuzziness: each voxel's weight in each centre.
template <int Capacity, class V>
TESSERA_HD void class_weights(const Model& model, const float* centres, Blend<V> voxel, V (&weight)[Capacity]) {
  memberships(model, centres, voxel, weight);
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    weight[i] = model.fuzziness == 2 ? weight[i] * weight[i] : power(weight[i], model.fuzziness);
  }
}

/// Adds a voxel to the sums whose ratios are the next centres.
template <int Capacity, class V>
TESSERA_HD void add_to_centres(const Model& model, const float* centres, Blend<V> voxel, V (&weighted)[Capacity],
                               V (&weights)[Capacity]) {
  const auto inside = has_value(voxel.mean);
  const V counted = choose(inside, V(1.0F), V(0.0F));
  voxel.mean = choose(inside, voxel.mean, V(0.0F));
  V weight[Capacity];
  class_weights(model, centres, voxel, weight);
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    weighted[i] = multiply_add(weight[i], voxel.mean, weighted[i]);
    weights[i] = multiply_add(weight[i], counted, weights[i]);
  }
}

/// The paper's equation 10, solved for the corrected value: the weighted mean of the centres.
template <int Capacity, class V>
TESSERA_HD V per_voxel_value(const Model& model, const float* centres, Blend<V> voxel) {
  V weight[Capacity];
  V sum = 0.0F;
  V total = 0.0F;
  class_weights(model, centres, voxel, weight);
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    sum = multiply_add(weight[i], V(centres[i]), sum);
    total = total + weight[i];
  }
  return choose(has_value(voxel.mean), sum * reciprocal(total), voxel.mean);
}

/// A voxel's weight in the fit of the field, for each class. Dark classes count less since their logarithm is noisier,
/// and a voxel counts only as far as its face neighbours share its class, which keeps mixed border voxels out.
template <int Capacity, class V, class Read>
TESSERA_HD void fit_weights(const Model& model, const float* centres, const Read& at, V (&weight)[Capacity]) {
  V membership[Capacity];
  float brightest = 0;
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    weight[i] = 0.0F;
    brightest = centres[i] > brightest ? centres[i] : brightest;
  }
  for (int face = 0; face < model.stencil.faces; ++face) {
    const std::int64_t to = model.stencil.offsets[face];
    const Blend<V> neighbour = blend_neighbours<V>(model, [&](std::int64_t offset) { return at(to + offset); });
    memberships(model, centres, neighbour, membership);
    TESSERA_UNROLL
    for (int i = 0; i < Capacity && i < model.classes; ++i) {
      weight[i] = weight[i] + choose(has_value(neighbour.mean), membership[i], V(0.0F));
    }
  }
  memberships(model, centres, blend_neighbours<V>(model, at), membership);
  const auto positive = V(0.0F) < at(0);
  const float per_face = 1.0F / static_cast<float>(model.stencil.faces);
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    const V agreement = weight[i] * per_face;
    const V squared = agreement * agreement;
    const V root = membership[i] * squared * squared * (centres[i] > 0 ? centres[i] / brightest : 0.0F);
    // Dropping what cannot matter keeps denormal numbers, which are slow, out of the sums.
    const V kept = choose(V(1e-8F) < root, root, V(0.0F));
    weight[i] = choose(positive, kept * kept, V(0.0F));
  }
}

/// The logarithm of the field along one row of the box, a polynomial in x.
struct RowField {
  float coefficients[field_degree + 1];

  TESSERA_HD RowField(const Layout& layout, const float* field, Voxel row) : coefficients{} {
    const float y = layout.coordinate(1, row.y);
    const float z = layout.coordinate(2, row.z);
    TESSERA_UNROLL
    for (int a = 0; a <= field_degree; ++a) {
      TESSERA_UNROLL
      for (int b = field_degree - a; b >= 0; --b) {
        float in_z = 0;
        TESSERA_UNROLL
        for (int c = field_degree - a - b; c >= 0; --c) in_z = in_z * z + field[term_index(a, b, c)];
        coefficients[a] = coefficients[a] * y + in_z;
      }
    }
  }

  /// What to multiply the voxel at this index by, to correct it.
  template <class V>
  TESSERA_HD V correction(const Layout& layout, V index) const {
    const V x = (index - layout.centre[0]) * layout.step[0];
    V sum = coefficients[field_degree];
    TESSERA_UNROLL
    for (int a = field_degree - 1; a >= 0; --a) sum = multiply_add(sum, x, V(coefficients[a]));
    // No coil makes a field beyond e^4; a fit to a few stray voxels could.
    return exponential(smaller(larger(V(0.0F) - sum, V(-4.0F)), V(4.0F)));
  }
};
