#include "core/image/buffer.hpp"

#include <atomic>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/memory_pool.hpp"

namespace tessera {
namespace {

std::atomic<MemoryPool*> image_memory = nullptr;
std::atomic<std::uint64_t> next_id = 1;

}  // namespace

void prefer_image_memory(MemoryPool* pool) { image_memory = pool; }

Buffer::Buffer(std::size_t size, Use use) : size_(size), id_(next_id++) {
  const auto bytes = static_cast<std::int64_t>(size);
  if (!host_memory().take(bytes)) {
    throw Error(text("another {} would pass the memory limit of {}", bytes_text(bytes),
                     bytes_text(host_memory().read().limit)));
  }
  for (MemoryPool* pool : {use == Use::image ? image_memory.load() : nullptr, &plain_memory()}) {
    pool_ = pool;
    if (pool) data_ = static_cast<std::byte*>(pool->allocate(size));
    if (data_) return;
  }
  host_memory().give_back(bytes);
  throw Error(text("there is not enough memory for another {}", bytes_text(bytes)));
}

Buffer::~Buffer() {
  pool_->deallocate(data_, size_);
  host_memory().give_back(static_cast<std::int64_t>(size_));
}

}  // namespace tessera
