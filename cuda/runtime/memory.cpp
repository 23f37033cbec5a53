#include "cuda/runtime/memory.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "cuda/gpu.hpp"

namespace tessera::gpu {
namespace {

struct Residents {
  struct Entry {
    std::weak_ptr<Buffer> buffer;
    std::uint64_t revision = 0;
    std::shared_ptr<Resident> copy;
  };

  std::recursive_mutex mutex;
  /// By buffer id and the stretch of it that the image covers.
  std::map<std::tuple<std::uint64_t, const std::byte*, std::size_t>, Entry> entries;
};

Residents& residents() {
  // Never destroyed: the CUDA runtime may be gone by then.
  static auto& all = *new Residents;
  return all;
}

void* try_allocate(std::size_t size) {
  cudaStream_t stream = card().stream;
  if (!device_memory().take(static_cast<std::int64_t>(size))) return nullptr;
  void* memory = nullptr;
  const cudaError_t result = cudaMallocAsync(&memory, size, stream);
  if (result == cudaSuccess) return memory;
  device_memory().give_back(static_cast<std::int64_t>(size));
  if (result != cudaErrorMemoryAllocation) check(result);
  cudaGetLastError();
  return nullptr;
}

std::int64_t memory_left() {
  const Meter::Reading meter = device_memory().read();
  return std::min(meter.limit, card().memory) - meter.in_use;
}

}  // namespace

DeviceBytes::DeviceBytes(std::size_t size) : size_(size) {
  if (size == 0) return;
  data_ = try_allocate(size);
  if (!data_) {
    forget_images();
    check(cudaStreamSynchronize(card().stream));
    check(cudaMemPoolTrimTo(card().pool, 0));
    data_ = try_allocate(size);
  }
  if (!data_) {
    throw GpuOutOfMemory(text("the GPU has too little free memory; the task needs over {}",
                              bytes_text(device_memory().read().in_use + static_cast<std::int64_t>(size))));
  }
}

DeviceBytes& DeviceBytes::operator=(DeviceBytes&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

DeviceBytes::~DeviceBytes() {  // NOLINT(bugprone-exception-escape): card() throws only where nothing was allocated
  if (!data_) return;
  device_memory().give_back(static_cast<std::int64_t>(size_));
  // This fails only after an error that poisons the card, which the next checked call reports.
  if (cudaFreeAsync(data_, card().stream) != cudaSuccess) cudaGetLastError();
}

void copy_bytes(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  if (size == 0) return;
  check(cudaMemcpyAsync(to, from, size, kind, card().stream));
  if (kind == cudaMemcpyDeviceToHost) check(cudaStreamSynchronize(card().stream));
}

std::shared_ptr<Resident> resident_for(const Image& image) {
  const std::scoped_lock lock(residents().mutex);
  auto& entries = residents().entries;
  std::erase_if(entries, [](const auto& entry) { return entry.second.buffer.expired(); });
  const Buffer& buffer = *image.buffer();
  const std::tuple key{buffer.id(), image.bytes().data(), image.bytes().size()};
  if (const auto found = entries.find(key); found != entries.end() && found->second.revision == buffer.revision()) {
    return found->second.copy;
  }
  auto copy = std::make_shared<Resident>(DeviceBytes(image.bytes().size()));
  entries[key] = {image.buffer(), buffer.revision(), copy};
  return copy;
}

void forget_images() {
  const std::scoped_lock lock(residents().mutex);
  std::erase_if(residents().entries, [](const auto& entry) { return entry.second.copy.use_count() == 1; });
}

Meter& device_memory() {
  static auto& meter = *new Meter;
  return meter;
}

std::int64_t room_for(std::int64_t bytes) {
  if (bytes > memory_left()) forget_images();
  return memory_left();
}

void require_room(std::int64_t bytes) {
  if (const std::int64_t room = room_for(bytes); bytes > room) {
    const std::int64_t held = device_memory().read().in_use;
    throw GpuOutOfMemory(text("the GPU has too little free memory; the task needs {} and may take {}",
                              bytes_text(held + bytes), bytes_text(held + room)));
  }
  device_memory().announce(bytes);
}

}  // namespace tessera::gpu
