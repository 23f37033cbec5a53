#pragma once

/// Marks per-element mathematics that the CPU loops and the CUDA kernels share.
#ifdef __CUDACC__
#define TESSERA_HD __host__ __device__ __forceinline__
#else
#define TESSERA_HD inline
#endif

/// Marks a lambda that is the body of a loop on whichever device its file is compiled for.
#ifdef __CUDACC__
#define TESSERA_BODY __device__
#else
#define TESSERA_BODY
#endif

/// Keeps small arrays in GPU registers, which needs every index to be a constant.
#ifdef __CUDA_ARCH__
#define TESSERA_UNROLL _Pragma("unroll")
#else
#define TESSERA_UNROLL
#endif

namespace tessera {

template <class T>
TESSERA_HD constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace tessera
