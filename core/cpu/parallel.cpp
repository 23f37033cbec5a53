#include "core/cpu/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/host_device.hpp"
#include "core/cpu/memory.hpp"

namespace tessera {

namespace {

/// Isolation keeps a thread that waits in a loop from taking up an outer loop's work, which may be long. It also keeps
/// a failure elsewhere in an outer loop from ending this one unnoticed, with its work half done.
template <class Loop>
void in_isolation(const Loop& loop) {
  tbb::task_group_context group(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { loop(group); });
}

}  // namespace

void parallel_for(std::int64_t count, std::int64_t grain, const RangeBody& body, const std::stop_token& stop) {
  const std::shared_ptr<HostMemory> memory = current_host_memory();
  const auto run_piece = [&](std::int64_t piece) {
    if (stop.stop_requested()) throw Cancelled();
    const HostMemoryScope scope(memory);
    body(piece * grain, std::min(count, (piece + 1) * grain));
  };
  in_isolation([&](auto& group) { tbb::parallel_for(std::int64_t{0}, ceil_div(count, grain), run_piece, group); });
}

void side_by_side(const std::vector<std::function<void()>>& works) {
  parallel_each(std::ssize(works), 1, [&](std::int64_t i) { works[i](); });
}

void parallel_in_order(std::int64_t count, std::int64_t grain,
                       const std::function<InTurn(std::int64_t, std::int64_t)>& prepare, const std::stop_token& stop) {
  const std::shared_ptr<HostMemory> memory = current_host_memory();
  std::int64_t next = 0;
  const auto deal = [&](tbb::flow_control& flow) {
    if (stop.stop_requested()) throw Cancelled();
    if (next >= count) flow.stop();
    return std::exchange(next, next + grain);
  };
  using Piece = std::shared_ptr<InTurn>;
  const auto prepare_piece = [&](std::int64_t begin) {
    const HostMemoryScope scope(memory);
    return std::make_shared<InTurn>(prepare(begin, std::min(count, begin + grain)));
  };
  const auto finish_piece = [&](const Piece& rest) {
    const HostMemoryScope scope(memory);
    (*rest)();
    return rest;
  };
  // Freeing what a piece holds need not keep the next one waiting.
  const auto drop_piece = [](const Piece& rest) { *rest = nullptr; };
  using enum tbb::filter_mode;
  const auto stages = tbb::make_filter<void, std::int64_t>(serial_in_order, deal) &
                      tbb::make_filter<std::int64_t, Piece>(parallel, prepare_piece) &
                      tbb::make_filter<Piece, Piece>(serial_in_order, finish_piece) &
                      tbb::make_filter<Piece, void>(parallel, drop_piece);
  in_isolation([&](auto& group) { tbb::parallel_pipeline(std::size_t{2} * threads_in_use(), stages, group); });
}

void parallel_copy(void* to, const void* from, std::int64_t bytes) {
  parallel_for(bytes, 1 << 19, [&](std::int64_t begin, std::int64_t end) {
    std::memcpy(static_cast<std::byte*>(to) + begin, static_cast<const std::byte*>(from) + begin, end - begin);
  });
}

void parallel_sort(std::span<std::uint64_t> keys) { tbb::parallel_sort(keys.begin(), keys.end()); }

void parallel_sort(std::span<float> values) { tbb::parallel_sort(values.begin(), values.end()); }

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
