// Relaxed atomic access to plain arrays that the threads of a loop share, on either device.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

#include "core/base/host_device.hpp"

namespace tessera {

#ifdef __CUDA_ARCH__
/// The type in which CUDA's atomic functions take an integer of this size.
template <class T>
using AtomicWord = std::conditional_t<sizeof(T) == 8, unsigned long long, T>;
template <class T>
__device__ __forceinline__ AtomicWord<T>* atomic_word(T& place) {
  return reinterpret_cast<AtomicWord<T>*>(&place);
}
#endif

/// On a GPU it reads past the multiprocessor's own cache, and so sees what other blocks of the kernel have written.
template <class T>
TESSERA_HD T atomic_load(const T& place) {
#ifdef __CUDA_ARCH__
  return __ldcg(&place);
#else
  return std::atomic_ref(const_cast<T&>(place)).load(std::memory_order_relaxed);
#endif
}

template <class T>
TESSERA_HD void atomic_store(T& place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  __stcg(&place, value);
#else
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
#endif
}

/// Compare and swap: stores `value` if `place` holds `expected`. Returns what it held.
template <class T>
TESSERA_HD T atomic_cas(T& place, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(atomic_word(place), expected, value);
#else
  std::atomic_ref(place).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

/// Returns what it held before.
template <class T>
TESSERA_HD T atomic_add(T& place, std::type_identity_t<T> amount) {
#ifdef __CUDA_ARCH__
  return static_cast<T>(atomicAdd(atomic_word(place), static_cast<AtomicWord<T>>(amount)));
#else
  return std::atomic_ref(place).fetch_add(amount, std::memory_order_relaxed);
#endif
}

// These two write only if that changes something, which spares the addresses that many threads want.

template <class T>
TESSERA_HD void atomic_min(T& place, std::type_identity_t<T> value) {
  static_assert(std::is_unsigned_v<T>);
#ifdef __CUDA_ARCH__
  if (value < atomic_load(place)) atomicMin(atomic_word(place), value);
#else
  for (T seen = atomic_load(place); value < seen;) {
    if (std::atomic_ref(place).compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
  }
#endif
}

template <class T>
TESSERA_HD void atomic_max(T& place, std::type_identity_t<T> value) {
  static_assert(std::is_unsigned_v<T>);
#ifdef __CUDA_ARCH__
  if (value > atomic_load(place)) atomicMax(atomic_word(place), value);
#else
  for (T seen = atomic_load(place); value > seen;) {
    if (std::atomic_ref(place).compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
  }
#endif
}

}  // namespace tessera
