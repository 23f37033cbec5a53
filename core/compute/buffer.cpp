#include "core/compute/buffer.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"

namespace tessera {
namespace {

std::atomic<std::uint64_t> next_id = 1;

}  // namespace

Buffer::Buffer(std::size_t size, Use use) : size_(size), id_(next_id++), memory_(current_host_memory()) {
  allocate(use);
}

Buffer::Buffer(std::size_t size, std::shared_ptr<const GpuBytes> on_gpu, Tenure tenure)
    : size_(size),
      tenure_(tenure),
      id_(next_id++),
      memory_(current_host_memory()),
      on_host_(false),
      on_gpu_(std::move(on_gpu)) {}

Buffer::Buffer(std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
    : size_(bytes.size()),
      tenure_(Tenure::borrowed),
      id_(next_id++),
      owner_(std::move(owner)),
      data_(const_cast<std::byte*>(bytes.data())) {}

Buffer::~Buffer() {
  if (!pool_) return;
  pool_->deallocate(data_, size_);
  memory_->meter.give_back(static_cast<std::int64_t>(size_));
}

std::shared_ptr<const GpuBytes> Buffer::on_gpu() const {
  const std::scoped_lock lock(fetching_);
  return on_gpu_;
}

void Buffer::expect_changes() const {
  if (on_gpu()) on_host_ = false;
}

void Buffer::allocate(Use use) const {
  const auto bytes = static_cast<std::int64_t>(size_);
  Meter& meter = memory_->meter;
  if (!meter.take(bytes))
    throw OutOfMemory(text("another {} would pass the memory limit of {}; raise it, or work on a part of the image",
                           bytes_text(bytes), bytes_text(meter.read().limit)));
  for (MemoryPool* pool : {use == Use::image ? memory_->for_images.load() : nullptr, &memory_->plain}) {
    if (pool) data_ = static_cast<std::byte*>(pool->allocate(size_));
    if (!data_) continue;
    pool_ = pool;
    return;
  }
  meter.give_back(bytes);
  throw Error(text("there is not enough memory for another {}", bytes_text(bytes)));
}

std::byte* Buffer::fetch() const {
  const std::scoped_lock lock(fetching_);
  if (on_host()) return data_;
  if (!data_) allocate(Use::image);
  if (on_gpu_) on_gpu_->copy_to_host({data_, size_});
  // From now on the host has the original, and the GPU may drop its copy when it needs room.
  if (!borrowed()) on_gpu_.reset();
  on_host_.store(true, std::memory_order_release);
  return data_;
}

}  // namespace tessera
