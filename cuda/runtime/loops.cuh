#pragma once

#include "core/compute/atomics.hpp"
#include "core/compute/fine_sums.hpp"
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
  const std::int64_t first = std::int64_t{blockIdx.x} * compute::sum_block + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int turn = 0; turn < compute::sum_turns; ++turn) sum += body(first + turn * compute::sum_lanes);
  const std::int64_t amount = warp_sum(compute::as_fine_amount(sum));
  if (lane() == 0 && amount != 0) atomic_add(*total, amount);
}

/// The GPU's twin of compute::HostLoops, which says what each member does.
class GpuLoops {
 public:
  template <class T>
  using Array = DeviceArray<T>;
  static constexpr bool on_host = false;

  explicit GpuLoops(Context& context) : session_(context) {}
  Context& context() const { return session_.context(); }

  static void require(std::int64_t working_bytes, std::int64_t input_bytes, std::int64_t /*result_bytes*/ = 0) {
    require_room(working_bytes + input_bytes);
  }

  SampleView upload(const Image& image) { return session_.upload(image); }
  template <class T>
  void hand_over(Array<T> array, Image& to) {
    session_.hand_over(std::move(array), to);
  }

  void fill(Image& image, const auto& make) {
    Array<std::byte> bytes(static_cast<std::int64_t>(image.byte_count()));
    make(bytes.data());
    hand_over(std::move(bytes), image);
  }
  static void read(const void* from, void* to, std::size_t bytes) {
    copy_bytes(to, from, bytes, cudaMemcpyDeviceToHost);
  }
  static void write(const void* from, void* to, std::size_t bytes) {
    copy_bytes(to, from, bytes, cudaMemcpyHostToDevice);
  }
  template <class T>
  static void clear(const Array<T>& array) {
    array.fill_bytes(0);
  }
  static void set_bytes(std::byte* to, std::int64_t count, int value) {
    check(cudaMemsetAsync(to, value, count, launch_stream()));
  }

  /// Rows are few, so small blocks spread them over more of the GPU.
  template <class Body>
  static void each_row(Extent size, const Body& body) {
    constexpr int threads = 64;
    launch(each_row_kernel<Body>, ceil_div<std::int64_t>(size.rows(), threads), threads, size, body);
  }

  template <class Body>
  static void each(Extent size, const Body& body, int /*cost*/ = 1) {
    for_each_voxel(size, body);
  }

  template <class Step>
  static void add_up(std::int64_t count, std::int64_t* total, const Step& step) {
    launch(add_up_kernel<Step>, count / compute::sum_block, compute::sum_lanes, total, step);
  }

 private:
  Session session_;
};

}  // namespace tessera::gpu
