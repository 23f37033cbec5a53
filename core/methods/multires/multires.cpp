#include "core/methods/multires/multires.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/robust_range.hpp"
#include "core/image/summary.hpp"
#include "core/methods/multires/tiles.hpp"

namespace tessera::multires {
namespace {

std::vector<Band> bands_of(const Image& image, const std::vector<double>& weights, double factor) {
  if (!weights.empty() && std::ssize(weights) != image.channels()) {
    throw Error(text("there are {} weights for {} bands", weights.size(), image.channels()));
  }
  std::vector<Band> bands;
  for (int channel = 0; channel < image.channels(); ++channel) {
    const double weight = weights.empty() ? 1 : weights[channel];
    if (weight > 0) bands.push_back({channel, static_cast<float>(weight * factor)});
  }
  if (bands.empty()) throw UsageError("at least one band needs a weight above 0");
  return bands;
}

Rule rule_for(double scale) { return {.cost_below = static_cast<float>(scale * scale)}; }

/// Runs the rounds, and keeps count.
class Merger {
 public:
  /// Until there are fewer than this many times the wanted segments, no segment needs to wait.
  static constexpr int far_from_wanted = 32;

  Merger(const Started& started, std::int64_t pixels, Context& context)
      : backend_(*started.backend),
        context_(context),
        first_count_(pixels),
        count_(started.segments),
        rounds_(started.rounds) {}

  int rounds() const { return rounds_; }

  void converge() {
    while (round(no_key)) continue;
  }

  /// Returns the scale that was reached. In each round the `wanted` segments with the dearest best edges wait, so the
  /// limit rises to its final value from below and no search over scales is needed.
  double reduce_to(std::int64_t wanted) {
    Key limit = no_key;
    while (count_ > wanted) {
      const auto stride =
          static_cast<std::uint32_t>(std::bit_ceil<std::uint64_t>(ceil_div<std::int64_t>(count_, sample_capacity / 4)));
      std::vector<Key> keys = count_ > far_from_wanted * wanted ? std::vector<Key>() : backend_.sample_bids(stride);
      const std::int64_t last = std::max<std::int64_t>((count_ - wanted) / stride, 1) - 1;
      if (last < std::ssize(keys)) std::ranges::nth_element(keys, keys.begin() + last);
      const Key next = last < std::ssize(keys) ? keys[last] : no_key;
      if (!round(next)) break;
      if (next != no_key) limit = next;
    }
    return limit == no_key ? 0 : std::sqrt(std::max(0.0, cost_of(limit)));
  }

  void absorb_smaller_than(int pixels) {
    backend_.change_rule({.pixels_below = pixels});
    converge();
  }

 private:
  bool round(Key limit) {
    const std::int64_t merges = backend_.merge_round(limit);
    count_ -= merges;
    ++rounds_;
    context_.report("Merging segments", 1 - static_cast<double>(count_) / static_cast<double>(first_count_ + 1),
                    count_);
    return merges > 0;
  }

  Backend& backend_;
  Context& context_;
  std::int64_t first_count_, count_;
  int rounds_;
};

/// `finest` are the fates at the first level, whose roots ascend.
void add_level(Result& result, double scale, const std::vector<Fate>& finest, const std::vector<Fate>& fates,
               double weight_sum) {
  Cut cut{std::vector<Label>(fates.size() + 1), 0};
  double deviations = 0;
  for (std::size_t i = 0; i < fates.size(); ++i) {
    if (fates[i].root != finest[i].root) continue;
    cut.region_of[i + 1] = ++cut.regions;
    deviations += fates[i].deviation;
  }
  parallel_each(std::ssize(fates), 16384, [&](std::int64_t i) {
    if (fates[i].root == finest[i].root) return;
    const auto root = std::ranges::lower_bound(finest, fates[i].root, {}, &Fate::root);
    cut.region_of[i + 1] = cut.region_of[root - finest.begin() + 1];
  });
  result.local_variance.push_back(deviations / cut.regions / weight_sum);
  result.levels.push_back({scale, std::make_shared<const Cut>(std::move(cut))});
}

Refinement refinement_for(int sweeps, const std::vector<Fate>& fates) {
  double spread = 0;
  double area = 0;
  for (const Fate& fate : fates) {
    spread += 1.0 * fate.deviation * fate.pixels;
    area += fate.pixels;
  }
  return {sweeps, static_cast<float>(0.4 * spread / area)};
}

void check(const Image& image, const Params& params) {
  const Extent size = image.size();
  if (size.z > 1) throw Error("multiresolution segmentation needs a 2D image");
  if (std::max(size.x, size.y) > longest_side || size.count() > 1'400'000'000) {
    throw Error(text("the scene is {}, and the limits are {} pixels a side and 1.4 billion in all; run on a part of it",
                     size_text(size), count_text(longest_side)));
  }
  if (!params.parcels.empty() && (params.parcels.size() != size || params.parcels.type() != SampleType::uint32))
    throw Error("parcels must be 32-bit labels on the scene's grid");
  if (params.refine > 0 && params.min_size > 1)
    throw UsageError("refining could take a segment under the smallest size; ask for one or the other");
  if ((params.scales.empty() && !params.segments) || !std::ranges::is_sorted(params.scales))
    throw UsageError("give a number of segments, or scales in ascending order");
}

}  // namespace

double band_spread(const Image& image, const std::vector<double>& weights) {
  double spread = 0;
  for (const Band& band : bands_of(image, weights, 1)) {
    const std::vector<float> values = scattered_values(image, 8192, band.channel);
    const RobustRange typical = RobustRange::of(values);
    double seen = 0;
    double mean = 0;
    double squares = 0;
    for (const float value : values) {
      if (!typical.holds(value)) continue;
      const double step = value - mean;
      ++seen;
      mean += step / seen;
      squares += step * (value - mean);
    }
    if (seen > 0) spread += band.weight * std::sqrt(squares / seen);
  }
  return spread;
}

Result segment(const Image& image, const Params& params, Context& context, BackendFactory backend) {
  check(image, params);
  const std::vector<Band> bands = bands_of(image, params.weights, 1 - params.shape);
  double weight_sum = 0;
  for (const Band& band : bands) weight_sum += band.weight;
  const CostModel model{static_cast<int>(bands.size()), params.features == Features::ellipse,
                        static_cast<float>(params.shape * params.compactness),
                        static_cast<float>(params.shape * (1 - params.compactness))};
  double scale = params.segments ? 0 : params.scales[0];
  const Setup setup{bands, model, params.fitting, params.segments ? Rule{.even = true} : rule_for(scale),
                    params.parcels};
  const std::int64_t first_count = params.segments.value_or(0) * (params.min_size > 1 ? 4 : 1);
  Started started =
      start_merging(image, setup, Merger::far_from_wanted * first_count, params.refine > 0, context, backend);
  Backend* device = started.backend.get();
  Merger merger(started, image.size().count(), context);
  if (params.segments && params.min_size > 1) {
    // Absorbing small segments last would spoil the count, and doing it first would blur the edges.
    merger.reduce_to(first_count);
    merger.absorb_smaller_than(params.min_size);
    device->change_rule({.even = true});
  }
  if (params.segments) {
    scale = merger.reduce_to(*params.segments);
  } else {
    merger.converge();
    if (params.min_size > 1) merger.absorb_smaller_than(params.min_size);
  }

  Result result{.labels = std::move(started.labels), .levels = {}, .local_variance = {}, .tiles = started.tiles};
  device->number_segments();
  const std::vector<Fate> finest = device->fates();
  device->write_labels(result.labels, refinement_for(params.refine, finest));
  add_level(result, scale, finest, finest, weight_sum);
  const auto go_on_to = [&](double next) {
    scale = next;
    device->change_rule(rule_for(scale));
    merger.converge();
    add_level(result, scale, finest, device->fates(), weight_sum);
  };
  for (const double next : params.scales) {
    if (next > scale) go_on_to(next);
  }
  for (int i = 0; i < params.coarser; ++i) go_on_to(scale * level_step);
  result.rounds = merger.rounds();
  return result;
}

}  // namespace tessera::multires
