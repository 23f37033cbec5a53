#include "cuda/runtime/memory.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::gpu {
namespace {

/// Null if the GPU or its limit has no room.
void* try_allocate(CudaDevice& on, std::size_t size) {
  if (!on.memory().take(static_cast<std::int64_t>(size))) return nullptr;
  void* memory = nullptr;
  const cudaError_t result = cudaMallocFromPoolAsync(&memory, size, on.pool, on.stream);
  if (result == cudaSuccess) return memory;
  on.memory().give_back(static_cast<std::int64_t>(size));
  if (result != cudaErrorMemoryAllocation) check(result);
  cudaGetLastError();
  return nullptr;
}

}  // namespace

DeviceBytes::DeviceBytes(std::size_t size) : device_(&current_device()), size_(size) {
  if (size == 0) return;
  data_ = try_allocate(*device_, size);
  if (!data_) {
    device_->forget_images();
    check(cudaStreamSynchronize(device_->stream));
    check(cudaMemPoolTrimTo(device_->pool, 0));
    data_ = try_allocate(*device_, size);
  }
  if (!data_) {
    throw GpuOutOfMemory(text("the GPU has too little free memory; the task needs over {}",
                              bytes_text(device_->memory().read().in_use + static_cast<std::int64_t>(size))));
  }
}

DeviceBytes& DeviceBytes::operator=(DeviceBytes&& other) noexcept {
  std::swap(device_, other.device_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

DeviceBytes::~DeviceBytes() {
  if (!data_) return;
  device_->memory().give_back(static_cast<std::int64_t>(size_));
  // This fails only after an error that poisons the GPU, which the next checked call reports.
  if (cudaFreeAsync(data_, device_->stream) != cudaSuccess) cudaGetLastError();
}

void copy_bytes(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  if (size == 0) return;
  check(cudaMemcpyAsync(to, from, size, kind, current_device().stream));
  if (kind == cudaMemcpyDeviceToHost) check(cudaStreamSynchronize(current_device().stream));
}

std::int64_t room_for(std::int64_t bytes) {
  if (const std::int64_t room = current_device().memory_left(bytes); bytes <= room) return room;
  current_device().forget_images();
  return current_device().memory_left(bytes);
}

void require_room(std::int64_t bytes) {
  if (const std::int64_t room = room_for(bytes); bytes > room) {
    const std::int64_t held = current_device().memory().read().in_use;
    throw GpuOutOfMemory(text("the GPU has too little free memory; the task needs {} and may take {}",
                              bytes_text(held + bytes), bytes_text(held + room)));
  }
  current_device().memory().announce(bytes);
}

}  // namespace tessera::gpu
