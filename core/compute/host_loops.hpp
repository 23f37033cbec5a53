#pragma once

#include <array>
#include <cstring>

#include "core/compute/atomics.hpp"
#include "core/compute/buffer.hpp"
#include "core/compute/extent.hpp"
#include "core/compute/fine_sums.hpp"
#include "core/compute/sample.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"

namespace tessera::compute {

/// Calls `body` on one block of `add_up`, and returns that block's amount.
template <class Body>
std::int64_t sum_of_block(std::int64_t first, const Body body) {
  std::array<float, sum_lanes> sums{};
  for (int turn = 0; turn < sum_turns; ++turn, first += sum_lanes) {
    TESSERA_INDEPENDENT
    for (int lane = 0; lane < sum_lanes; ++lane) sums[lane] += body(first + lane);
  }
  std::int64_t amount = 0;
  for (const float sum : sums) amount += as_fine_amount(sum);
  return amount;
}

/// What operations that are written once need of a device. `gpu::GpuLoops` is its twin. Images come later than this in
/// the order of the folders, so the members that take one are templates.
class HostLoops {
 public:
  template <class T>
  using Array = Scratch<T>;
  static constexpr bool on_host = true;

  explicit HostLoops(std::stop_token stop = {}) : stop_(std::move(stop)) {}
  const std::stop_token& stop() const { return stop_; }

  /// Throws unless there is room for the working arrays; on the host also for the results, and on a GPU for the inputs.
  static void require(std::int64_t working_bytes, std::int64_t /*input_bytes*/, std::int64_t result_bytes = 0) {
    require_memory(working_bytes + result_bytes, "work on a smaller or coarser image");
  }

  /// The image where bodies can read it, for as long as these loops last.
  static SampleView upload(const auto& image) { return image.view(); }
  /// Makes the start of an array the samples of an image.
  template <class T>
  static void hand_over(Array<T> array, auto& image) {
    write(array.data(), image.writable_bytes().data(), image.byte_count());
  }
  /// Has `make` write all of an image's samples, at the address that it gets.
  static void fill(auto& image, const auto& make) { make(image.writable_bytes().data()); }
  static void read(const void* from, void* to, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static void write(const void* from, void* to, std::size_t bytes) {
    parallel_copy(to, from, static_cast<std::int64_t>(bytes));
  }
  static void set_bytes(std::byte* to, std::int64_t count, int value) {
    parallel_for(count, 1 << 20,
                 [&](std::int64_t begin, std::int64_t end) { std::memset(to + begin, value, end - begin); });
  }
  template <class T>
  static void clear(const Array<T>& array) {
    parallel_for(array.size(), 1 << 17,
                 [&](std::int64_t begin, std::int64_t end) { std::fill(&array[begin], array.data() + end, T()); });
  }

  /// Calls `body` with the first voxel of each row, in any order. `cost` is the work for a voxel, in plain steps.
  template <class Body>
  void each_row(Extent size, const Body& body, int cost = 1) const {
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      // A copy of its own, which no store through a pointer can be taken to change.
      const Body own = body;
      for (std::int64_t row = begin; row < end; ++row) own(size.row_start(row));
    };
    parallel_for(size.rows(), 1 + 16384 / cost / (size.x + 1), piece, stop_);
  }

  /// Calls `body` with each voxel, in any order.
  template <class Body>
  void each(Extent size, const Body& body, int cost = 1) const {
    const auto row = [=](Voxel at) {
      for (; at.x < size.x; ++at.x) body(at);
    };
    each_row(size, row, cost);
  }

  /// Calls `step.begin()` with each index below `count`, which is a multiple of `sum_block`, in any order. Adds what
  /// those calls return to `total` as fine amounts. The floats are grouped alike on every device, so the sum is too.
  template <class Step>
  void add_up(std::int64_t count, std::int64_t* total, const Step& step) const {
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      const auto body = step.begin();
      std::int64_t amount = 0;
      for (std::int64_t first = begin; first < end; first += sum_block) amount += sum_of_block(first, body);
      atomic_add(*total, amount);
    };
    parallel_for(count, 4 * sum_block, piece, stop_);
  }

 private:
  std::stop_token stop_;
};

}  // namespace tessera::compute
