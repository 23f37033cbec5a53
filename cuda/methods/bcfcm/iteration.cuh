#pragma once

// The kernels of one iteration. Each first looks at the state on the GPU and leaves if the run is over, so the host
// can queue a batch of iterations without waiting for any of them. Every sum has a fixed order.

#include "core/methods/bcfcm/math.hpp"
#include "core/methods/bcfcm/update.hpp"
#include "cuda/runtime/launch.cuh"

namespace tessera::gpu {

using namespace bcfcm;

/// See `blend_neighbours` for `Count`.
template <int Count, int Capacity>
__device__ __forceinline__ void add_own_voxels(const Model& model, const float* working, const float* centres,
                                               float (&weighted)[Capacity], float (&weights)[Capacity]) {
  const float* end = working + model.layout.margin + model.layout.body();
  for (const float* at = working + model.layout.margin + thread_index(); at < end; at += thread_count()) {
    if (!has_value(*at)) continue;
    const auto voxel = blend_neighbours<float, Count>(model, [&](std::int64_t to) { return at[to]; });
    add_to_centres(model, centres, voxel, weighted, weights);
  }
}

/// Memberships and the sums for the next centres in one pass; memberships never leave the registers.
/// Block b writes its sum s to partials[s * blocks + b], first the weighted values and then the weights.
template <int Capacity>
__global__ void __launch_bounds__(block_size)
    sum_centres(const __grid_constant__ Model model, const State* __restrict__ state, const float* __restrict__ working,
                float* __restrict__ partials) {
  if (state->done) return;
  float centres[Capacity];
  float weighted[Capacity] = {};
  float weights[Capacity] = {};
  TESSERA_UNROLL
  for (int i = 0; i < Capacity; ++i) centres[i] = state->centres[i];

  if (model.fuzziness != 2 || model.stencil.count > 6) {
    add_own_voxels<0>(model, working, centres, weighted, weights);
  } else {
    // With the usual settings as constants the loop has no branches. Spare classes lie too far away to get any weight.
    Model usual = model;
    usual.classes = Capacity;
    usual.fuzziness = 2;
    TESSERA_UNROLL
    for (int i = 0; i < Capacity; ++i) centres[i] = i < model.classes ? centres[i] : 1e18F;
    model.stencil.count == 4 ? add_own_voxels<4>(usual, working, centres, weighted, weights)
                             : add_own_voxels<6>(usual, working, centres, weighted, weights);
  }

  __shared__ float of_warp[2 * Capacity][block_size / warp_size];
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    const float first = warp_sum(weighted[i]);
    const float second = warp_sum(weights[i]);
    if (lane() != 0) continue;
    of_warp[i][threadIdx.x / warp_size] = first;
    of_warp[model.classes + i][threadIdx.x / warp_size] = second;
  }
  __syncthreads();
  if (static_cast<int>(threadIdx.x) >= 2 * model.classes) return;
  float total = 0;
  for (const float part : of_warp[threadIdx.x]) total += part;
  partials[threadIdx.x * gridDim.x + blockIdx.x] = total;
}

/// The lattice's rows, cut into segments of one warp each.
struct Segments {
  int per_row = 0, count = 0;
  float* row_sums = nullptr;  ///< row_sums[sum * count + segment]

  __device__ Voxel first_voxel(const Layout& layout, int segment) const {
    const int row = segment / per_row;
    return layout.lattice_voxel({segment % per_row * warp_size, row % layout.lattice.y, row / layout.lattice.y});
  }
};

constexpr int lattice_warps = 4;

template <int Capacity>
__global__ void __launch_bounds__(lattice_warps* warp_size)
    sum_lattice(const __grid_constant__ Model model, const State* __restrict__ state,
                const float* __restrict__ observed, const float* __restrict__ working, Segments segments) {
  const int segment = static_cast<int>(thread_index() / warp_size);
  if (state->done || segment >= segments.count) return;
  const Layout& layout = model.layout;
  const Channels channels{model.classes};

  // The extra column keeps lanes that read different rows off one memory bank.
  __shared__ float all_terms[lattice_warps][4 + 2 * Capacity][warp_size + 1];
  __shared__ float all_powers[lattice_warps][2 * field_degree + 1][warp_size + 1];
  auto& terms = all_terms[threadIdx.x / warp_size];
  auto& powers = all_powers[threadIdx.x / warp_size];

  Voxel at = segments.first_voxel(layout, segment);
  at.x = min(at.x + lane() * layout.stride, layout.box.x);  // Past the row's end lies the margin.
  const float value = observed[layout.offset(at)];
  float weight[Capacity] = {};
  float total = 0;
  if (value > 0) {
    const float* own = working + layout.offset(at);
    fit_weights(model, state->centres, [&](std::int64_t to) { return own[to]; }, weight);
  }
  const float log_value = value > 0 ? logf(value) : 0;
  TESSERA_UNROLL
  for (int i = 0; i < Capacity && i < model.classes; ++i) {
    terms[Channels::class_weight(i)][lane()] = weight[i];
    terms[channels.class_weighted(i)][lane()] = weight[i] * log_value;
    total += weight[i];
  }
  terms[Channels::weight][lane()] = total;
  terms[Channels::present][lane()] = has_value(value) ? 1 : 0;
  terms[Channels::weighted][lane()] = total * log_value;
  const float log_corrected = value > 0 ? logf(working[layout.offset(at)]) : 0;
  terms[channels.squares()][lane()] = total * log_corrected * log_corrected;
  float power_of_x = 1;
  for (auto& row : powers) {
    row[lane()] = power_of_x;
    power_of_x *= layout.coordinate(0, at.x);
  }
  __syncwarp();

  int channel = 0;
  for (int sum = lane(); sum < channels.first_row_sum(channels.count()); sum += warp_size) {
    while (channels.first_row_sum(channel + 1) <= sum) ++channel;
    const float* factors = powers[sum - channels.first_row_sum(channel)];
    float result = 0;
    for (int i = 0; i < warp_size; ++i) result = fmaf(terms[channel][i], factors[i], result);
    segments.row_sums[std::int64_t{sum} * segments.count + segment] = result;
  }
}

/// One block for each number in `sums`: first the sums for the centres, then the moments.
__global__ void __launch_bounds__(block_size)
    gather_sums(const __grid_constant__ Model model, const State* __restrict__ state,
                const float* __restrict__ partials, int partial_count, Segments segments,
                const MomentRecipe* __restrict__ recipes, Sums* __restrict__ sums) {
  if (state->done) return;
  const int number = static_cast<int>(blockIdx.x);
  const int moment = number - 2 * model.classes;
  const int first = static_cast<int>(threadIdx.x);
  double total = 0;
  if (moment < 0) {
    for (int i = first; i < partial_count; i += block_size) total += partials[number * partial_count + i];
  } else {
    const MomentRecipe recipe = recipes[moment];
    const float* row_sums = segments.row_sums + std::int64_t{recipe.row_sum} * segments.count;
    for (int segment = first; segment < segments.count; segment += block_size) {
      const Voxel at = segments.first_voxel(model.layout, segment);
      const float y = model.layout.coordinate(1, at.y);
      const float z = model.layout.coordinate(2, at.z);
      float factor = 1;
      for (int i = 0; i < recipe.y_power; ++i) factor *= y;
      for (int i = 0; i < recipe.z_power; ++i) factor *= z;
      total += row_sums[segment] * factor;
    }
  }
  __shared__ double of_warp[block_size / warp_size];
  total = warp_sum(total);
  if (lane() == 0) of_warp[threadIdx.x / warp_size] = total;
  __syncthreads();
  if (threadIdx.x != 0) return;
  total = 0;
  for (const double part : of_warp) total += part;
  (moment >= 0              ? sums->moments[moment]
   : number < model.classes ? sums->weighted[number]
                            : sums->weights[number - model.classes]) = total;
}

struct Block {
  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  __device__ static int size() { return static_cast<int>(blockDim.x); }
  __device__ static void sync() { __syncthreads(); }
};

constexpr int update_threads = 640;

__global__ void __launch_bounds__(update_threads)
    update(const __grid_constant__ Model model, const Penalty* __restrict__ penalty, const Sums* __restrict__ sums,
           State* state) {
  __shared__ Workspace work;
  __shared__ Sums near_sums;
  if (state->done) return;
  for (int i = Block::rank(); i < static_cast<int>(sizeof(Sums) / sizeof(double)); i += update_threads) {
    reinterpret_cast<double*>(&near_sums)[i] = reinterpret_cast<const double*>(sums)[i];
  }
  __syncthreads();
  update_state(Block(), model, *penalty, near_sums, work, *state);
}

/// The voxels of a row that one warp corrects, sharing the cost of the row's polynomial.
constexpr int correction_span = 512;

/// Runs after `update`, so it must also follow the last iteration: it leaves only if `iteration` did not take place.
__global__ void __launch_bounds__(block_size)
    correct(const __grid_constant__ Layout layout, const State* __restrict__ state, int iteration,
            const float* __restrict__ observed, float* __restrict__ working) {
  const int spans = ceil_div(layout.box.x, correction_span);
  const int warp = static_cast<int>(thread_index() / warp_size);
  const int row = warp / spans;
  const int first = warp % spans * correction_span;
  if (state->iterations != iteration || row >= layout.box.rows()) return;
  const Voxel start{0, row % layout.box.y, row / layout.box.y};
  const RowField field(layout, state->field, start);
  TESSERA_UNROLL
  for (int step = 0; step < correction_span; step += 4 * warp_size) {
    const int x = first + step + 4 * lane();
    if (x >= layout.box.x) break;
    const float4 value = *reinterpret_cast<const float4*>(observed + layout.offset(start) + x);
    const auto factor = [&](int i) { return field.correction(layout, static_cast<float>(x + i)); };
    *reinterpret_cast<float4*>(working + layout.offset(start) + x) = {value.x * factor(0), value.y * factor(1),
                                                                      value.z * factor(2), value.w * factor(3)};
  }
}

/// The per-voxel field's counterpart of `correct`.
template <int Capacity>
__global__ void __launch_bounds__(block_size)
    step_per_voxel(const __grid_constant__ Model model, const State* __restrict__ state, int iteration,
                   const float* __restrict__ working, float* __restrict__ next) {
  if (state->iterations != iteration || thread_index() >= model.layout.body()) return;
  const std::int64_t at = model.layout.margin + thread_index();
  const auto voxel = blend_neighbours<float>(model, [&](std::int64_t to) { return working[at + to]; });
  next[at] = per_voxel_value<Capacity>(model, state->centres, voxel);
}

}  // namespace tessera::gpu
