// What a program that runs many tasks pays for once, so that no run does.
#include <unistd.h>

#include <cstdlib>

#include "cuda/gpu.hpp"
#include "cuda/runtime/memory.hpp"

namespace tessera::gpu {
namespace {

constexpr std::size_t pinned_slab = 256 << 20;

/// Pinned memory moves ten times as fast as other memory, but cannot be swapped out, so it is kept to a quarter of RAM.
MemoryPool& pinned_memory() {
  static const auto limit = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE));
  static std::map<void*, std::size_t>& slabs = *new std::map<void*, std::size_t>;  // Guarded by the pool's lock.
  const auto acquire = [](std::size_t bytes) -> void* {
    std::size_t held = bytes;
    for (const auto& slab : slabs) held += slab.second;
    if (held > limit || !usual()->status().available) return nullptr;
    void* memory = nullptr;
    if (cudaHostAlloc(&memory, bytes, cudaHostAllocPortable) != cudaSuccess) {
      cudaGetLastError();  // Ordinary memory will do.
      return nullptr;
    }
    slabs[memory] = bytes;
    return memory;
  };
  const auto release = [](void* memory) {
    slabs.erase(memory);
    if (cudaFreeHost(memory) != cudaSuccess) cudaGetLastError();  // Only once the GPU is lost or the process ends.
  };
  static auto& pool = *new MemoryPool({acquire, release}, pinned_slab, limit / 2);
  return pool;
}

}  // namespace

void start() {
  // Otherwise each kernel is loaded on first use, inside a timed run.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);  // NOLINT(concurrency-mt-unsafe): see the header
  current_host_memory()->for_images = &pinned_memory();
  usual()->start();
}

void prefer_quick_start() {
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);  // NOLINT(concurrency-mt-unsafe): see the header
}

void reserve_pinned_memory() {
  if (!usual()->status().available) return;
  constexpr std::size_t bytes = 2 * pinned_slab;
  if (void* memory = pinned_memory().allocate(bytes)) pinned_memory().deallocate(memory, bytes);
  // The GPU's pool likewise starts with enough for an ordinary scan.
  const DeviceScope scope(usual());
  const DeviceBytes reserve(std::min<std::int64_t>(current_device().memory_left() / 8, 1 << 30));
}

}  // namespace tessera::gpu
