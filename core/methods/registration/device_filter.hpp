#pragma once

#include <vector>

#include "core/methods/registration/steps.hpp"

namespace tessera::registration {

/// A separable filter on the device of `Loops`, without the axes that it leaves as they are.
template <class Loops>
class DeviceFilter {
 public:
  DeviceFilter() = default;

  DeviceFilter(Loops& loops, const compute::Separable& matrices) {
    for (int axis = 0; axis < 3; ++axis) {
      if (matrices[axis].is_identity()) continue;
      const auto [spans, weights] = matrices[axis].packed();
      Pass pass{axis, static_cast<int>(spans.size()), Array<compute::Taps::Span>(std::ssize(spans)),
                Array<float>(std::ssize(weights))};
      loops.write(spans.data(), pass.spans.data(), spans.size() * sizeof(compute::Taps::Span));
      loops.write(weights.data(), pass.weights.data(), weights.size() * sizeof(float));
      // The pass along rows is the dearest, so it runs where there are the fewest.
      const bool shrinks = pass.outputs < matrices[axis].inputs();
      passes_.insert(shrinks ? passes_.begin() : passes_.end(), std::move(pass));
    }
  }

  bool changes_nothing() const { return passes_.empty(); }

  /// Filters `components` volumes that follow one another. `between` is room for the results of two passes.
  void apply(Loops& loops, float* from, Extent size, float* to, int components, std::array<float*, 2> between) const {
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      const Pass& pass = passes_[i];
      float* target = i + 1 == passes_.size() ? to : between[i];
      loops.filter(
          Sweep{{pass.spans.data(), pass.weights.data()}, from, target, size, pass.axis, pass.outputs, components});
      size[pass.axis] = pass.outputs;
      from = target;
    }
    size.z *= components;
    if (passes_.empty()) loops.each(size, Copy{{from, size}, {to, size}});
  }

 private:
  template <class T>
  using Array = typename Loops::template Array<T>;

  struct Pass {
    int axis, outputs;
    Array<compute::Taps::Span> spans;
    Array<float> weights;
  };

  std::vector<Pass> passes_;
};

}  // namespace tessera::registration
