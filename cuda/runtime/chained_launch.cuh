// For long chains of short kernels. From Hopper on, each is made ready while the one before it still runs.
#pragma once

#include "cuda/runtime/launch.cuh"

namespace tessera::gpu {

/// What a kernel of `launch_chained` must call before it touches any memory.
__device__ __forceinline__ void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// As `launch`.
template <class... Parameters, class... Arguments>
void launch_chained(void (*kernel)(Parameters...), std::int64_t blocks, dim3 threads, const Arguments&... arguments) {
  if (blocks == 0) return;
  // A new GPU may be running code that was compiled for an old one, which does not wait.
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel));
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t how{dim3(static_cast<unsigned>(blocks)), threads, 0, launch_stream(), &early,
                               compiled.ptxVersion >= 90 ? 1U : 0U};
  check(cudaLaunchKernelEx(&how, kernel, arguments...));
}

}  // namespace tessera::gpu
