#include "core/base/stopwatch.hpp"
#include "cuda/gpu.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/memory.hpp"
#include "cuda/tuning.hpp"

namespace tessera::gpu {
namespace {

constexpr int chains = 8, chain_length = 4096;

void multiply_and_add(std::int64_t threads, float* sums) {
  for_each_index(threads, [=] __device__(std::int64_t i) {
    float values[chains];
    for (int chain = 0; chain < chains; ++chain) values[chain] = sums[i] + static_cast<float>(chain);
#pragma unroll 32
    for (int step = 0; step < chain_length; ++step) {
      for (float& value : values) value = fmaf(value, value, -0.5F);
    }
    for (const float value : values) sums[i] += value;
  });
}

template <class Work>
double fastest_seconds(const Work& work) {
  double fastest = INFINITY;
  for (int run = 0; run < 8; ++run) {
    const Stopwatch watch;
    for (int i = 0; i < 8; ++i) work();
    check(cudaStreamSynchronize(current_device().stream));
    fastest = std::min(fastest, watch.milliseconds() / 8000);
  }
  return fastest;
}

}  // namespace

Ceilings measure_ceilings() {
  const DeviceScope scope(usual());
  constexpr std::int64_t floats = 1 << 27;
  constexpr std::int64_t threads = 1 << 21;
  const DeviceArray<float> from(floats);
  const DeviceArray<float> to(floats);
  from.fill_bytes(0x3E);
  const double copying =
      fastest_seconds([&] { copy_bytes(to.data(), from.data(), 4 * floats, cudaMemcpyDeviceToDevice); });
  const double computing = fastest_seconds([&] { multiply_and_add(threads, to.data()); });
  return {8.0 * floats / copying, 2.0 * threads * chains * chain_length / computing};
}

std::int64_t reserved_bytes() {
  const DeviceScope scope(usual());
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(current_device().pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
  return static_cast<std::int64_t>(bytes);
}

}  // namespace tessera::gpu
