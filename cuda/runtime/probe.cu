#include "cuda/runtime/device.hpp"

namespace tessera::gpu {
namespace {

__global__ void probe() {}

}  // namespace

cudaError_t launch_probe(cudaStream_t stream) {
  probe<<<1, 1, 0, stream>>>();
  return cudaGetLastError();
}

}  // namespace tessera::gpu
