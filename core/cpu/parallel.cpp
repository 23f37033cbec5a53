#include "core/cpu/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/host_device.hpp"
#include "core/cpu/memory.hpp"

namespace tessera {

void parallel_for(std::int64_t count, std::int64_t grain, const RangeBody& body, const std::stop_token& stop) {
  const std::shared_ptr<HostMemory> memory = current_host_memory();
  // Isolation keeps a thread that waits here from taking up an outer loop's work, which may be long.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::int64_t{0}, ceil_div(count, grain), [&](std::int64_t piece) {
      if (stop.stop_requested()) throw Cancelled();
      const HostMemoryScope scope(memory);
      body(piece * grain, std::min(count, (piece + 1) * grain));
    });
  });
}

void parallel_copy(void* to, const void* from, std::int64_t bytes) {
  parallel_for(bytes, 1 << 20, [&](std::int64_t begin, std::int64_t end) {
    std::memcpy(static_cast<std::byte*>(to) + begin, static_cast<const std::byte*>(from) + begin, end - begin);
  });
}

void parallel_sort(std::span<std::uint64_t> keys) { tbb::parallel_sort(keys.begin(), keys.end()); }

void with_threads(int threads, const std::function<void()>& work) {
  // The arena may hand the work to another thread.
  tbb::task_arena(threads).execute([&, memory = current_host_memory()] {
    const HostMemoryScope scope(memory);
    work();
  });
}

int hardware_threads() { return tbb::info::default_concurrency(); }

int threads_in_use() { return tbb::this_task_arena::max_concurrency(); }

int usable_threads(int wanted) { return wanted > 0 ? std::min(wanted, hardware_threads()) : hardware_threads(); }

}  // namespace tessera
