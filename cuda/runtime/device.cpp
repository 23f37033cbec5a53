#include "cuda/runtime/device.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <future>

#include "core/base/error.hpp"
#include "core/image/memory_pool.hpp"
#include "cuda/gpu.hpp"
#include "cuda/runtime/diagnosis.hpp"

namespace tessera::gpu {
namespace {

constexpr std::size_t pinned_slab = 256 << 20;

struct Startup {
  GpuStatus status;
  Card card;
};

/// Pinned memory moves ten times as fast as other memory, but cannot be swapped out, so it is kept to a quarter of RAM.
MemoryPool& pinned_memory() {
  static const auto limit = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE));
  static std::map<void*, std::size_t>& slabs = *new std::map<void*, std::size_t>;  // Guarded by the pool's lock.
  const auto acquire = [](std::size_t bytes) -> void* {
    std::size_t held = bytes;
    for (const auto& slab : slabs) held += slab.second;
    if (held > limit || !status().available) return nullptr;
    void* memory = nullptr;
    if (cudaMallocHost(&memory, bytes) != cudaSuccess) {
      cudaGetLastError();  // Ordinary memory will do.
      return nullptr;
    }
    slabs[memory] = bytes;
    return memory;
  };
  const auto release = [](void* memory) {
    slabs.erase(memory);
    if (cudaFreeHost(memory) != cudaSuccess) cudaGetLastError();  // Only once the card is lost or the process ends.
  };
  static auto& pool = *new MemoryPool({acquire, release}, pinned_slab, limit / 2);
  return pool;
}

Startup open_card() {
  int driver = 0, count = 0;
  check(cudaDriverGetVersion(&driver));
  if (const std::string problem = driver_problem(driver, CUDART_VERSION); !problem.empty()) throw Error(problem);
  const cudaError_t listed = cudaGetDeviceCount(&count);
  if (listed == cudaErrorNoDevice) throw Error("no NVIDIA GPU was found");
  check(listed);

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  Card card;
  card.multiprocessors = properties.multiProcessorCount;
  if (properties.major * 10 + properties.minor < 75) {
    throw Error(text("the {} is too old: Tessera needs compute capability 7.5 or later", properties.name));
  }
  check(cudaStreamCreateWithFlags(&card.stream, cudaStreamNonBlocking));
  check(launch_probe(card.stream));
  check(cudaEventCreate(&card.before));
  check(cudaEventCreate(&card.after));

  // The pool keeps what is freed, and starts with enough for an ordinary scan.
  check(cudaDeviceGetDefaultMemPool(&card.pool, 0));
  std::uint64_t keep = UINT64_MAX;
  check(cudaMemPoolSetAttribute(card.pool, cudaMemPoolAttrReleaseThreshold, &keep));
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  card.memory = static_cast<std::int64_t>(free);
  void* reserve = nullptr;
  check(cudaMallocAsync(&reserve, std::min<std::size_t>(free / 8, 1 << 30), card.stream));
  check(cudaFreeAsync(reserve, card.stream));
  check(cudaStreamSynchronize(card.stream));
  const std::string details =
      text("{}, compute capability {}.{}, driver for CUDA {}.{}", bytes_text(static_cast<std::int64_t>(total)),
           properties.major, properties.minor, driver / 1000, driver % 1000 / 10);
  return {{true, properties.name, {}, details}, card};
}

const std::shared_future<Startup>& startup() {
  static const std::shared_future<Startup> started = [] {
    // Otherwise each kernel is loaded on first use, inside a timed run.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);  // NOLINT(concurrency-mt-unsafe): see start()
    prefer_image_memory(&pinned_memory());
    return std::async(std::launch::async, []() -> Startup {
      try {
        return open_card();
      } catch (const Error& error) {
        return {{false, {}, error.what()}, {}};
      }
    });
  }();
  return started;
}

}  // namespace

void check(cudaError_t result, std::source_location where) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, or the next launch would report it as its own.
  if (result == cudaErrorMemoryAllocation) throw GpuOutOfMemory("the GPU ran out of memory");
  throw Error(text("the GPU failed: {} ({}:{})", cudaGetErrorString(result),
                   std::filesystem::path(where.file_name()).filename().string(), where.line()));
}

void start() { startup(); }

void reserve_pinned_memory() {
  constexpr std::size_t bytes = 2 * pinned_slab;
  if (void* memory = pinned_memory().allocate(bytes)) pinned_memory().deallocate(memory, bytes);
}

const GpuStatus& status() { return startup().get().status; }

const Card& card() {
  if (!status().available) throw Error("cannot run on a GPU: " + status().reason);
  return startup().get().card;
}

}  // namespace tessera::gpu
