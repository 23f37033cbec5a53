#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "core/base/meter.hpp"
#include "core/cpu/memory_pool.hpp"

namespace tessera {

/// The host memory that jobs draw on. Buffers keep theirs alive, so it may be dropped at any time.
struct HostMemory {
  Meter meter;  ///< Counts images and the methods' working arrays, and holds the limit.
  MemoryPool plain = make_plain_pool();
  /// Tried first for images: pinned memory, where a GPU is in use. It must live as long as the program.
  std::atomic<MemoryPool*> for_images = nullptr;
};

/// The memory of the job on this thread, or else the program's own.
std::shared_ptr<HostMemory> current_host_memory();

/// While it lives, this thread and the parallel loops that it starts draw on `memory`. Null changes nothing.
/// That spares every image's constructor an argument.
class HostMemoryScope {
 public:
  explicit HostMemoryScope(const std::shared_ptr<HostMemory>& memory);
  ~HostMemoryScope();
  HostMemoryScope(const HostMemoryScope&) = delete;
  HostMemoryScope& operator=(const HostMemoryScope&) = delete;

 private:
  const std::shared_ptr<HostMemory>* outer_;
};

/// The meter and the plain pool of the current memory.
Meter& host_memory();
MemoryPool& plain_memory();

/// The bytes left under the tightest limit of the control groups, of either version, that the file `membership` lists.
std::int64_t room_in_cgroups(const std::filesystem::path& membership, const std::filesystem::path& root);

/// The bytes that this process can still take without swapping, being killed or passing the meter's limit.
std::int64_t available_memory();

/// Throws an Error that gives both amounts and the remedy, unless this much is available.
void require_memory(std::int64_t bytes, const std::string& remedy);

}  // namespace tessera
