#include <mutex>

#include "core/compute/host_loops.hpp"
#include "core/methods/registration/cpu_histogram.hpp"
#include "core/methods/registration/cpu_sweep.hpp"
#include "core/methods/registration/cpu_team.hpp"
#include "core/methods/registration/fluid.hpp"
#include "core/methods/registration/passes.hpp"

namespace tessera::registration {
namespace {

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

/// With its choices taken out of the loops, which can then be vectorised.
TESSERA_VECTORISED void pull_rows(Extent size, std::int64_t begin, std::int64_t end, const ForceAtVoxel force) {
  for (std::int64_t row = begin; row < end; ++row) {
    const Voxel start = size.row_start(row);
    const auto pull_within = [&](const auto& slope_at) {
      TESSERA_INDEPENDENT
      for (int x = 1; x < size.x - 1; ++x) force.pull<true>({x, start.y, start.z}, slope_at({x, start.y, start.z}));
    };
    force.slopes.data ? pull_within([&](Voxel at) { return force.slopes[at]; })
                      : pull_within([&](Voxel at) { return force.slope_in_table(at); });
    force(start);
    force({size.x - 1, start.y, start.z});
  }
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

  void each(Extent size, const ForceAtVoxel& force) const {
    const auto piece = [&](std::int64_t begin, std::int64_t end) { pull_rows(size, begin, end, force); };
    if (open()) parallel_for(size.rows(), CpuTeam{size}.grain(), piece, stop());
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
    if (open()) sweep_on_cpu(sweep, stop());
  }

  /// Warps, and adds to `Counts`.
  void count(Extent size, const Warp& warp, int bins, std::int64_t* counts) const {
    if (!open()) return;
    std::mutex adding;
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      Counts own{};
      warp_and_count(warp, size, begin, end, bins, own);
      const std::scoped_lock lock(adding);
      for (std::size_t i = 0; i < own.size(); ++i) counts[i] += own[i];
    };
    parallel_for(size.rows(), 1 + std::clamp<std::int64_t>(size.count() / 64, 4096, 131072) / size.x, piece, stop());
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
