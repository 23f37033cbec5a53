#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "cuda/runtime/algorithms.hpp"

namespace tessera::gpu {
namespace {

/// CUB is called once to ask how much memory it needs, and once more to work.
template <class Call>
void with_scratch(const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  const DeviceBytes scratch(bytes + 1);
  check(call(scratch.data(), bytes));
}

template <class Key>
DeviceArray<Key> radix_sorted(const Key* keys, std::int64_t count) {
  DeviceArray<Key> result(count);
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, result.data(), static_cast<std::uint32_t>(count), 0,
                                          8 * sizeof(Key), current_device().stream);
  });
  return result;
}

}  // namespace

DeviceArray<std::uint64_t> sorted(const std::uint64_t* keys, std::int64_t count) { return radix_sorted(keys, count); }

DeviceArray<float> sorted(const float* keys, std::int64_t count) { return radix_sorted(keys, count); }

void exclusive_sum(std::uint32_t* values, std::int64_t count) {
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, static_cast<std::uint32_t>(count),
                                         current_device().stream);
  });
}

}  // namespace tessera::gpu
