// The least that any program on the GPU takes.
#include <cuda_runtime.h>

namespace {

__global__ void nothing() {}

}  // namespace

int main() {
  nothing<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
