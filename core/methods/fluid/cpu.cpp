#include <cstring>
#include <mutex>

#include "core/base/atomics.hpp"
#include "core/cpu/memory.hpp"
#include "core/methods/fluid/cpu_team.hpp"
#include "core/methods/fluid/fluid.hpp"
#include "core/methods/fluid/passes.hpp"

namespace tessera::fluid {
namespace {

/// Across rows a sweep is a weighted sum of whole rows, which vectorises; the order of additions stays that of `Taps`.
TESSERA_VECTORISED void sweep_rows(const Sweep sweep, std::int64_t begin, std::int64_t end) {
  const Extent size = sweep.extent();
  for (std::int64_t row = begin; row < end; ++row) {
    const Voxel start = size.row_start(row);
    float* __restrict to = sweep.to + row * size.x;
    const float* line = sweep.line(start);
    if (sweep.axis == 0) {
      for (int x = 0; x < size.x; ++x) to[x] = sweep.taps.apply(x, line, 1);
      continue;
    }
    const Taps::Span span = sweep.taps.spans[sweep.output(start)];
    std::fill_n(to, size.x, 0.0F);
    for (int tap = 0; tap < span.count; ++tap) {
      const float* from = line + (span.first + tap) * sweep.size.stride(sweep.axis);
      const float weight = sweep.taps.weights[span.weights + tap];
      for (int x = 0; x < size.x; ++x) to[x] += weight * from[x];
    }
  }
}

TESSERA_VECTORISED void count_rows(Extent size, std::int64_t begin, std::int64_t end, const Warp warp, int bins,
                                   Counts& counts) {
  std::int64_t squares = 0;
  for (std::int64_t row = begin; row < end; ++row) {
    const Voxel start = size.row_start(row);
    TESSERA_INDEPENDENT
    for (int x = 0; x < size.x; ++x) warp({x, start.y, start.z});
    for (std::int64_t i = row * size.x; i < (row + 1) * size.x; ++i) {
      squares += count_pair({warp.fixed.data[i], warp.warped.data[i], warp.weights.data[i]}, bins,
                            [&](int place, int amount) { counts[place] += amount; });
    }
  }
  counts[squares_place] = squares;
}

template <class Body>
TESSERA_VECTORISED std::int64_t total_of_rows(Extent size, std::int64_t begin, std::int64_t end, const Body body) {
  std::int64_t total = 0;
  for (std::int64_t row = begin; row < end; ++row) {
    const Voxel start = size.row_start(row);
    TESSERA_INDEPENDENT
    for (int x = 0; x < size.x; ++x) total += body(Voxel{x, start.y, start.z});
  }
  return total;
}

TESSERA_VECTORISED void judge_alone(const Judgement judgement) {
  JudgingRoom room;
  judge(OneThread(), judgement, room);
}

class CpuLoops {
 public:
  template <class T>
  using Array = Scratch<T>;

  explicit CpuLoops(Context& context) : stop_(context.stop) {}

  /// While this points to a 0, loops other than `judge` do nothing.
  const int* gate = nullptr;

  /// A function that has the loops of `step` run one or more times, but fewer than a Course remembers.
  static std::function<void()> repeatable(std::function<void()> step) { return step; }

  /// Throws unless there is room for these amounts. The inputs are on the host already, and the results end there.
  static void require(std::int64_t working, std::int64_t /*inputs*/, std::int64_t results) {
    require_memory(working + results, "register smaller or coarser images");
  }
  static SampleView upload(const Image& image) { return image.view(); }
  /// Makes the start of an array the samples of an image.
  static void hand_over(const Array<float>& floats, Image& to) {
    parallel_copy(to.writable_bytes().data(), floats.data(), static_cast<std::int64_t>(to.byte_count()));
  }
  static void read(const void* from, void* to, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static void write(const void* from, void* to, std::size_t bytes) { parallel_copy(to, from, bytes); }
  template <class T>
  static void clear(const Array<T>& array) {
    parallel_for(array.size(), 1 << 16,
                 [&](std::int64_t begin, std::int64_t end) { std::fill(&array[begin], array.data() + end, 0); });
  }

  template <class Body>
  void each(Extent size, const Body& body) const {
    if (open()) CpuTeam{size, stop_}.each(body);
  }

  /// Takes `bits` that are all ones, and leaves those of the lowest first and second value that `body` returns.
  template <class Body>
  void lowest(Extent size, const Body& body, std::uint32_t* bits) const {
    if (!open()) return;
    const Two<float> low =
        CpuTeam{size, stop_}.fold(Two<float>{INFINITY, INFINITY}, body, [](float a, float b) { return smaller(a, b); });
    bits[0] = sortable_bits(low.first);
    bits[1] = sortable_bits(low.second);
  }

  /// Adds what `body` returns to `sum`.
  template <class Body>
  void total(Extent size, const Body& body, std::int64_t* sum) const {
    if (!open()) return;
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      add_shared(*sum, total_of_rows(size, begin, end, body));
    };
    parallel_for(size.rows(), CpuTeam{size}.grain(), piece, stop_);
  }

  void filter(const Sweep& sweep) const {
    if (!open()) return;
    parallel_for(
        sweep.extent().rows(), CpuTeam{sweep.extent()}.grain(),
        [&](std::int64_t begin, std::int64_t end) { sweep_rows(sweep, begin, end); }, stop_);
  }

  /// Warps, and adds to `Counts`.
  void count(Extent size, const Warp& warp, int bins, std::int64_t* counts) const {
    if (!open()) return;
    std::mutex adding;
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      Counts own{};
      count_rows(size, begin, end, warp, bins, own);
      const std::scoped_lock lock(adding);
      for (std::size_t i = 0; i < own.size(); ++i) counts[i] += own[i];
    };
    parallel_for(size.rows(), 1 + std::clamp<std::int64_t>(size.count() / 64, 4096, 32768) / size.x, piece, stop_);
  }

  static void judge(const Judgement& judgement) { judge_alone(judgement); }

  void solve(const System& system) const {
    const CpuTeam team{system.force.size, stop_};
    if (open()) fluid::solve(team, system);
  }

 private:
  bool open() const { return !gate || *gate != 0; }

  std::stop_token stop_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<Passes<CpuLoops>>(context); }

}  // namespace tessera::fluid
