#pragma once

#include "core/methods/voxels/atomics.hpp"
#include "core/methods/voxels/fine_sums.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {

template <class Body>
__global__ void each_row_kernel(Extent size, const __grid_constant__ Body body) {
  if (thread_index() < size.rows()) body(size.row_start(thread_index()));
}

template <class Step>
__global__ void add_up_kernel(std::int64_t* total, const __grid_constant__ Step step) {
  const auto body = step.begin();
  const std::int64_t first = std::int64_t{blockIdx.x} * voxels::sum_block + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int turn = 0; turn < voxels::sum_turns; ++turn) sum += body(first + turn * voxels::sum_lanes);
  const std::int64_t amount = warp_sum(voxels::as_fine_amount(sum));
  if (lane() == 0 && amount != 0) voxels::add_to(*total, amount);
}

/// The card's twin of voxels::CpuLoops, which says what each member does.
class VoxelLoops : public CardArrays {
 public:
  explicit VoxelLoops(Context& context) : session_(context) {}
  Context& context() const { return session_.context(); }

  static void require(std::int64_t working_bytes, std::int64_t input_bytes) {
    require_room(working_bytes + input_bytes);
  }

  SampleView upload(const Image& image) { return session_.upload(image); }
  template <class T>
  void hand_over(Array<T> array, Image& to) {
    session_.hand_over(std::move(array), to);
  }

  /// Rows are few, so small blocks spread them over more of the card.
  template <class Body>
  static void each_row(Extent size, const Body& body) {
    constexpr int threads = 64;
    launch(each_row_kernel<Body>, ceil_div<std::int64_t>(size.rows(), threads), threads, size, body);
  }

  template <class Body>
  static void each(Extent size, const Body& body) {
    for_each_voxel(size, body);
  }

  template <class Step>
  static void add_up(std::int64_t count, std::int64_t* total, const Step& step) {
    launch(add_up_kernel<Step>, count / voxels::sum_block, voxels::sum_lanes, total, step);
  }

 private:
  Session session_;
};

}  // namespace tessera::gpu
