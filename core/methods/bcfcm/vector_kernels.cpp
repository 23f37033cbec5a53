#include "core/methods/bcfcm/vector_kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/methods/bcfcm/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/cpu/floats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::HWY_NAMESPACE {
namespace {

using namespace bcfcm;

#include "core/methods/bcfcm/math-inl.hpp"

HWY_FLATTEN void correct_row(const Model& model, const State& state, const float* observed, std::int64_t row,
                             float* working) {
  const Layout& layout = model.layout;
  const Voxel start = layout.box.row_start(row);
  const RowField field(layout, state.field, start);
  for (int x = 0; x < layout.box.x; x += lane_count) {
    const Floats value = load(observed + layout.offset(start) + x);
    if (none(has_value(value))) continue;
    store(value * field.correction(layout, count_from(x)), working + layout.offset(start) + x);
  }
}

HWY_FLATTEN void sum_centres(const Model& model, const State& state, const float* working, std::int64_t begin,
                             std::int64_t end, double* weighted, double* weights) {
  Floats lane_weighted[max_classes];
  Floats lane_weights[max_classes];
  for (int i = 0; i < max_classes; ++i) {
    lane_weighted[i] = 0.0F;
    lane_weights[i] = 0.0F;
  }
  for (const float* at = working + begin; at < working + end; at += lane_count) {
    if (none(has_value(load(at)))) continue;
    const auto voxel = blend_neighbours<Floats>(model, [&](std::int64_t to) HWY_ATTR { return load(at + to); });
    add_to_centres(model, state.centres, voxel, lane_weighted, lane_weights);
  }
  for (int i = 0; i < model.classes; ++i) {
    weighted[i] += sum_of(lane_weighted[i]);
    weights[i] += sum_of(lane_weights[i]);
  }
}

HWY_FLATTEN void step_per_voxel(const Model& model, const State& state, const float* working, std::int64_t begin,
                                std::int64_t end, float* next) {
  for (std::int64_t at = begin; at < end; at += lane_count) {
    const auto voxel =
        blend_neighbours<Floats>(model, [&](std::int64_t to) HWY_ATTR { return load(working + at + to); });
    store(per_voxel_value<max_classes>(model, state.centres, voxel), next + at);
  }
}

HWY_FLATTEN bool sum_lattice_row(const Model& model, const State& state, const float* observed, const float* working,
                                 std::int64_t row, float* row_sums) {
  const Layout& layout = model.layout;
  const Channels channels{model.classes};
  const std::int64_t start = layout.offset(layout.lattice_voxel(layout.lattice.row_start(row)));
  const int sum_count = channels.first_row_sum(channels.count());
  Floats sums[2 * (2 * field_degree + 1) + (field_degree + 1) * (max_classes + 1) + max_classes + 1];
  for (int i = 0; i < sum_count; ++i) sums[i] = 0.0F;

  bool any = false;
  for (int node = 0; node < layout.lattice.x; node += lane_count) {
    // Lanes past the row's end read the margin, where there is no value.
    const Floats x = smaller(count_from(node) * static_cast<float>(layout.stride), static_cast<float>(layout.box.x));
    const auto places = hn::ConvertTo(hn::RebindToSigned<FloatTag>(), x.raw);
    const auto gather = [&](const float* from) HWY_ATTR { return Floats(hn::GatherIndex(FloatTag(), from, places)); };
    const Floats value = gather(observed + start);
    if (none(has_value(value))) continue;
    any = true;

    const Floats coordinate = (x - layout.centre[0]) * layout.step[0];
    const auto add = [&](int channel, Floats term) HWY_ATTR {
      Floats* sum = sums + channels.first_row_sum(channel);
      for (int a = 0; a <= channels.degree(channel); ++a, term = term * coordinate) sum[a] = sum[a] + term;
    };
    Floats weight[max_classes];
    Floats total = 0.0F;
    fit_weights(model, state.centres, [&](std::int64_t to) HWY_ATTR { return gather(working + start + to); }, weight);
    const Floats log_value = logarithm(choose(0.0F < value, value, 1.0F));
    for (int i = 0; i < model.classes; ++i) {
      add(Channels::class_weight(i), weight[i]);
      add(channels.class_weighted(i), weight[i] * log_value);
      total = total + weight[i];
    }
    add(Channels::weight, total);
    add(Channels::weighted, total * log_value);
    const Floats log_corrected = logarithm(choose(0.0F < value, gather(working + start), 1.0F));
    add(channels.squares(), total * log_corrected * log_corrected);
    add(Channels::present, choose(has_value(value), 1.0F, 0.0F));
  }
  for (int i = 0; any && i < sum_count; ++i) row_sums[i] = sum_of(sums[i]);
  return any;
}

}  // namespace

bcfcm::VectorKernels bcfcm_loops() { return {correct_row, sum_centres, step_per_voxel, sum_lattice_row}; }

}  // namespace tessera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera {

HWY_EXPORT(bcfcm_loops);

bcfcm::VectorKernels bcfcm::vector_kernels() { return HWY_DYNAMIC_DISPATCH(bcfcm_loops)(); }

}  // namespace tessera
#endif
