#pragma once

#include "core/methods/bcfcm/foreground.hpp"
#include "core/methods/bcfcm/model.hpp"

namespace tessera::bcfcm {

#include "core/methods/bcfcm/math-inl.hpp"

/// Calls `body` with the smallest compiled capacity that holds the classes, as a std::integral_constant.
template <class Body>
void with_capacity(int classes, Body&& body) {
  if (classes <= 4) return body(std::integral_constant<int, 4>());
  if (classes <= 8) return body(std::integral_constant<int, 8>());
  body(std::integral_constant<int, max_classes>());
}

/// The value that the per-voxel field starts from. Voxels that are not positive count as very dark.
TESSERA_HD float log_intensity(float working) { return logarithm(larger(working, 1e-3F)); }

/// The nearest centre, counted from 1; the spread is the same for all of them.
TESSERA_HD std::uint8_t nearest_class(const Model& model, const float* centres, float mean) {
  if (!has_value(mean)) return 0;
  int best = 0;
  for (int i = 1; i < model.classes; ++i) best = fabsf(mean - centres[i]) < fabsf(mean - centres[best]) ? i : best;
  return static_cast<std::uint8_t>(best + 1);
}

/// Where a back end writes the outputs. All but the labels may be null.
struct Outputs {
  std::uint8_t* labels = nullptr;
  float *corrected = nullptr, *bias = nullptr;
  float* memberships[max_classes] = {};
};

/// Writes everything that is known of one voxel of the image. The centres in `state` are ascending.
TESSERA_HD void write_outputs(const Model& model, const State& state, const Source& source, const float* working,
                              Voxel at, const Outputs& out) {
  const std::int64_t index = source.size.offset(at);
  const Voxel in_box = model.layout.in_box(at);
  const float* own = model.layout.box.contains(in_box) ? working + model.layout.offset(in_box) : nullptr;
  const bool inside = own && has_value(*own);
  const Blend<float> voxel = inside ? blend_neighbours<float>(model, [&](std::int64_t to) { return own[to]; })
                                    : Blend<float>{no_value, no_value};
  out.labels[index] = nearest_class(model, state.centres, voxel.mean);
  if (!out.bias) return;

  const float value = source.image.at(index);
  const float observed = source.winsorised(index, value) * model.layout.to_working;
  float bias = 1;
  if (inside && model.field == Field::per_voxel) {
    bias = exponential(log_intensity(observed) - *own);
  } else if (inside && model.field == Field::smooth) {
    // The working value is the corrected one, except where a zero hides the field.
    bias = *own != 0
               ? observed / *own
               : 1 / RowField(model.layout, state.field, in_box).correction(model.layout, static_cast<float>(in_box.x));
  }
  out.bias[index] = bias;
  out.corrected[index] = value / bias;
  if (!out.memberships[0]) return;

  float membership[max_classes] = {};
  if (inside) memberships(model, state.centres, voxel, membership);
  TESSERA_UNROLL
  for (int i = 0; i < max_classes && i < model.classes; ++i) out.memberships[i][index] = membership[i];
}

}  // namespace tessera::bcfcm
