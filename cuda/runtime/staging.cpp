#include "cuda/runtime/staging.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "cuda/runtime/device.hpp"

namespace tessera::gpu {

namespace {

constexpr std::size_t buffer_bytes = 8 << 20;
/// A smaller copy does not repay pinning the buffers.
constexpr std::size_t least_staged = 64 << 20;
constexpr std::int64_t page = 4096, huge_page = 2 << 20;

bool is_pinned(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address));
  return attributes.type != cudaMemoryTypeUnregistered;
}

/// Has all threads take the page faults of memory that is about to be overwritten.
void touch_pages(std::byte* memory, std::size_t size) {
  parallel_for(static_cast<std::int64_t>(size), huge_page, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; at += page) memory[at] = {};
  });
}

}  // namespace

Staging::~Staging() {
  if (buffers_) cudaFreeHost(buffers_);
}

bool Staging::has_buffers() {
  if (!buffers_ && cudaHostAlloc(&buffers_, 2 * buffer_bytes, cudaHostAllocPortable) != cudaSuccess) {
    cudaGetLastError();
    buffers_ = nullptr;
  }
  return buffers_ != nullptr;
}

std::byte* Staging::buffer_for(std::size_t offset) const {
  return static_cast<std::byte*>(buffers_) + offset % (2 * buffer_bytes);
}

void Staging::upload(std::byte* to, const std::byte* from, std::size_t size, cudaStream_t stream) const {
  for (std::size_t at = 0; at < size; at += buffer_bytes) {
    const std::size_t count = std::min(buffer_bytes, size - at);
    parallel_copy(buffer_for(at), from + at, static_cast<std::int64_t>(count));
    check(cudaStreamSynchronize(stream));
    check(cudaMemcpyAsync(to + at, buffer_for(at), count, cudaMemcpyHostToDevice, stream));
  }
}

void Staging::download(std::byte* to, const std::byte* from, std::size_t size, cudaStream_t stream) const {
  const auto count_at = [&](std::size_t at) { return std::min(buffer_bytes, size - at); };
  const auto send_for = [&](std::size_t at) {
    check(cudaMemcpyAsync(buffer_for(at), from + at, count_at(at), cudaMemcpyDeviceToHost, stream));
  };
  send_for(0);
  for (std::size_t at = 0; at < size; at += buffer_bytes) {
    check(cudaStreamSynchronize(stream));
    if (at + buffer_bytes < size) send_for(at + buffer_bytes);
    parallel_copy(to + at, buffer_for(at), static_cast<std::int64_t>(count_at(at)));
  }
}

void Staging::copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  const bool uploads = kind == cudaMemcpyHostToDevice;
  const bool threads_help = size > 2 * huge_page && threads_in_use() > 1 && !is_pinned(uploads ? from : to);
  if (threads_help && !uploads) touch_pages(static_cast<std::byte*>(to), size);
  std::unique_lock lock(mutex_, std::defer_lock);
  if (threads_help && size >= least_staged) lock.lock();
  if (!lock || !has_buffers()) {
    check(cudaMemcpyAsync(to, from, size, kind, stream));
  } else if (uploads) {
    upload(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), size, stream);
  } else {
    download(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), size, stream);
  }
  check(cudaStreamSynchronize(stream));
}

}  // namespace tessera::gpu
