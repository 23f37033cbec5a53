#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

namespace tessera {

using RangeBody = std::function<void(std::int64_t begin, std::int64_t end)>;

/// Calls `body` on the pieces [0, grain), [grain, 2 grain), ... of [0, count), in parallel.
/// The pieces never depend on the number of threads, so sums kept for each piece repeat exactly.
/// Throws Cancelled once a stop is requested.
void parallel_for(std::int64_t count, std::int64_t grain, const RangeBody& body, const std::stop_token& stop = {});

/// The same for a body that takes one index at a time.
template <class Body>
void parallel_each(std::int64_t count, std::int64_t grain, const Body& body, const std::stop_token& stop = {}) {
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) body(i);
  };
  parallel_for(count, grain, piece, stop);
}

/// Runs pieces of work at the same time, where there are threads for that. The first stays on the calling thread.
void side_by_side(const std::vector<std::function<void()>>& works);

/// What is left to do of a piece of work once its turn has come.
using InTurn = std::function<void()>;

/// Calls `prepare` on the same pieces as `parallel_for`, in parallel, and what that returns one at a time in their
/// order, on any thread. Only a few pieces for each thread are held at once.
void parallel_in_order(std::int64_t count, std::int64_t grain,
                       const std::function<InTurn(std::int64_t begin, std::int64_t end)>& prepare,
                       const std::stop_token& stop = {});

void parallel_copy(void* to, const void* from, std::int64_t bytes);
void parallel_sort(std::span<std::uint64_t> keys);
void parallel_sort(std::span<float> values);

/// How many rows of this length make a piece that is worth handing to a thread.
inline std::int64_t rows_per_piece(std::int64_t row_length) { return 1 + 65536 / (row_length + 1); }

/// Runs `work` with every parallel_for inside it limited to `threads` threads.
void with_threads(int threads, const std::function<void()>& work);

/// The number of threads that this process may use.
int hardware_threads();

/// The number that a parallel_for here would use.
int threads_in_use();

/// `wanted` threads, as far as there are any; 0 asks for all.
int usable_threads(int wanted);

}  // namespace tessera
