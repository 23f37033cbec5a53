#include "core/methods/registration/flow.hpp"

#include <algorithm>
#include <utility>
#include "core/cpu/parallel.hpp"

namespace tessera::registration {

namespace {

Field field_of(std::vector<float>& map, const Level& level) {
  const auto per_length = [&](int axis) { return level.nodes[axis] > 1 ? 1 / level.node_spacing[axis] : 0; };
  return {map.data(), level.nodes, narrow({per_length(0), per_length(1), per_length(2)})};
}

}  // namespace

Flow::Flow(const Side& fixed, const Side& moving, Context& context, BackendFactory make_backend)
    : fixed_(fixed),
      moving_(moving),
      context_(context),
      backend_(make_backend(context)),
      alignment_(fixed.image, moving.image, *backend_) {
  backend_->load(fixed, moving);
}

void Flow::start_level(const Params& params, int factor) {
  Level level =
      fluid_level(fixed_.image, moving_.image, factor, params.bins.value(), params.force, params.smoothing.value());
  if (params.thorough && factor == 1) level.step_range *= 8;
  alignment_.start_level(std::move(level));
}

void Flow::run(const Params& params, Interval span) {
  const int levels = params.levels.value();
  const auto progress_at = [&](int done) { return std::lerp(span.low, span.high, 1.0 * done / levels); };
  for (int done = 0; done < levels; ++done) {
    const int factor = 1 << (levels - 1 - done);
    start_level(params, factor);
    flow_at_level(params.steps.value() * (factor > 1 ? 16 : 10) / 10, {progress_at(done), progress_at(done + 1)});
  }
}

Trial Flow::try_out(const Params& params) {
  start_level(params, 1 << (params.levels.value() - 1));
  measure({});
  Trial trial{.before = match(), .after = {}};
  backend_->start_flow(alignment_.at_level(), params.steps.value() * 16 / 10);
  do {
    context_.report("Trying out", 0);
    optimizer_ = backend_->flow_on();
  } while (optimizer_.trying != 0);
  trial.after = match();
  return trial;
}

void Flow::restart(std::optional<Freedom> keeping) {
  if (keeping) alignment_.absorb_flow(fixed_.survey.body, *keeping);
  backend_->write_map({});
}

void Flow::flow_at_level(int steps, Interval span) {
  backend_->start_flow(alignment_.at_level(), steps);
  optimizer_ = {};
  float score = 0;
  while (optimizer_.trying != 0) {
    const int reported = optimizer_.iterations;
    optimizer_ = backend_->flow_on();
    for (int i = reported; i < optimizer_.iterations; ++i) {
      const float before = std::exchange(score, optimizer_.scores[i % OptimizerState::remembered]);
      gain += i > 0 ? score - before : 0;
      context_.report("Registering", std::lerp(span.low, span.high, (i + 1.0) / (steps + 1)), gain);
    }
    if (previews && optimizer_.kept != 0) context_.offer_preview([this] { return preview(); });
  }
  steps_ += optimizer_.iterations - 1;
  regriddings_ += optimizer_.regriddings;
}

void Flow::measure(const std::vector<float>& map) {
  backend_->write_map(map);
  backend_->start_flow(alignment_.at_level(), 0);
  optimizer_ = backend_->flow_on();
}

bool Flow::meet(Flow& back) {
  const Level& level = alignment_.level();
  std::vector<float> own = backend_->read_map();
  std::vector<float> theirs = back.backend_->read_map();
  std::vector<float> mean = own;
  const Field forward = field_of(own, level);
  const Field backward = field_of(theirs, back.alignment_.level());
  const Field between = field_of(mean, level);
  const FloatAffine there = alignment_.in_lengths();
  const FloatAffine home = back.alignment_.in_lengths();
  const Float3 node_spacing = narrow(level.node_spacing);
  parallel_each(level.nodes.count(), 1024, [&](std::int64_t i) {
    const Voxel node = level.nodes.voxel(i);
    const Float3 place = position_of(node) * node_spacing;
    const Float3 reached = there(place + forward[node]);
    const Float3 miss = home(reached + backward.sample(reached * backward.per_length)) - place;
    // Starting half of that miss further back halves the difference between the maps. The lead stays under half a
    // node, so that it cannot fold them where they disagree widely.
    const Float3 in_nodes = miss * forward.per_length;
    const Float3 lead = miss * (-0.5F / sqrtf(1 + inner(in_nodes, in_nodes)));
    between.set(node, lead + forward.sample((place + lead) * forward.per_length));
  });
  measure(mean);
  const bool folds = optimizer_.least_jacobian < 0.01;
  if (folds) measure(own);
  steps_ += back.steps_;
  regriddings_ += back.regriddings_;
  return !folds;
}

Image Flow::preview() {
  Geometry geometry = fixed_.image.geometry();
  for (int axis = 0; axis < 3; ++axis)
    geometry.to_world.axes[axis] = geometry.to_world.axes[axis] * alignment_.level().shrink[axis];
  Image warped(SampleType::float32, alignment_.level().size, geometry);
  backend_->read_warped(warped);
  return warped;
}

}  // namespace tessera::registration
