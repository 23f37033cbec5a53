#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/image/image.hpp"
#include "cuda/runtime/device.hpp"

namespace tessera::gpu {

/// Pooled memory on the current GPU, taken and given back in the order of its stream. The GPU must outlive it.
class DeviceBytes {
 public:
  DeviceBytes() = default;
  /// Drops images that earlier runs left on the GPU before it gives up with GpuOutOfMemory.
  explicit DeviceBytes(std::size_t size);
  DeviceBytes(DeviceBytes&& other) noexcept { *this = std::move(other); }
  DeviceBytes& operator=(DeviceBytes&& other) noexcept;
  ~DeviceBytes();

  void* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  CudaDevice* device_ = nullptr;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Copies within the stream's order. A copy to the host has arrived when this returns.
void copy_bytes(void* to, const void* from, std::size_t size, cudaMemcpyKind kind);

/// An uninitialised array on the GPU. Its own copies are for control data and count as compute time; images go
/// through a Session.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::int64_t count) : bytes_(count * sizeof(T)) {}
  explicit DeviceArray(std::span<const T> values) : bytes_(values.size_bytes()) {
    copy_bytes(data(), values.data(), values.size_bytes(), cudaMemcpyHostToDevice);
  }
  static DeviceArray holding(const T& value) { return DeviceArray(std::span(&value, 1)); }

  T* data() const { return static_cast<T*>(bytes_.data()); }
  std::int64_t size() const { return static_cast<std::int64_t>(bytes_.size() / sizeof(T)); }

  /// Gives up the memory.
  DeviceBytes release() && { return std::move(bytes_); }

  void fill_bytes(int byte) const {
    if (size() > 0) check(cudaMemsetAsync(data(), byte, bytes_.size(), current_device().stream));
  }
  T read(std::int64_t index = 0) const {
    T value;
    copy_bytes(&value, data() + index, sizeof(T), cudaMemcpyDeviceToHost);
    return value;
  }
  std::vector<T> read_all() const {
    std::vector<T> values(size());
    copy_bytes(values.data(), data(), bytes_.size(), cudaMemcpyDeviceToHost);
    return values;
  }

 private:
  DeviceBytes bytes_;
};

/// The bytes left on the GPU and under the limit. Images of earlier runs go if this many would not fit beside them.
std::int64_t room_for(std::int64_t bytes);

/// Throws GpuOutOfMemory, with both amounts, unless there is room for this much more.
void require_room(std::int64_t bytes);

}  // namespace tessera::gpu
