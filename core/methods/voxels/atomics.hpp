#pragma once

// Access to cells that other voxels of a loop use too, on either device.

#include <cstdint>

#include "core/base/atomics.hpp"
#include "core/base/host_device.hpp"

namespace tessera::voxels {

#ifdef __CUDA_ARCH__
TESSERA_HD std::uint32_t peek(std::uint32_t& place) { return __ldcg(&place); }
TESSERA_HD void poke(std::uint32_t& place, std::uint32_t value) { __stcg(&place, value); }
TESSERA_HD bool replace(std::uint32_t& place, std::uint32_t old, std::uint32_t value) {
  return atomicCAS(&place, old, value) == old;
}
TESSERA_HD void add_to(std::uint32_t& place, std::uint32_t amount) { atomicAdd(&place, amount); }
TESSERA_HD void add_to(std::int64_t& place, std::int64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&place), static_cast<unsigned long long>(amount));
}
TESSERA_HD void raise_to(std::uint32_t& place, std::uint32_t value) {
  if (peek(place) < value) atomicMax(&place, value);
}
#else
TESSERA_HD std::uint32_t peek(std::uint32_t& place) { return load_shared(place); }
TESSERA_HD void poke(std::uint32_t& place, std::uint32_t value) { store_shared(place, value); }
/// Stores `value` if `place` still holds `old`, and returns whether it did.
TESSERA_HD bool replace(std::uint32_t& place, std::uint32_t old, std::uint32_t value) {
  return std::atomic_ref(place).compare_exchange_strong(old, value, std::memory_order_relaxed);
}
TESSERA_HD void add_to(std::uint32_t& place, std::uint32_t amount) { add_shared(place, amount); }
TESSERA_HD void add_to(std::int64_t& place, std::int64_t amount) { add_shared(place, amount); }
TESSERA_HD void raise_to(std::uint32_t& place, std::uint32_t value) {
  for (std::uint32_t seen = peek(place); seen < value && !replace(place, seen, value);) seen = peek(place);
}
#endif

}  // namespace tessera::voxels
