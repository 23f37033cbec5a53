#include "core/methods/grow/grow.hpp"

#include <algorithm>
#include <climits>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/grow/backend.hpp"

namespace tessera::grow {
namespace {

bool in_range(const Image& image, Voxel at, Interval range) {
  const float value = image.view().at(image.size().offset(at));
  return value >= static_cast<float>(range.low) && value <= static_cast<float>(range.high);
}

/// The seeds with label and range filled in, in the order in which they win ties.
std::vector<Seed> ranked_seeds(const Image& image, const Params& params) {
  std::vector<Seed> seeds = params.seeds;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    Seed& seed = seeds[i];
    const double value = image.value(seed.at);
    seed.label = seed.label.value_or(1);
    seed.range =
        seed.range.value_or(params.range.value_or(Interval{value - params.tolerance, value + params.tolerance}));
    if (in_range(image, seed.at, *seed.range)) continue;
    throw Error(text("seed {} at {},{},{} has the value {:g}, which is outside its range {:g} to {:g}", i + 1,
                     seed.at.x, seed.at.y, seed.at.z, value, seed.range->low, seed.range->high));
  }
  std::ranges::stable_sort(seeds, {}, &Seed::label);
  return seeds;
}

/// The steps that lead at most `radius` faces away: the nearest first, and then in storage order.
std::vector<Voxel> diamond(int radius) {
  const auto faces = [](Voxel step) { return std::abs(step.x) + std::abs(step.y) + std::abs(step.z); };
  const Extent cube{2 * radius + 1, 2 * radius + 1, 2 * radius + 1};
  std::vector<Voxel> steps;
  for (std::int64_t i = 0; i < cube.count(); ++i) {
    const Voxel at = cube.voxel(i);
    const Voxel step{at.x - radius, at.y - radius, at.z - radius};
    if (faces(step) <= radius) steps.push_back(step);
  }
  std::ranges::stable_sort(steps, {}, faces);
  return steps;
}

/// The nearest voxel that erosion leaves, if dilating it would reach the seed.
std::optional<Voxel> nearest_core(const Image& image, const Seed& seed, const std::vector<Voxel>& steps) {
  const auto moved = [](Voxel at, Voxel step) { return Voxel{at.x + step.x, at.y + step.y, at.z + step.z}; };
  for (const Voxel step : steps) {
    const Voxel centre = moved(seed.at, step);
    const auto allows = [&](Voxel reach) {
      return !image.size().contains(moved(centre, reach)) || in_range(image, moved(centre, reach), *seed.range);
    };
    if (image.size().contains(centre) && std::ranges::all_of(steps, allows)) return centre;
  }
  return {};
}

}  // namespace

Result grow(const Image& image, const Params& params, Context& context, BackendFactory backend_factory) {
  if (params.seeds.empty()) throw UsageError("region growing needs at least one seed");
  if (params.seeds.size() > max_seed_label) throw UsageError(text("there may be at most {} seeds", max_seed_label));
  if (params.erosion < 0 || params.erosion > max_erosion)
    throw UsageError(text("erosion must be 0 to {}", max_erosion));
  if (image.size().count() > INT_MAX) throw Error("region growing takes at most 2.1 billion voxels");
  check_seeds(params.seeds, image);

  std::vector<Interval> ranges;
  std::vector<Front> fronts;
  std::vector<Start> thick;
  std::vector<Start> thin;
  const std::vector<Voxel> reach = diamond(params.erosion);
  for (const Seed& seed : ranked_seeds(image, params)) {
    const Front front{static_cast<Label>(*seed.label),
                      static_cast<int>(std::ranges::find(ranges, *seed.range) - ranges.begin())};
    if (front.range == std::ssize(ranges)) ranges.push_back(*seed.range);
    if (fronts.empty() || fronts.back().label != front.label || fronts.back().range != front.range)
      fronts.push_back(front);
    const auto core = nearest_core(image, seed, reach);
    (core ? thick : thin).push_back({core.value_or(seed.at), static_cast<int>(fronts.size()) - 1});
  }

  context.report("Finding the voxels in range", 0);
  const auto backend = backend_factory(context);
  backend->load(image, ranges, params.erosion, fronts);
  context.report("Growing", 0.3);
  if (fronts.size() == 1 && params.erosion == 0 && !params.steps) return backend->connect(thick);
  const int steps = params.steps.value_or(INT_MAX);
  if (!thick.empty()) backend->advance(thick, params.erosion > 0 ? Part::core : Part::whole, steps);
  if (params.erosion > 0) backend->advance({}, Part::whole, params.erosion);
  if (!thin.empty()) backend->advance(thin, Part::thin, steps);
  return backend->write();
}

}  // namespace tessera::grow
