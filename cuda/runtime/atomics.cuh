#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace tessera::gpu {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// Reads past the multiprocessor's own cache, so that it sees what other blocks of the running kernel have written.
template <class T>
__device__ __forceinline__ T load_fresh(const T* place) {
  return __ldcg(place);
}

/// atomicMin, skipped when it would change nothing, which spares the hot addresses.
__device__ __forceinline__ void lower(U32* place, U32 value) {
  if (value < load_fresh(place)) atomicMin(place, value);
}
__device__ __forceinline__ void lower(U64* place, U64 value) {
  auto* word = reinterpret_cast<unsigned long long*>(place);
  if (value < load_fresh(word)) atomicMin(word, value);
}
__device__ __forceinline__ void raise(U32* place, U32 value) {
  if (value > load_fresh(place)) atomicMax(place, value);
}
__device__ __forceinline__ void add(std::int64_t* place, std::int64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(place), static_cast<unsigned long long>(amount));
}

/// Union-find in which a set's root is its lowest member, for any number of threads at once.
struct SharedSets {
  U32* parents;
  int stride = 1;  ///< In words, for parents that are members of larger records.

  __device__ U32* parent_of(U32 member) const { return parents + std::int64_t{member} * stride; }

  __device__ U32 find(U32 member) const {
    U32 parent = load_fresh(parent_of(member));
    while (parent != member) {
      const U32 above = load_fresh(parent_of(parent));
      if (above != parent) *parent_of(member) = above;
      member = parent;
      parent = above;
    }
    return member;
  }

  /// Returns the root that this call hung under another, or ~0 if both were in one set already.
  __device__ U32 join(U32 a, U32 b) const {
    while (true) {
      a = find(a);
      b = find(b);
      if (a == b) return ~0U;
      if (const U32 high = max(a, b); atomicCAS(parent_of(high), high, min(a, b)) == high) return high;
    }
  }
};

}  // namespace tessera::gpu
