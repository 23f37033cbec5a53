#pragma once

#include "core/compute/band_matrix.hpp"
#include "core/compute/morphology.hpp"

namespace tessera::brain {

struct ReadFloat {
  const float* values;
  TESSERA_HD float operator()(std::int64_t offset) const { return values[offset]; }
};

/// A band matrix applied along one axis of the values `read(offset)`.
template <class Loops, class Read>
compute::Volume<Loops, float> filtered_along(Loops& loops, Extent size, int axis, const compute::BandMatrix& matrix,
                                             const Read& read) {
  const auto [spans, weights] = matrix.packed();
  const auto span_list = compute::copy_of(loops, spans);
  const auto weight_list = compute::copy_of(loops, weights);
  const compute::Taps taps{span_list.data, weight_list.data};
  const std::int64_t stride = size.stride(axis);
  Extent outputs = size;
  outputs[axis] = static_cast<int>(spans.size());
  return compute::generate<float>(loops, outputs, [=] TESSERA_BODY(Voxel at) {
    const compute::Taps::Span span = taps.spans[at[axis]];
    const std::int64_t first = size.offset(at) + (span.first - at[axis]) * stride;
    float sum = 0;
    for (int i = 0; i < span.count; ++i) sum += taps.weights[span.weights + i] * read(first + i * stride);
    return sum;
  });
}

/// The same along all three.
template <class Loops, class Read>
compute::Volume<Loops, float> filtered(Loops& loops, Extent size, const compute::Separable& matrices,
                                       const Read& read) {
  auto values = filtered_along(loops, size, 0, matrices[0], read);
  for (const int axis : {1, 2})
    values = filtered_along(loops, values.size, axis, matrices[axis], ReadFloat{values.data});
  return values;
}

}  // namespace tessera::brain
