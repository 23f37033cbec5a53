#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <source_location>

namespace tessera::gpu {

/// Throws GpuOutOfMemory or Error unless the call succeeded.
void check(cudaError_t result, std::source_location where = std::source_location::current());

/// The card in use. Its handles live as long as the process, whose end releases them.
struct Card {
  cudaStream_t stream = nullptr;
  cudaMemPool_t pool = nullptr;
  cudaEvent_t before = nullptr, after = nullptr;
  int multiprocessors = 0;
  std::int64_t memory = 0;  ///< The bytes that were free at start-up.
};

/// Waits for start-up, and throws Error if there is no usable GPU.
const Card& card();

/// Runs an empty kernel, which fails if the program holds no code for this card.
cudaError_t launch_probe(cudaStream_t stream);

}  // namespace tessera::gpu
