#include "core/methods/instances/hills.hpp"

#include <numbers>
#include <numeric>

#include "core/base/text.hpp"
#include "core/compute/host_loops.hpp"
#include "core/compute/morphology.hpp"
#include "core/compute/otsu.hpp"
#include "core/compute/reductions.hpp"
#include "core/image/device_image.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera::instances {
namespace {

using Set = compute::Mask<compute::HostLoops>;
using Field = compute::Volume<compute::HostLoops, float>;

double disc_area(double diameter) { return std::numbers::pi / 4 * diameter * diameter; }

/// The mean of the values above a threshold less that of the others.
double contrast_of(const std::vector<float>& values, double threshold) {
  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for (const float value : values) {
    sums.at(value > threshold ? 1 : 0) += value;
    ++counts.at(value > threshold ? 1 : 0);
  }
  const auto mean = [&](int side) { return counts.at(side) > 0 ? sums.at(side) / counts.at(side) : threshold; };
  return mean(1) > mean(0) ? mean(1) - mean(0) : 1;
}

class HillBuilder {
 public:
  HillBuilder(const Signal& signal, const Params& params, filter::Filterer filterer, Context& context)
      : signal_(signal),
        params_(params),
        filterer_(filterer),
        context_(context),
        loops_(context.stop),
        size_(signal.values.size()),
        sides_(voxel_sides(signal.values).lengths),
        pixel_(std::max(sides_.x, sides_.y)) {}

  Hills of_canopy() {
    const Image heights = filtered(signal_.values, {.fill = true});
    const Image surface = blurred(heights, std::max(pixel_ / 2, params_.size ? *params_.size / 12 : 0.25));
    const double lowest = params_.min_value.value_or(2);
    const Set crowns = above(surface, lowest, 1);
    Hills hills{
        heights,      relief_of(crowns, [top = surface.view(), this](Voxel at) { return top.at(size_.offset(at)); }),
        0.2,          0.5,
        0.04,         1,
        params_.size, lowest};
    if (params_.size) {
      hills.reach = 0.4 * *params_.size;
      hills.reach_by_height = 0;
      hills.least_area = 0.05 * disc_area(*params_.size);
    }
    return hills;
  }

  Hills of_mask() {
    const Summary all = summarise(signal_.values);
    // A mask whose ground has no data has one value only.
    const double lowest = params_.min_value.value_or(all.max > all.min ? (all.min + all.max) / 2
                                                     : all.max > 0     ? all.max / 2
                                                                       : all.max);
    const SampleView view = signal_.values.view();
    const Set given = compute::where(loops_, size_, [&](Voxel at) { return view.at(size_.offset(at)) > lowest; });
    const Set whole = without_pinholes(given);
    Field depth = depths_in(whole, params_.size.value_or(32 * pixel_));
    // The mean depth in a disc is a sixth of its diameter.
    const double inside = static_cast<double>(std::max<std::int64_t>(1, compute::count(loops_, whole)));
    const double mean_depth = std::accumulate(depth.data, depth.data + size_.count(), 0.0) / inside;
    const double size = params_.size.value_or(rounded(6 * std::max(mean_depth - pixel_ / 3, pixel_ / 2)));
    const Image surface = blurred(compute::to_image(loops_, std::move(depth), signal_.values.geometry()),
                                  std::max(pixel_ * 0.7, size / 30));
    return {signal_.values,
            relief_of(whole, [top = surface.view(), this](Voxel at) { return top.at(size_.offset(at)); }),
            std::max(0.02 * size, 0.15 * pixel_),
            0.2 * size,
            0,
            0.02 * disc_area(size),
            size,
            lowest};
  }

  Hills of_blobs() {
    Hills hills{filtered(signal_.values, {.fill = true}), {}};
    const double size = params_.size ? *params_.size : found_size(hills);
    const Image smooth = blurred(hills.values, size / 12);
    const std::vector<float> drawn = scattered_values(smooth, 200'000);
    const double lowest = params_.min_value.value_or(compute::otsu_threshold(drawn));
    if (signal_.scene != Scene::band && !params_.min_value && lowest <= 0)
      hills.doubt =
          "the plants are hardly greener than their ground, so ground is counted too; use a height model or a mask";
    const double contrast = contrast_of(drawn, lowest);
    const Set blobs = above(smooth, lowest, size / 8);
    const Field depth = depths_in(blobs, size);
    hills.relief = relief_of(blobs, [&, view = smooth.view()](Voxel at) {
      return static_cast<float>((view.at(size_.offset(at)) - lowest) / contrast + depth[at] / (size / 2));
    });
    hills.prominence = 0.1;
    hills.reach = 0.4 * size;
    hills.least_area = 0.15 * disc_area(size);
    hills.size = size;
    hills.min_value = lowest;
    return hills;
  }

 private:
  static double rounded(double length) { return std::stod(text("{:.2g}", length)); }

  double found_size(Hills& hills) const {
    const bool are_crowns = signal_.scene != Scene::band && signal_.values.geometry().ground;
    // What is finer than this in a canopy is its boughs.
    const Interval range = are_crowns ? Interval{1.5 / pixel_, 25 / pixel_} : Interval{0, INFINITY};
    if (const auto diameter = usual_diameter(hills.values, range, context_.stop)) return rounded(*diameter * pixel_);
    hills.doubt = "no size of object stands out in it, so that is a guess; give the size";
    return rounded(std::max(are_crowns ? 5.0 : 20 * pixel_, 4 * pixel_));
  }

  Image filtered(const Image& values, const filter::Params& how) const {
    const Image result = filterer_(values, how, context_).result;
    context_.fetch(result);
    return result;
  }
  Image blurred(const Image& values, double sigma) const {
    return filtered(values, {.gaussian = {sigma / sides_.x, sigma / sides_.y, 0}});
  }

  /// Where the values pass a threshold, but not in gaps of the data that are wider than twice `bridged`.
  Set above(const Image& values, double lowest, double bridged) {
    const SampleView given = signal_.values.view();
    Set known = compute::where(loops_, size_, [&](Voxel at) { return has_value(given.at(size_.offset(at))); });
    if (compute::count(loops_, known) < size_.count())
      known = compute::closed(loops_, known, sides_, std::max(bridged, 2 * pixel_));
    return compute::where(loops_, size_, [&, view = values.view()](Voxel at) {
      return known[at] != 0 && view.at(size_.offset(at)) > lowest;
    });
  }

  /// A pixel that the set has on both sides, across and down, belongs to it.
  Set without_pinholes(const Set& set) {
    return compute::where(loops_, size_, [&](Voxel at) {
      const auto within_two = [&](int x, int y) {
        const auto has = [&](int far) {
          const Voxel other{at.x + far * x, at.y + far * y, 0};
          return size_.contains(other) && set[other] != 0;
        };
        return has(1) || has(2);
      };
      return set[at] != 0 || (within_two(1, 0) && within_two(-1, 0) && within_two(0, 1) && within_two(0, -1));
    });
  }

  /// Each pixel's distance from the ground. That is searched for within `reach` first, and further if need be.
  Field depths_in(const Set& set, double reach) {
    const double across = pixel_ * std::max(size_.x, size_.y);
    for (;; reach *= 4) {
      const Field squares = compute::squared_distances(loops_, set, false, sides_, reach);
      if (reach > across || *std::max_element(squares.data, squares.data + size_.count()) <= reach * reach)
        return compute::generate<float>(loops_, size_,
                                        [&](Voxel at) { return std::min<double>(std::sqrt(squares[at]), across); });
    }
  }

  template <class Height>
  Image relief_of(const Set& objects, const Height& height) {
    const auto upside_down = [&](Voxel at) { return objects[at] != 0 ? -height(at) : no_value; };
    return compute::to_image(loops_, compute::generate<float>(loops_, size_, upside_down), signal_.values.geometry());
  }

  const Signal& signal_;
  const Params& params_;
  filter::Filterer filterer_;
  Context& context_;
  compute::HostLoops loops_;
  Extent size_;
  Vec3 sides_;
  double pixel_;
};

}  // namespace

Hills hills_of(const Signal& signal, const Params& params, filter::Filterer filterer, Context& context) {
  HillBuilder builder(signal, params, filterer, context);
  if (signal.scene == Scene::canopy_heights) return builder.of_canopy();
  return signal.scene == Scene::mask ? builder.of_mask() : builder.of_blobs();
}

}  // namespace tessera::instances
