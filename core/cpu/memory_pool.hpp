#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>

namespace tessera {

/// Hands out pieces of large slabs and takes them back for reuse.
/// Fresh memory costs more than the methods do: a page fault for each page, and far more when it is pinned for a GPU.
class MemoryPool {
 public:
  struct Source {
    std::function<void*(std::size_t)> acquire;  ///< Returns null when there is no more.
    std::function<void(void*)> release;
  };

  /// Keeps at most `idle_limit` bytes in slabs that are wholly unused.
  MemoryPool(Source source, std::size_t slab_size, std::size_t idle_limit);
  ~MemoryPool();
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;

  /// Memory aligned to 256 bytes within its slab, or null.
  void* allocate(std::size_t wanted);
  void deallocate(void* memory, std::size_t bytes);

  /// The bytes held from the source, in use or not.
  std::size_t held() const;
  /// Those of them that are not in use.
  std::size_t idle() const;
  /// Gives back the slabs that are wholly unused.
  void release_idle();

 private:
  using Ranges = std::map<std::byte*, std::size_t>;

  void trim(std::size_t idle_limit);

  Source source_;
  std::size_t slab_size_, idle_limit_;
  mutable std::mutex mutex_;
  Ranges slabs_, free_;
};

/// A pool of ordinary memory, on huge pages where the system has them.
MemoryPool make_plain_pool();

}  // namespace tessera
