#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <mutex>

namespace tessera::gpu {

/// Copies between a GPU and host memory of any kind. The driver moves ordinary memory on one thread, and meets its page
/// faults one by one. So a large copy goes through two small pinned buffers in turn, which all threads fill or empty.
class Staging {
 public:
  Staging() = default;
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// The bytes have arrived when this returns. Any thread may call it.
  void copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind, cudaStream_t stream);

 private:
  /// Returns false if no pinned memory is to be had.
  bool has_buffers();
  std::byte* buffer_for(std::size_t offset) const;
  void upload(std::byte* to, const std::byte* from, std::size_t size, cudaStream_t stream) const;
  void download(std::byte* to, const std::byte* from, std::size_t size, cudaStream_t stream) const;

  std::mutex mutex_;
  void* buffers_ = nullptr;
};

}  // namespace tessera::gpu
