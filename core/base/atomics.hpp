#pragma once

// Relaxed atomic access to plain arrays that the pieces of a parallel loop share.

#include <atomic>

namespace tessera {

template <class T>
T load_shared(T& place) {
  return std::atomic_ref(place).load(std::memory_order_relaxed);
}

template <class T>
void store_shared(T& place, T value) {
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
}

template <class T>
T add_shared(T& place, T amount) {
  return std::atomic_ref(place).fetch_add(amount, std::memory_order_relaxed);
}

/// Lowers `place` to `value` unless it is as low already.
template <class T>
void lower_shared(T& place, T value) {
  for (T seen = load_shared(place); value < seen;) {
    if (std::atomic_ref(place).compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
  }
}

}  // namespace tessera
