// What the benchmark needs to know of the GPU, and what it sweeps.
#pragma once

#include <cstdint>

namespace tessera::gpu {

/// For kernels that visit a large grid. It is the winner of the benchmark's sweep, and results do not depend on it.
inline int voxels_per_thread = 16;

struct Ceilings {
  double bytes_per_second = 0;       ///< Read plus written, in a large copy.
  double operations_per_second = 0;  ///< In single precision; a fused multiply-add is two.
};

Ceilings measure_ceilings();

/// The bytes that the GPU's pool holds from the driver, in use or not.
std::int64_t reserved_bytes();

}  // namespace tessera::gpu
