#pragma once

#include <array>
#include <cstring>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/voxels/atomics.hpp"
#include "core/methods/voxels/fine_sums.hpp"
#include "core/task/context.hpp"

namespace tessera::voxels {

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

/// What the operations need of a device.
class CpuLoops {
 public:
  template <class T>
  using Array = Scratch<T>;

  explicit CpuLoops(Context& context) : context_(context) {}
  Context& context() const { return context_; }

  /// Throws unless there is room for the working arrays, and on a card for the inputs too.
  static void require(std::int64_t working_bytes, std::int64_t /*input_bytes*/) {
    require_memory(working_bytes, "work on a smaller or coarser image");
  }

  /// The image where bodies can read it, for as long as these loops last.
  static SampleView upload(const Image& image) { return image.view(); }
  /// Makes an array the samples of an image.
  template <class T>
  static void hand_over(Array<T> array, Image& to) {
    parallel_copy(to.writable_bytes().data(), array.data(), static_cast<std::int64_t>(to.byte_count()));
  }
  static void read(const void* from, void* to, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static void write(const void* from, void* to, std::size_t bytes) { std::memcpy(to, from, bytes); }
  template <class T>
  static void clear(const Array<T>& array) {
    parallel_for(array.size(), 1 << 18,
                 [&](std::int64_t begin, std::int64_t end) { std::fill(&array[begin], array.data() + end, T()); });
  }

  /// Calls `body` with the first voxel of each row, in any order.
  template <class Body>
  void each_row(Extent size, const Body& body) const {
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      // A copy of its own, which no store through a pointer can be taken to change.
      const Body own = body;
      for (std::int64_t row = begin; row < end; ++row) own(size.row_start(row));
    };
    parallel_for(size.rows(), 1 + 16384 / (size.x + 1), piece, context_.stop);
  }

  /// Calls `body` with each voxel, in any order.
  template <class Body>
  void each(Extent size, const Body& body) const {
    each_row(size, [=](Voxel at) {
      for (; at.x < size.x; ++at.x) body(at);
    });
  }

  /// Calls `step.begin()` with each index below `count`, which is a multiple of `sum_block`, in any order. Adds what
  /// those calls return to `total` as fine amounts. The floats are grouped alike on every device, so the sum is too.
  template <class Step>
  void add_up(std::int64_t count, std::int64_t* total, const Step& step) const {
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      const auto body = step.begin();
      std::int64_t amount = 0;
      for (std::int64_t first = begin; first < end; first += sum_block) amount += sum_of_block(first, body);
      add_to(*total, amount);
    };
    parallel_for(count, 4 * sum_block, piece, context_.stop);
  }

 private:
  Context& context_;
};

}  // namespace tessera::voxels
