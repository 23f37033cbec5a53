#include <mutex>

#include "core/compute/host_loops.hpp"
#include "core/methods/registration/cpu_team.hpp"
#include "core/methods/registration/fluid.hpp"
#include "core/methods/registration/passes.hpp"

namespace tessera::registration {
namespace {

/// Across rows a sweep is a weighted sum of whole rows, which vectorises; the order of additions stays that of
/// `compute::Taps`.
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
    const compute::Taps::Span span = sweep.taps.spans[sweep.output(start)];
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

TESSERA_VECTORISED void evaluate_alone(const MetricEvaluation evaluation) {
  MetricScratch room;
  evaluate_metric(OneThread(), evaluation, room);
}

/// The usual loops, with those that only registration has.
class GatedLoops : public compute::HostLoops {
 public:
  explicit GatedLoops(const Context& context) : HostLoops(context.stop) {}

  /// While this points to a 0, loops other than `evaluate_metric` do nothing.
  const int* gate = nullptr;

  /// A function that has the loops of `step` run one or more times, but fewer than a OptimizerState remembers.
  static std::function<void()> repeatable(std::function<void()> step) { return step; }

  template <class Body>
  void each(Extent size, const Body& body) const {
    if (open()) CpuTeam{size, stop()}.each(body);
  }

  /// Takes `bits` that are all ones, and leaves those of the lowest first and second value that `body` returns.
  template <class Body>
  void lowest(Extent size, const Body& body, std::uint32_t* bits) const {
    if (!open()) return;
    const Two<float> low = CpuTeam{size, stop()}.fold(Two<float>{INFINITY, INFINITY}, body,
                                                      [](float a, float b) { return smaller(a, b); });
    bits[0] = sortable_bits(low.first);
    bits[1] = sortable_bits(low.second);
  }

  /// Adds what `body` returns to `sum`.
  template <class Body>
  void total(Extent size, const Body& body, std::int64_t* sum) const {
    if (!open()) return;
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      atomic_add(*sum, total_of_rows(size, begin, end, body));
    };
    parallel_for(size.rows(), CpuTeam{size}.grain(), piece, stop());
  }

  void filter(const Sweep& sweep) const {
    if (!open()) return;
    parallel_for(
        sweep.extent().rows(), CpuTeam{sweep.extent()}.grain(),
        [&](std::int64_t begin, std::int64_t end) { sweep_rows(sweep, begin, end); }, stop());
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
    parallel_for(size.rows(), 1 + std::clamp<std::int64_t>(size.count() / 64, 4096, 32768) / size.x, piece, stop());
  }

  static void evaluate_metric(const MetricEvaluation& evaluation) { evaluate_alone(evaluation); }

  void solve(const System& system) const {
    const CpuTeam team{system.force.size, stop()};
    if (open()) registration::solve(team, system);
  }

 private:
  bool open() const { return !gate || *gate != 0; }
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<Passes<GatedLoops>>(context); }

}  // namespace tessera::registration
