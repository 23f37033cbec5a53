#pragma once

// CUB's device-wide algorithms, compiled once because each takes long.

#include "cuda/runtime/memory.hpp"

namespace tessera::gpu {

/// The first `count` keys, in ascending order.
DeviceArray<std::uint64_t> sorted(const std::uint64_t* keys, std::int64_t count);
DeviceArray<float> sorted(const float* keys, std::int64_t count);

/// Replaces each of `count` values by the sum of those before it.
void exclusive_sum(std::uint32_t* values, std::int64_t count);

}  // namespace tessera::gpu
