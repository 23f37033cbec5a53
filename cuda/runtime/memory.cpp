#include "cuda/runtime/memory.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "cuda/gpu.hpp"

namespace tessera::gpu {
namespace {

std::atomic<std::size_t> bytes_in_use = 0, byte_limit = 0;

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
  if (byte_limit > 0 && bytes_in_use + size > byte_limit) return nullptr;
  void* memory = nullptr;
  try {
    check(cudaMallocAsync(&memory, size, card().stream));
  } catch (const GpuOutOfMemory&) {
    return nullptr;
  }
  return memory;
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
    throw GpuOutOfMemory(text("the GPU has too little free memory; the task needs over {} MB",
                              count_text(static_cast<std::int64_t>((bytes_in_use + size) / 1'000'000))));
  }
  bytes_in_use += size;
}

DeviceBytes& DeviceBytes::operator=(DeviceBytes&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

DeviceBytes::~DeviceBytes() {  // NOLINT(bugprone-exception-escape): card() throws only where nothing was allocated
  if (!data_) return;
  bytes_in_use -= size_;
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

void limit_memory(std::size_t bytes) { byte_limit = bytes; }

}  // namespace tessera::gpu
