#pragma once

// The back end, written once over the few loops that each device supplies.

#include <functional>
#include <utility>

#include "core/methods/registration/backend.hpp"
#include "core/methods/registration/correlation.hpp"
#include "core/methods/registration/device_filter.hpp"
#include "core/methods/registration/solver.hpp"
#include "core/task/context.hpp"

namespace tessera::registration {

/// See core/methods/registration/cpu.cpp for what `Loops` must offer.
template <class Loops>
class Passes : public Backend {
 public:
  explicit Passes(Context& context) : loops_(context) { loops_.clear(counts_); }

  void load(const Side& fixed, const Side& moving) override {
    const Extent size = fixed.image.size();
    const std::int64_t most = std::max(3 * Bordered::outer_size(size).count(), moving.image.size().count());
    result_bytes_ = 20 * size.count();
    Loops::require(8 * most + 36 * size.count() + 6 * moving.image.size().count(),
                   stored_bytes(fixed.image) + stored_bytes(moving.image) + stored_bytes(fixed.mask), result_bytes_);
    components_ = size.z > 1 ? 3 : 2;
    take(fixed, fixed_);
    take(moving, moving_);
    for (Floats& floats : between_) floats = Floats(most);
  }

  void start_level(const Level& level) override {
    bins_ = level.bins;
    force_ = level.force;
    longest_step_ = static_cast<float>(level.longest_step);
    shortest_step_ = longest_step_ / static_cast<float>(level.step_range);
    shrink(fixed_, level.shrink_fixed, level.size);
    shrink(moving_, level.shrink_moving, level.moving_size);
    warped_ = Stored(level.size);
    weights_ = Stored(level.size);
    dense_floats_ = Floats(3 * level.size.count());
    loops_.clear(dense_floats_);
    dense_ = field_over(dense_floats_.data(), level.size, level.spacing);
    means_floats_ = {};
    if (force_ == Force::correlation) start_correlation(level);
    if (level.nodes.count() > 0) return start_nodes(level);
    total_ = {};
    gather_ = Filter(loops_, {compute::first_moments(level.size.x), compute::first_moments(level.size.y),
                              compute::first_moments(level.size.z)});
  }

  LinearGradient slope_at(const FloatAffine& to_moving) override {
    write_optimizer({.longest = 1, .most_iterations = 2});
    measure({{}, to_moving});
    pull();
    apply(gather_, dense_, readings_.data()->moments, 3);
    loops_.read(readings_.data(), seen_.data(), sizeof(Readings));
    return {seen_[0].optimizer.best, std::to_array(seen_[0].moments)};
  }

  void start_flow(const FloatAffine& to_moving, int steps) override {
    write_optimizer({.longest = longest_step_, .shortest = shortest_step_, .most_iterations = steps + 1});
    steps_ = loops_.repeatable([this, to_moving] { step(to_moving); });
  }

  const OptimizerState& flow_on() override {
    steps_();
    loops_.read(optimizer(), seen_.data(), sizeof(OptimizerState));
    return seen_[0].optimizer;
  }

  std::vector<float> read_map() override {
    std::vector<float> map(3 * total_.size.count());
    loops_.read(total_.data, map.data(), map.size() * sizeof(float));
    return map;
  }

  void write_map(const std::vector<float>& map) override {
    loops_.clear(node_floats_);
    if (!map.empty()) loops_.write(map.data(), stored_.data, map.size() * sizeof(float));
  }

  void read_warped(Image& warped) override {
    loops_.read(warped_.floats.data(), warped.writable_bytes().data(), warped.bytes().size());
  }

  void finish(const Ending& ending, Maps& maps) override {
    loops_.clear(dense_floats_);
    if (total_.data) apply(spline_, total_, dense_.data, components_);
    loops_.each(moving_.full.size, Convert{moving_.samples, moving_.full.view()});
    write_optimizer({});
    Floats& vectors = between_[0];
    loops_.lowest(dense_.size,
                  Finish{{dense_, ending.to_moving},
                         ending.shift,
                         ending.turn,
                         ending.volume_change,
                         maps.displacement.channels(),
                         moving_.full.view(),
                         moving_.full_cover.view(),
                         warped_.view(),
                         weights_.view(),
                         vectors.data()},
                  optimizer()->jacobians);
    loops_.read(optimizer(), seen_.data(), sizeof(OptimizerState));
    maps.jacobian_min = from_sortable_bits(seen_[0].optimizer.jacobians[0]);
    loops_.hand_over(std::move(warped_.floats), maps.warped);
    loops_.hand_over(std::move(weights_.floats), maps.jacobian);
    loops_.hand_over(std::move(vectors), maps.displacement);
  }

 private:
  template <class T>
  using Array = typename Loops::template Array<T>;
  using Floats = Array<float>;
  using Filter = DeviceFilter<Loops>;

  struct Stored {
    Floats floats;
    Extent size;

    Stored() = default;
    explicit Stored(Extent extent) : floats(extent.count()), size(extent) {}
    Volume view() const { return {floats.data(), size}; }
  };

  /// An image from 0 to 1 and where it counts, at full size and at the level's. With no cover, all of it counts.
  struct Pyramid {
    SampleView samples;
    Stored full, full_cover, shrunk, shrunk_cover;
    Volume level, cover;
  };

  /// All that the host reads, in one copy.
  struct Readings {
    OptimizerState optimizer;
    float moments[24];
  };

  static Field field_over(float* data, Extent size, Vec3 spacing) {
    const auto per_length = [&](int axis) { return size[axis] > 1 ? static_cast<float>(1 / spacing[axis]) : 0; };
    return {data, size, {per_length(0), per_length(1), per_length(2)}};
  }

  OptimizerState* optimizer() const { return &readings_.data()->optimizer; }
  void write_optimizer(const OptimizerState& start) { loops_.write(&start, optimizer(), sizeof start); }

  void apply(const Filter& filter, const Field& from, float* to, int components) {
    filter.apply(loops_, from.data, from.size, to, components, {between_[0].data(), between_[1].data()});
  }

  void take(const Side& side, Pyramid& pyramid) {
    const Extent size = side.image.size();
    const Interval range = side.survey.range;
    pyramid.samples = loops_.upload(side.image);
    pyramid.full = Stored(size);
    loops_.each(size, Normalise{pyramid.samples, static_cast<float>(range.low),
                                static_cast<float>(1 / (range.high - range.low)), pyramid.full.view()});
    if (side.mask.empty() && !side.survey.has_gaps) return;
    pyramid.full_cover = Stored(size);
    const SampleView mask = side.mask.empty() ? SampleView() : loops_.upload(side.mask);
    loops_.each(size, ValidMask{pyramid.samples, mask, pyramid.full_cover.view()});
  }

  void shrink(Pyramid& pyramid, const compute::Separable& matrices, Extent size) {
    const Filter filter(loops_, matrices);
    const auto shrunk = [&](const Stored& full, Stored& room) {
      room = {};
      if (filter.changes_nothing() || !full.floats.data()) return full.view();
      room = Stored(size);
      apply(filter, {full.floats.data(), full.size, {}}, room.floats.data(), 1);
      return room.view();
    };
    pyramid.level = shrunk(pyramid.full, pyramid.shrunk);
    pyramid.cover = shrunk(pyramid.full_cover, pyramid.shrunk_cover);
  }

  void start_correlation(const Level& level) {
    const std::int64_t voxels = level.size.count();
    Loops::require(20 * voxels, 0, result_bytes_);
    means_floats_ = Floats(5 * voxels);
    means_ = {means_floats_.data(), level.size, {}};
    fixed_means_ = {means_floats_.data() + 3 * voxels, level.size, {}};
    window_ = Filter(loops_, level.window);
    loops_.each(level.size, Products{fixed_.level, fixed_.level, dense_});
    apply(window_, dense_, fixed_means_.data, 2);
  }

  void start_nodes(const Level& level) {
    const std::int64_t each = 3 * Bordered::outer_size(level.nodes).count();
    const std::array fields{&stored_,
                            &displacement_,
                            &moved_,
                            &tried_,
                            &rate_,
                            &total_,
                            &system_.force,
                            &system_.residual,
                            &system_.search,
                            &system_.pushed,
                            &system_.pushed_twice};
    const std::array bordered{&system_.velocity, &system_.product, &system_.next_product};
    const std::int64_t count = (std::ssize(fields) + std::ssize(bordered)) * each;
    Loops::require(count * 4, 0, result_bytes_);
    const Field coarse = total_;
    const Floats coarse_floats = std::exchange(node_floats_, Floats(count));
    loops_.clear(node_floats_);
    float* next = node_floats_.data();
    for (Field* field : fields) *field = field_over(std::exchange(next, next + each), level.nodes, level.node_spacing);
    for (Bordered* field : bordered) *field = Bordered::over(std::exchange(next, next + each), level.nodes);
    system_.iterations = level.solver_iterations;
    spline_ = Filter(loops_, level.spline);
    gather_ = Filter(loops_, level.gather);
    blur_force_ = Filter(loops_, level.blur_force);
    blur_ = Filter(loops_, level.blur);
    if (!coarse.data) return;
    compute::Separable carry;
    for (int axis = 0; axis < 3; ++axis)
      carry[axis] = compute::linear_interpolation(level.nodes[axis], coarse.size[axis],
                                                  level.node_spacing[axis] * coarse.per_length[axis]);
    apply(Filter(loops_, carry), coarse, stored_.data, components_);
  }

  /// Warps the moving image, and has the result judged.
  void measure(const Mapping& mapping) {
    loops_.count(
        dense_.size,
        Warp{mapping, fixed_.level, fixed_.cover, moving_.level, moving_.cover, warped_.view(), weights_.view()}, bins_,
        counts_.data());
    if (force_ == Force::correlation) {
      loops_.each(dense_.size, Products{fixed_.level, warped_.view(), dense_});
      apply(window_, dense_, means_.data, 3);
      loops_.total(dense_.size, Correlate{fixed_.level, warped_.view(), weights_.view(), fixed_means_, means_},
                   counts_.data() + correlations_place);
    }
    loops_.evaluate_metric({counts_.data(), bins_, force_, optimizer(), table_.data()});
  }

  void pull() {
    const Volume slopes = force_ == Force::correlation ? means_.component(0) : Volume();
    loops_.each(dense_.size,
                ForceAtVoxel{fixed_.level, warped_.view(), weights_.view(), slopes, table_.data(), bins_, dense_});
  }

  /// One try, and what follows from it. The gates let the device decide which of these passes run.
  void step(const FloatAffine& to_moving) {
    OptimizerState* state = optimizer();
    loops_.gate = &state->trying;
    loops_.each(total_.size, Advance{displacement_, rate_, stored_, moved_, tried_, state});
    loops_.lowest(total_.size, Jacobians{moved_, tried_}, state->jacobians);
    apply(spline_, tried_, dense_.data, components_);
    measure({dense_, to_moving});

    loops_.gate = &state->kept;
    loops_.each(total_.size, Keep{moved_, tried_, displacement_, total_, stored_, state});

    loops_.gate = &state->pulling;
    pull();
    apply(gather_, dense_, rate_.data, components_);
    apply(blur_force_, rate_, system_.force.data, components_);
    loops_.solve(system_);
    apply(blur_, system_.force, moved_.data, components_);
    loops_.lowest(total_.size, Rate{moved_, displacement_, rate_}, state->fastest);
    loops_.gate = nullptr;
  }

  Loops loops_;
  std::int64_t result_bytes_ = 0;
  int components_ = 3;
  Pyramid fixed_, moving_;
  std::array<Floats, 2> between_;
  Floats table_{table_size};
  Array<std::int64_t> counts_{Counts().size()};
  Array<Readings> readings_{1};
  Scratch<Readings> seen_{1, Buffer::Use::image};

  // On the level's voxels. `dense_` is the displacement during a try, and the force after it.
  int bins_ = 0;
  Force force_ = Force::mutual_information;
  float longest_step_ = 0, shortest_step_ = 0;
  Stored warped_, weights_;
  Floats dense_floats_, means_floats_;
  Field dense_, means_, fixed_means_;
  Filter window_;

  // On its nodes. The total map is `stored_` after `displacement_`; `moved_` and `tried_` are those of the last try.
  Floats node_floats_;
  Field stored_, displacement_, total_, moved_, tried_, rate_;
  System system_;
  Filter spline_, gather_, blur_force_, blur_;
  std::function<void()> steps_;
};

}  // namespace tessera::registration
