#pragma once

#include "core/methods/registration/alignment.hpp"

namespace tessera::registration {

/// What a flow on the coarsest level did.
struct Trial {
  MetricValue before, after;

  double gain() const { return after.information - before.information; }
  /// Then the linear map has left only local differences, as between two visits.
  bool gained_little() const { return gain() < 0.06 * before.information; }
};

/// One image's flow onto another, on a back end of its own.
class Flow {
 public:
  /// The sides and the context must outlive it.
  Flow(const Side& fixed, const Side& moving, Context& context, BackendFactory make_backend);

  Alignment& alignment() { return alignment_; }
  Backend& backend() { return *backend_; }

  /// Flows from coarse to fine, after the linear map. `params` must be complete. Progress runs over `span`.
  void run(const Params& params, Interval span);

  /// Flows on the coarsest level alone, from the linear map, to see what a force achieves. `restart` must follow.
  Trial try_out(const Params& params);
  /// Forgets the flow, but for the part that a linear map of this freedom can take over.
  void restart(std::optional<Freedom> keeping = {});

  /// After both have run: takes the mean of this map and the inverse of `back`. Returns false, and changes nothing, if
  /// that folds.
  bool meet(Flow& back);

  /// The match under the map as it stands, at the finest level.
  const MetricValue& match() const { return optimizer_.best; }
  double least_jacobian() const { return optimizer_.least_jacobian; }
  int steps() const { return steps_; }
  int regriddings() const { return regriddings_; }
  /// What the steps have gained so far, in the force's own measure. Unlike the score it does not jump between levels.
  double gain = 0;
  bool previews = true;  ///< Whether it offers the warped image to the context as it goes.

 private:
  void start_level(const Params& params, int factor);
  void flow_at_level(int steps, Interval span);
  void measure(const std::vector<float>& map);
  Image preview();

  const Side &fixed_, &moving_;
  Context& context_;
  std::unique_ptr<Backend> backend_;
  Alignment alignment_;
  OptimizerState optimizer_;
  int steps_ = 0, regriddings_ = 0;
};

}  // namespace tessera::registration
