#pragma once

#include "cuda/tuning.hpp"

namespace tessera::bench {

using gpu::Ceilings;

/// What this many threads reach in a large copy, and in nothing but multiply-adds.
Ceilings cpu_ceilings(int threads);

}  // namespace tessera::bench
