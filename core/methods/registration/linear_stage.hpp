#pragma once

#include "core/methods/registration/alignment.hpp"

namespace tessera::registration {

/// Finds a linear map from coarse to fine.
class LinearStage {
 public:
  /// All of these must outlive it. `bins` are for drawings, which need few.
  LinearStage(const Side& fixed, const Side& moving, Alignment& alignment, Force force, std::optional<int> bins,
              Context& context);

  /// On the coarsest level: climbs from the present map, and keeps another start only if it ends clearly better. The
  /// others have the centres of mass together, and are turned if the first fits are poor.
  void search(Freedom freedom);

  /// Climbs from the coarsest level to the one that follows it, which is enough to start a flow from.
  MetricValue refine(Freedom freedom);
  /// The match on that level, as things stand.
  MetricValue match();
  /// After a rigid `refine` that gave `match`: goes on to an affine map, and updates `match`, if that fits clearly
  /// better. Returns whether it did.
  bool stretch_if_better(MetricValue& match);
  /// Climbs on from there to full resolution, and to convergence.
  void converge(Freedom freedom);

 private:
  void start_level(int factor);
  std::vector<Affine> promising_turns(double to_beat);

  const Side &fixed_, &moving_;
  Alignment& alignment_;
  Force force_;
  std::optional<int> bins_;
  Context& context_;
  int coarsest_;
};

}  // namespace tessera::registration
