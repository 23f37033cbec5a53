#include <cooperative_groups.h>

#include "core/compute/atomics.hpp"
#include "core/methods/registration/passes.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/chained_launch.cuh"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {
namespace {

using namespace registration;

constexpr int wide_block = 1024, solver_block = 512;

/// Between two looks of the host. Those after a flow's end cost only their launches.
constexpr int steps_at_once = 8;
static_assert(steps_at_once <= OptimizerState::remembered);

/// Indices of 32 bits divide several times faster.
__device__ __forceinline__ Voxel voxel_at(Extent size, U32 index) {
  const U32 row = index / size.x;
  return {static_cast<int>(index % size.x), static_cast<int>(row % size.y), static_cast<int>(row / size.y)};
}

/// Also waits for the earlier kernels.
__device__ __forceinline__ bool shut(const int* gate) {
  await_earlier_kernels();
  return gate && *gate == 0;
}

/// A thread takes several voxels of a large grid, which lie a whole grid of threads apart.
template <class Body>
__global__ void each_node_kernel(const int* gate, Extent size, const __grid_constant__ Body body) {
  if (shut(gate)) return;
  for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) body(voxel_at(size, i));
}

/// A sweep as `blocks` matrices that follow one another, each with `width` lines that lie side by side.
struct SweepLayout {
  U32 width, inputs, blocks;
};

/// A thread makes the same output in several blocks, which share its taps.
template <int Blocks>
__global__ void sweep_kernel(const int* gate, const __grid_constant__ Sweep sweep, SweepLayout layout) {
  const U32 index = blockIdx.x * block_size + threadIdx.x;
  const U32 outputs = layout.width * sweep.outputs;
  const U32 inputs = layout.width * layout.inputs;
  const U32 first_block = index / outputs * Blocks;
  const U32 place = index % outputs;
  const U32 output = place / layout.width;
  if (shut(gate) || first_block >= layout.blocks) return;
  const compute::Taps::Span span = sweep.taps.spans[output];
  const float* weights = sweep.taps.weights + span.weights;
  U32 from[Blocks];
  float sums[Blocks] = {};
#pragma unroll
  for (int i = 0; i < Blocks; ++i)
    from[i] = min(first_block + i, layout.blocks - 1) * inputs + span.first * layout.width + place % layout.width;
#pragma unroll 4
  for (int tap = 0; tap < span.count; ++tap) {
#pragma unroll
    for (int i = 0; i < Blocks; ++i) sums[i] += weights[tap] * sweep.from[from[i] + tap * layout.width];
  }
#pragma unroll
  for (int i = 0; i < Blocks; ++i) {
    if (first_block + i < layout.blocks) sweep.to[(first_block + i) * outputs + place] = sums[i];
  }
}

template <class Body>
__global__ void total_kernel(const int* gate, Extent size, const __grid_constant__ Body body, std::int64_t* total) {
  if (shut(gate)) return;
  std::int64_t own = 0;
  for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) own += body(voxel_at(size, i));
  own = warp_sum(own);
  if (lane() == 0 && own != 0) atomic_add(*total, own);
}

template <class Body>
__global__ void lowest_kernel(const int* gate, Extent size, const __grid_constant__ Body body, U32* bits) {
  if (shut(gate)) return;
  Two<float> low{INFINITY, INFINITY};
  if (thread_index() < size.count()) low = body(voxel_at(size, thread_index()));
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    low = {fminf(low.first, __shfl_down_sync(whole_warp, low.first, distance)),
           fminf(low.second, __shfl_down_sync(whole_warp, low.second, distance))};
  }
  if (lane() != 0) return;
  atomic_min(*bits, sortable_bits(low.first));
  atomic_min(bits[1], sortable_bits(low.second));
}

/// A block takes at most this many voxels, so that its 32-bit counts cannot overflow.
constexpr int most_for_block = 32 * wide_block;

__global__ void __launch_bounds__(wide_block)
    count_kernel(const int* gate, Extent size, const __grid_constant__ Warp warp, int bins, std::int64_t* counts) {
  if (shut(gate)) return;
  __shared__ U32 own[table_size];
  for (int i = static_cast<int>(threadIdx.x); i < table_size; i += wide_block) own[i] = 0;
  __syncthreads();
  int squares = 0;
  // The whole background goes to one bin, where the threads would wait for one another.
  constexpr int darkest = spare_bins * table_side + spare_bins;
  U32 in_darkest = 0;
  for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) {
    squares += count_pair(warp(voxel_at(size, i)), bins, [&](int place, int amount) {
      if (place == darkest) {
        in_darkest += amount;
      } else if (amount != 0) {
        atomicAdd(own + place, amount);
      }
    });
  }
  in_darkest = warp_sum(in_darkest);
  if (lane() == 0) atomicAdd(own + darkest, in_darkest);
  squares = warp_sum(squares);
  if (squares > 0 && lane() == 0) atomic_add(counts[squares_place], squares);
  __syncthreads();
  for (int i = static_cast<int>(threadIdx.x); i < table_size; i += wide_block) {
    if (own[i] != 0) atomic_add(counts[i], own[i]);
  }
}

struct BlockTeam {
  template <class Body>
  __device__ void each(int count, const Body& body) const {
    for (int i = static_cast<int>(threadIdx.x); i < count; i += wide_block) body(i);
    __syncthreads();
  }
};

__global__ void __launch_bounds__(wide_block) metric_kernel(const __grid_constant__ MetricEvaluation evaluation) {
  await_earlier_kernels();
  __shared__ MetricScratch room;
  evaluate_metric(BlockTeam(), evaluation, room);
}

/// All the threads of a cooperative launch.
struct GridTeam {
  Extent size;
  /// Two sets of one for each block. Sums take them in turn, since a slow block may still be reading the last.
  double2* partial_sums;
  int turn = 0;

  template <class Body>
  __device__ void each(const Body& body) const {
    for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) body(voxel_at(size, i));
    gridDim.x == 1 ? __syncthreads() : cooperative_groups::this_grid().sync();
  }

  template <class Body>
  __device__ Two<double> sum(const Body& body) {
    constexpr int warps = solver_block / warp_size;
    __shared__ double2 by_warp[warps], of_grid;
    double2 own{0, 0};
    for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) {
      const Two<float> value = body(voxel_at(size, i));
      own = {own.x + value.first, own.y + value.second};
    }
    own = over_warp(own);
    if (lane() == 0) by_warp[threadIdx.x / warp_size] = own;
    __syncthreads();
    if (threadIdx.x < warp_size) own = over_warp(lane() < warps ? by_warp[lane()] : double2{0, 0});
    if (gridDim.x > 1) own = over_blocks(own);
    if (threadIdx.x == 0) of_grid = own;
    __syncthreads();
    return {of_grid.x, of_grid.y};
  }

  /// From the first thread of each block, to the first thread of each.
  __device__ double2 over_blocks(double2 own) {
    turn = 1 - turn;
    double2* of_blocks = partial_sums + turn * gridDim.x;
    if (threadIdx.x == 0) of_blocks[blockIdx.x] = own;
    cooperative_groups::this_grid().sync();
    if (threadIdx.x >= warp_size) return own;
    own = {0, 0};
    for (U32 block = lane(); block < gridDim.x; block += warp_size) {
      const double2 one = atomic_load(of_blocks[block]);
      own = {own.x + one.x, own.y + one.y};
    }
    return over_warp(own);
  }

  __device__ static double2 over_warp(double2 own) { return {warp_sum(own.x), warp_sum(own.y)}; }
};

__global__ void __launch_bounds__(solver_block)
    solve_kernel(const int* gate, const __grid_constant__ System system, double2* partial_sums) {
  if (shut(gate)) return;
  GridTeam team{system.force.size, partial_sums};
  solve(team, system);
}

/// The usual loops, with those that only registration has.
class GatedLoops : public GpuLoops {
 public:
  using GpuLoops::GpuLoops;

  const int* gate = nullptr;

  static std::function<void()> repeatable(const std::function<void()>& step) {
    return [replay = recorded(step)] {
      for (int i = 0; i < steps_at_once; ++i) replay();
    };
  }

  template <class Body>
  void each(Extent size, const Body& body) const {
    const std::int64_t blocks =
        std::min<std::int64_t>(blocks_for(size.count()), 32L * current_device().multiprocessors);
    launch_chained(each_node_kernel<Body>, blocks, block_size, gate, size, body);
  }

  template <class Body>
  void lowest(Extent size, const Body& body, U32* bits) const {
    launch_chained(lowest_kernel<Body>, blocks_for(size.count()), block_size, gate, size, body, bits);
  }

  template <class Body>
  void total(Extent size, const Body& body, std::int64_t* sum) const {
    const std::int64_t blocks = std::min<std::int64_t>(blocks_for(size.count()), 8L * current_device().multiprocessors);
    launch_chained(total_kernel<Body>, blocks, block_size, gate, size, body, sum);
  }

  void filter(const Sweep& sweep) const {
    const std::int64_t width = sweep.size.stride(sweep.axis);
    const std::int64_t blocks = sweep.extent().count() / (width * sweep.outputs);
    const SweepLayout layout{static_cast<U32>(width), static_cast<U32>(sweep.size[sweep.axis]),
                             static_cast<U32>(blocks)};
    const auto launch_with = [&](auto kernel, std::int64_t each) {
      launch_chained(kernel, blocks_for(ceil_div(blocks, each) * width * sweep.outputs), block_size, gate, sweep,
                     layout);
    };
    // A small grid needs all the threads that it can get.
    if (sweep.extent().count() < 1 << 17) return launch_with(sweep_kernel<1>, 1);
    blocks >= 6 && sweep.extent().count() > 1 << 21 ? launch_with(sweep_kernel<6>, 6) : launch_with(sweep_kernel<3>, 3);
  }

  void count(Extent size, const Warp& warp, int bins, std::int64_t* counts) const {
    const std::int64_t busy =
        std::min<std::int64_t>(current_device().multiprocessors, ceil_div<std::int64_t>(size.count(), wide_block));
    const std::int64_t waves = ceil_div<std::int64_t>(size.count(), busy * most_for_block);
    launch_chained(count_kernel, busy * waves, wide_block, gate, size, warp, bins, counts);
  }

  static void evaluate_metric(const MetricEvaluation& evaluation) {
    launch_chained(metric_kernel, 1, wide_block, evaluation);
  }

  void solve(System system) {
    // A barrier across the GPU costs as much as a few nodes for each thread.
    const auto wanted = ceil_div<std::int64_t>(system.force.size.count(), solver_block);
    const auto blocks = wanted <= 4 ? 1 : std::min<std::int64_t>(current_device().multiprocessors, wanted);
    double2* sums = partial_sums_.data();
    void* arguments[] = {static_cast<void*>(&gate), &system, static_cast<void*>(&sums)};
    check(cudaLaunchCooperativeKernel(solve_kernel, blocks, solver_block, arguments, 0, launch_stream()));
  }

 private:
  DeviceArray<double2> partial_sums_{2L * current_device().multiprocessors};
};

}  // namespace

std::unique_ptr<registration::Backend> registration_backend(Context& context) {
  return std::make_unique<Passes<GatedLoops>>(context);
}

}  // namespace tessera::gpu
