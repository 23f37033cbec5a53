#include "core/cpu/memory_pool.hpp"

#include <algorithm>
#include <cstdlib>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "core/base/host_device.hpp"

namespace tessera {
namespace {

constexpr std::size_t huge_page = 2 << 20;

// AddressSanitizer sees a slab as one allocation, so it is told which parts are out, and each piece gets a guard.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t guard_bytes = 256;
void forbid(void* memory, std::size_t bytes) { ASAN_POISON_MEMORY_REGION(memory, bytes); }
void permit(void* memory, std::size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(memory, bytes); }
#else
constexpr std::size_t guard_bytes = 0;
void forbid(void* /*memory*/, std::size_t /*bytes*/) {}
void permit(void* /*memory*/, std::size_t /*bytes*/) {}
#endif

std::size_t round_up(std::size_t bytes, std::size_t step) {
  return ceil_div(std::max<std::size_t>(bytes, 1), step) * step;
}

std::size_t piece_size(std::size_t bytes) { return round_up(bytes + guard_bytes, 256); }

void* acquire_plain(std::size_t bytes) {
  void* memory = std::aligned_alloc(huge_page, bytes);
#ifdef MADV_HUGEPAGE
  if (memory) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace

MemoryPool::MemoryPool(Source source, std::size_t slab_size, std::size_t idle_limit)
    : source_(std::move(source)), slab_size_(slab_size), idle_limit_(idle_limit) {}

MemoryPool::~MemoryPool() { trim(0); }

void* MemoryPool::allocate(std::size_t wanted) {
  const std::size_t bytes = piece_size(wanted);
  const std::scoped_lock lock(mutex_);
  auto best = free_.end();
  for (auto range = free_.begin(); range != free_.end(); ++range) {
    if (range->second >= bytes && (best == free_.end() || range->second < best->second)) best = range;
  }
  if (best == free_.end()) {
    const std::size_t size = round_up(std::max(bytes, slab_size_), huge_page);
    void* slab = source_.acquire(size);
    if (!slab) {
      trim(0);
      slab = source_.acquire(size);
    }
    if (!slab) return nullptr;
    forbid(slab, size);
    slabs_.emplace(static_cast<std::byte*>(slab), size);
    best = free_.emplace(static_cast<std::byte*>(slab), size).first;
  }
  const auto [start, size] = *best;
  free_.erase(best);
  if (size > bytes) free_.emplace(start + bytes, size - bytes);
  permit(start, wanted);
  return start;
}

void MemoryPool::deallocate(void* memory, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto join_next = [&](Ranges::iterator range) {
    const auto next = std::next(range);
    if (next == free_.end() || range->first + range->second != next->first || slabs_.contains(next->first)) return;
    range->second += next->second;
    free_.erase(next);
  };
  forbid(memory, bytes);
  const auto range = free_.emplace(static_cast<std::byte*>(memory), piece_size(bytes)).first;
  join_next(range);
  if (range != free_.begin()) join_next(std::prev(range));
  trim(idle_limit_);
}

std::size_t MemoryPool::held() const {
  const std::scoped_lock lock(mutex_);
  std::size_t total = 0;
  for (const auto& slab : slabs_) total += slab.second;
  return total;
}

std::size_t MemoryPool::idle() const {
  const std::scoped_lock lock(mutex_);
  std::size_t total = 0;
  for (const auto& range : free_) total += range.second;
  return total;
}

void MemoryPool::release_idle() {
  const std::scoped_lock lock(mutex_);
  trim(0);
}

void MemoryPool::trim(std::size_t idle_limit) {
  std::size_t idle = 0;
  std::erase_if(slabs_, [&](const auto& slab) {
    const auto range = free_.find(slab.first);
    if (range == free_.end() || range->second != slab.second) return false;
    if (idle + slab.second <= idle_limit) {
      idle += slab.second;
      return false;
    }
    free_.erase(range);
    permit(slab.first, slab.second);
    source_.release(slab.first);
    return true;
  });
}

MemoryPool make_plain_pool() {
  return {{acquire_plain, [](void* slab) { std::free(slab); }}, 32 << 20, 1 << 30};
}

}  // namespace tessera
