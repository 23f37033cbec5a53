#pragma once

// The back end, written once over the few loops that each device supplies.

#include <utility>

#include "core/fluid/backend.hpp"
#include "core/fluid/solver.hpp"
#include "core/fluid/steps.hpp"
#include "core/task/context.hpp"

namespace tessera::fluid {

/// See core/fluid/cpu.cpp for what `Loops` must offer.
template <class Loops>
class Passes : public Backend {
 public:
  explicit Passes(Context& context) : loops_(context) {}

  void load(const Image& fixed, Interval fixed_range, const Image& moving, Interval moving_range,
            const Image& mask) override {
    const std::int64_t most = std::max(3 * Bordered::outer_size(fixed.size()).count(), moving.size().count());
    result_bytes_ = 20 * fixed.size().count();
    Loops::require(8 * most + 36 * fixed.size().count() + 6 * moving.size().count(),
                   stored_bytes(fixed) + stored_bytes(moving) + stored_bytes(mask), result_bytes_);
    const SampleView fixed_view = loops_.upload(fixed);
    moving_view_ = loops_.upload(moving);
    full_fixed_ = normalised(fixed_view, fixed.size(), fixed_range);
    full_moving_ = normalised(moving_view_, moving.size(), moving_range);
    for (Floats& floats : between_) floats = Floats(most);
    if (mask.empty() && !fixed.validity() && is_integer(fixed.type())) return;
    full_cover_ = Stored(fixed.size());
    loops_.each(fixed.size(), Cover{fixed_view, mask.empty() ? SampleView() : loops_.upload(mask), full_cover_.view()});
  }

  void start_level(const Level& level) override {
    bins_ = level.bins;
    const Filter shrink_fixed(loops_, level.shrink_fixed);
    fixed_ = shrunk(full_fixed_, shrink_fixed, level.size, level_images_[0]);
    cover_ = shrunk(full_cover_, shrink_fixed, level.size, level_images_[1]);
    moving_ = shrunk(full_moving_, Filter(loops_, level.shrink_moving), level.moving_size, level_images_[2]);
    warped_ = Stored(level.size);
    weights_ = Stored(level.size);
    dense_floats_ = Floats(3 * level.size.count());
    dense_ = field_over(dense_floats_.data(), level.size, level.spacing);
    if (level.nodes.count() > 0) return start_flow(level);
    gather_ = Filter(loops_, {first_moments(level.size.x), first_moments(level.size.y), first_moments(level.size.z)});
  }

  const Trial& attempt(const Transform& to_moving, float length) override {
    if (flowing()) {
      loops_.each(total_.size, Advance{displacement_, rate_, stored_, moved_, tried_, fastest_.data(), length});
      loops_.lowest(total_.size, Jacobians{moved_, tried_}, &trial_.data()->jacobians[0]);
      apply(spline_, tried_.data, total_.size, dense_.data, 3);
    } else {
      loops_.clear(dense_floats_);
    }
    loops_.count(dense_.size, Warp{{dense_, to_moving}, fixed_, cover_, moving_, warped_.view(), weights_.view()},
                 bins_, trial_.data()->counts.data());
    loops_.read(trial_.data(), seen_.data(), sizeof(Trial));
    return seen_[0];
  }

  void accept(bool regrid) override {
    std::swap(total_, tried_);
    std::swap(displacement_, moved_);
    if (!regrid) return;
    loops_.each(total_.size, Regrid{total_, stored_, displacement_});
  }

  void find_flow(const std::vector<float>& table) override {
    pull(table);
    apply(gather_, dense_.data, dense_.size, system_.force.data, 3);
    loops_.solve(system_);
    apply(blur_, system_.force.data, total_.size, system_.product.data, 3);
    loops_.lowest(total_.size, Rate{system_.product, displacement_, rate_}, fastest_.data());
  }

  std::vector<float> force_moments(const std::vector<float>& table) override {
    pull(table);
    std::vector<float> moments(24);
    const Floats sums(std::ssize(moments));
    apply(gather_, dense_.data, dense_.size, sums.data(), 3);
    loops_.read(sums.data(), moments.data(), moments.size() * sizeof(float));
    return moments;
  }

  void read_warped(Image& warped) override {
    loops_.read(warped_.floats.data(), warped.writable_bytes().data(), warped.bytes().size());
  }

  std::vector<float> take_map() override {
    std::vector<float> map(3 * total_.size.count());
    loops_.read(std::exchange(total_.data, nullptr), map.data(), map.size() * sizeof(float));
    return map;
  }

  void finish(const Ending& ending, Maps& maps) override {
    apply(spline_, total_.data, total_.size, dense_.data, 3);
    loops_.each(full_moving_.size, Convert{moving_view_, full_moving_.view()});
    const Floats& vectors = between_[0];
    loops_.lowest(dense_.size,
                  Finish{{dense_, ending.to_moving},
                         ending.shift,
                         ending.turn,
                         ending.volume_change,
                         maps.displacement.channels(),
                         full_moving_.view(),
                         warped_.view(),
                         weights_.view(),
                         vectors.data()},
                  fastest_.data());
    std::uint32_t lowest = 0;
    loops_.read(fastest_.data(), &lowest, sizeof lowest);
    maps.jacobian_min = from_sortable_bits(lowest);
    loops_.download(warped_.floats.data(), maps.warped);
    loops_.download(weights_.floats.data(), maps.jacobian);
    loops_.download(vectors.data(), maps.displacement);
  }

 private:
  template <class T>
  using Array = typename Loops::template Array<T>;
  using Floats = Array<float>;

  struct Stored {
    Floats floats;
    Extent size;

    Stored() = default;
    explicit Stored(Extent extent) : floats(extent.count()), size(extent) {}
    Volume view() const { return {floats.data(), size}; }
  };

  /// A separable filter on the device, without the axes that it leaves as they are.
  struct Filter {
    struct Pass {
      int axis, outputs;
      Array<Taps::Span> spans;
      Floats weights;
    };
    std::vector<Pass> passes;

    Filter() = default;
    Filter(Loops& loops, const Separable& matrices) {
      for (int axis = 0; axis < 3; ++axis) {
        if (matrices[axis].is_identity()) continue;
        std::vector<Taps::Span> spans;
        std::vector<float> weights;
        for (const BandMatrix::Row& row : matrices[axis].rows()) {
          spans.push_back({row.first, static_cast<int>(row.weights.size()), static_cast<int>(weights.size())});
          weights.insert(weights.end(), row.weights.begin(), row.weights.end());
        }
        Pass pass{axis, static_cast<int>(spans.size()), Array<Taps::Span>(std::ssize(spans)),
                  Floats(std::ssize(weights))};
        loops.write(spans.data(), pass.spans.data(), spans.size() * sizeof(Taps::Span));
        loops.write(weights.data(), pass.weights.data(), weights.size() * sizeof(float));
        // The pass along rows is the dearest, so it runs where there are the fewest.
        const bool shrinks = pass.outputs < matrices[axis].inputs();
        passes.insert(shrinks ? passes.begin() : passes.end(), std::move(pass));
      }
    }
  };

  static Field field_over(float* data, Extent size, Vec3 spacing) {
    const auto per_length = [&](int axis) { return size[axis] > 1 ? static_cast<float>(1 / spacing[axis]) : 0; };
    return {data, size, {per_length(0), per_length(1), per_length(2)}};
  }

  bool flowing() const { return total_.data != nullptr; }

  Stored normalised(SampleView image, Extent size, Interval range) {
    Stored result(size);
    loops_.each(size, Normalise{image, static_cast<float>(range.low), static_cast<float>(1 / (range.high - range.low)),
                                result.view()});
    return result;
  }

  Volume shrunk(const Stored& full, const Filter& filter, Extent size, Stored& room) {
    if (filter.passes.empty() || !full.floats.data()) return full.view();
    room = Stored(size);
    apply(filter, full.floats.data(), full.size, room.floats.data(), 1);
    return room.view();
  }

  void apply(const Filter& filter, float* from, Extent size, float* to, int components) {
    for (std::size_t i = 0; i < filter.passes.size(); ++i) {
      const auto& pass = filter.passes[i];
      float* target = i + 1 == filter.passes.size() ? to : between_[i].data();
      loops_.filter(
          Sweep{{pass.spans.data(), pass.weights.data()}, from, target, size, pass.axis, pass.outputs, components});
      size[pass.axis] = pass.outputs;
      from = target;
    }
    if (filter.passes.empty()) loops_.write(from, to, components * size.count() * sizeof(float));
  }

  void start_flow(const Level& level) {
    const std::int64_t each = 3 * Bordered::outer_size(level.nodes).count();
    const std::array fields{
        &stored_,        &displacement_,          &moved_, &tried_, &rate_, &system_.force, &system_.product,
        &system_.search, &system_.search_product, &total_};
    Loops::require((std::ssize(fields) + 2) * each * 4, 0, result_bytes_);
    const Field coarse = total_;
    const Floats coarse_floats = std::exchange(node_floats_, Floats((std::ssize(fields) + 2) * each));
    loops_.clear(node_floats_);
    float* next = node_floats_.data();
    for (Field* field : fields) *field = field_over(std::exchange(next, next + each), level.nodes, level.node_spacing);
    system_.velocity = Bordered::over(next, level.nodes);
    system_.residual = Bordered::over(next + each, level.nodes);
    system_.iterations = level.solver_iterations;
    spline_ = Filter(loops_, level.spline);
    gather_ = Filter(loops_, level.gather);
    blur_ = Filter(loops_, level.blur);
    if (!coarse.data) return;
    Separable carry;
    for (int axis = 0; axis < 3; ++axis)
      carry[axis] = linear_interpolation(level.nodes[axis], coarse.size[axis],
                                         level.node_spacing[axis] * coarse.per_length[axis]);
    apply(Filter(loops_, carry), coarse.data, coarse.size, stored_.data, 3);
  }

  void pull(const std::vector<float>& table) {
    loops_.write(table.data(), table_.data(), table.size() * sizeof(float));
    loops_.each(dense_.size, Pull{fixed_, warped_.view(), weights_.view(), table_.data(), bins_, dense_});
  }

  Loops loops_;
  std::int64_t result_bytes_ = 0;
  SampleView moving_view_;
  Stored full_fixed_, full_moving_, full_cover_;
  std::array<Floats, 2> between_;
  Floats table_{table_size};
  Array<Trial> trial_{1};
  Array<std::uint32_t> fastest_{2};
  Scratch<Trial> seen_{1, Buffer::Use::image};

  // On the level's voxels. `dense_` is the displacement during a try, and the force after it.
  int bins_ = 0;
  std::array<Stored, 3> level_images_;
  Volume fixed_, cover_, moving_;
  Stored warped_, weights_;
  Floats dense_floats_;
  Field dense_;

  // On its nodes. The total map is `stored_` after `displacement_`; `moved_` and `tried_` are those of the last try.
  Floats node_floats_;
  Field stored_, displacement_, total_, moved_, tried_, rate_;
  System system_;
  Filter spline_, gather_, blur_;
};

}  // namespace tessera::fluid
