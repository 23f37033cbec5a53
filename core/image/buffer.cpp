#include "core/image/buffer.hpp"

#include <atomic>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/memory_pool.hpp"

namespace tessera {
namespace {

std::atomic<MemoryPool*> image_memory = nullptr;
std::atomic<std::uint64_t> next_id = 1;

}  // namespace

void prefer_image_memory(MemoryPool* pool) { image_memory = pool; }

Buffer::Buffer(std::size_t size, Use use) : size_(size), id_(next_id++) {
  for (MemoryPool* pool : {use == Use::image ? image_memory.load() : nullptr, &plain_memory()}) {
    pool_ = pool;
    if (pool) data_ = static_cast<std::byte*>(pool->allocate(size));
    if (data_) return;
  }
  throw Error(text("there is not enough memory for another {:.1f} GB", static_cast<double>(size) / 1e9));
}

Buffer::~Buffer() { pool_->deallocate(data_, size_); }

}  // namespace tessera
