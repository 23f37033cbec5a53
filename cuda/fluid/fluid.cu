#include <cooperative_groups.h>

#include "core/fluid/passes.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/atomics.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

using namespace fluid;

constexpr int wide_block = 1024, solver_block = 512;

/// Indices of 32 bits divide several times faster.
__device__ __forceinline__ Voxel voxel_at(Extent size, U32 index) {
  const U32 row = index / size.x;
  return {static_cast<int>(index % size.x), static_cast<int>(row % size.y), static_cast<int>(row / size.y)};
}

template <class Body>
__global__ void lowest_kernel(Extent size, const __grid_constant__ Body body, U32* bits) {
  Two<float> low{INFINITY, INFINITY};
  if (thread_index() < size.count()) low = body(voxel_at(size, thread_index()));
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    low = {fminf(low.first, __shfl_down_sync(whole_warp, low.first, distance)),
           fminf(low.second, __shfl_down_sync(whole_warp, low.second, distance))};
  }
  if (lane() != 0) return;
  lower(bits, sortable_bits(low.first));
  lower(bits + 1, sortable_bits(low.second));
}

/// A block takes at most this many voxels, so that its 32-bit counts cannot overflow.
constexpr int most_for_block = 32 * wide_block;

__global__ void __launch_bounds__(wide_block)
    count_kernel(Extent size, const __grid_constant__ Warp warp, int bins, std::int64_t* counts) {
  __shared__ U32 own[table_size];
  for (int i = static_cast<int>(threadIdx.x); i < table_size; i += wide_block) own[i] = 0;
  __syncthreads();
  int squares = 0;
  for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) {
    squares += count_pair(warp(voxel_at(size, i)), bins, [&](int place, int amount) {
      if (amount != 0) atomicAdd(own + place, amount);
    });
  }
  squares = warp_sum(squares);
  if (squares > 0 && lane() == 0) add(counts + table_size, squares);
  __syncthreads();
  for (int i = static_cast<int>(threadIdx.x); i < table_size; i += wide_block) {
    if (own[i] != 0) add(counts + i, own[i]);
  }
}

/// All the threads of a cooperative launch.
struct GridTeam {
  Extent size;
  double2* partial_sums;  ///< One for each block.

  template <class Body>
  __device__ void each(const Body& body) const {
    for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) body(voxel_at(size, i));
    cooperative_groups::this_grid().sync();
  }

  /// A call of `each` must come before the next, so that every block has read the partial sums.
  template <class Body>
  __device__ Two<double> sum(const Body& body) const {
    double2 own{0, 0};
    for (std::int64_t i = thread_index(); i < size.count(); i += thread_count()) {
      const Two<float> value = body(voxel_at(size, i));
      own = {own.x + value.first, own.y + value.second};
    }
    own = block_sum(own);
    if (threadIdx.x == 0) partial_sums[blockIdx.x] = own;
    cooperative_groups::this_grid().sync();
    own = block_sum(threadIdx.x < gridDim.x ? load_fresh(partial_sums + threadIdx.x) : double2{0, 0});
    return {own.x, own.y};
  }

  __device__ static double2 block_sum(double2 own) {
    __shared__ double2 by_warp[solver_block / warp_size];
    own = {warp_sum(own.x), warp_sum(own.y)};
    if (lane() == 0) by_warp[threadIdx.x / warp_size] = own;
    __syncthreads();
    double2 all{0, 0};
    for (const double2 one : by_warp) all = {all.x + one.x, all.y + one.y};
    __syncthreads();
    return all;
  }
};

__global__ void __launch_bounds__(solver_block)
    solve_kernel(const __grid_constant__ System system, double2* partial_sums) {
  const GridTeam team{system.force.size, partial_sums};
  solve(team, system);
}

class GpuLoops {
 public:
  template <class T>
  using Array = DeviceArray<T>;

  explicit GpuLoops(Context& context) : session_(context) {}

  static void require(std::int64_t working, std::int64_t inputs, std::int64_t /*results*/) {
    require_room(working + inputs);
  }
  SampleView upload(const Image& image) { return session_.upload(image); }
  void download(const float* from, Image& to) { session_.download(from, to.writable_bytes()); }
  static void read(const void* from, void* to, std::size_t bytes) {
    copy_bytes(to, from, bytes, cudaMemcpyDeviceToHost);
  }
  static void write(const void* from, void* to, std::size_t bytes) { copy_bytes(to, from, bytes, cudaMemcpyDefault); }
  static void clear(const Array<float>& floats) { floats.fill_bytes(0); }

  template <class Body>
  static void each(Extent size, const Body& body) {
    for_each_voxel(size, body);
  }

  template <class Body>
  static void lowest(Extent size, const Body& body, U32* bits) {
    check(cudaMemsetAsync(bits, 0xFF, 2 * sizeof(U32), card().stream));
    launch(lowest_kernel<Body>, blocks_for(size.count()), block_size, size, body, bits);
  }

  static void filter(const Sweep& sweep) { for_each_voxel(sweep.extent(), sweep); }

  static void count(Extent size, const Warp& warp, int bins, std::int64_t* counts) {
    check(cudaMemsetAsync(counts, 0, sizeof(Counts), card().stream));
    const std::int64_t busy =
        std::min<std::int64_t>(card().multiprocessors, ceil_div<std::int64_t>(size.count(), wide_block));
    const std::int64_t waves = ceil_div<std::int64_t>(size.count(), busy * most_for_block);
    launch(count_kernel, busy * waves, wide_block, size, warp, bins, counts);
  }

  void solve(System system) const {
    const auto blocks = std::min<std::int64_t>(
        {card().multiprocessors, ceil_div<std::int64_t>(system.force.size.count(), solver_block), solver_block});
    double2* sums = partial_sums_.data();
    void* arguments[] = {&system, static_cast<void*>(&sums)};
    check(cudaLaunchCooperativeKernel(solve_kernel, blocks, solver_block, arguments, 0, card().stream));
  }

 private:
  Session session_;
  DeviceArray<double2> partial_sums_{solver_block};
};

}  // namespace

std::unique_ptr<fluid::Backend> fluid_backend(Context& context) { return std::make_unique<Passes<GpuLoops>>(context); }

}  // namespace tessera::gpu
