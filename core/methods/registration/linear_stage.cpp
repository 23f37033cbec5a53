#include "core/methods/registration/linear_stage.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace tessera::registration {

namespace {

/// In voxels of a level.
constexpr double rough = 1.0 / 16, fine = 1.0 / 200;

int coarsest_factor(const Image& fixed) {
  const double voxels = typical_side(fixed) / fixed.geometry().finest_spacing(fixed.size());
  return static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::max(1.0, voxels / (fixed.size().z > 1 ? 16 : 48)))));
}

/// In 2D every 20 degrees. In 3D every 45 about each axis, and the other ways that a cube can lie.
std::vector<Vec3> turns_to_try(bool flat) {
  constexpr double degree = std::numbers::pi / 180;
  std::vector<Vec3> turns;
  for (int angle = 20; angle < 360 && flat; angle += 20) turns.push_back({0, 0, angle * degree});
  for (std::int64_t i = 0; i < 27 && !flat; ++i) {
    const Vec3 axis = centre_of(Extent{3, 3, 3}.voxel(i)) - Vec3{1, 1, 1};
    const auto kind = std::lround(dot(axis, axis));
    if (kind == 1) turns.insert(turns.end(), {axis * 45 * degree, axis * 90 * degree, axis * 135 * degree});
    if (kind == 3) turns.push_back(unit(axis) * 120 * degree);
    if (kind != 3 && i > 13) turns.push_back(unit(axis) * 180 * degree);
  }
  return turns;
}

/// Mutual information is high by chance where few voxels overlap.
double merit(const MetricValue& match, double most_overlap) {
  return match.information * std::min(1.0, 2 * match.overlap / most_overlap);
}

}  // namespace

LinearStage::LinearStage(const Side& fixed, const Side& moving, Alignment& alignment, Force force,
                         std::optional<int> bins, Context& context)
    : fixed_(fixed),
      moving_(moving),
      alignment_(alignment),
      force_(force),
      bins_(bins),
      context_(context),
      coarsest_(coarsest_factor(fixed.image)) {}

void LinearStage::start_level(int factor) {
  alignment_.start_level(linear_level(fixed_.image, moving_.image, factor, bins_, force_));
}

/// The few turns of the present map that come near `to_beat` before any climbing.
std::vector<Affine> LinearStage::promising_turns(double to_beat) {
  constexpr std::size_t most = 4;
  const Affine centred = alignment_.to_moving;
  const double overlap = alignment_.match().overlap;
  std::vector<std::pair<double, Affine>> tried;
  for (const Vec3 angles : turns_to_try(fixed_.image.size().z == 1)) {
    alignment_.to_moving = centred;
    alignment_.turn(fixed_.survey.centre, angles);
    tried.emplace_back(merit(alignment_.match(), overlap), alignment_.to_moving);
  }
  std::ranges::stable_sort(tried, std::greater(), [](const auto& one) { return one.first; });
  std::vector<Affine> starts;
  for (const auto& [information, map] : tried) {
    if (starts.size() < most && information > 0.7 * to_beat) starts.push_back(map);
  }
  return starts;
}

void LinearStage::search(Freedom freedom) {
  context_.report("Aligning", 0);
  start_level(coarsest_);
  const Freedom first = std::min(freedom, Freedom::rigid);
  const Affine given = alignment_.to_moving;
  MetricValue best = alignment_.climb(first, rough, context_);
  Affine found = alignment_.to_moving;
  const auto try_from = [&](const Affine& start, double margin) {
    alignment_.to_moving = start;
    const MetricValue match = alignment_.climb(first, rough, context_);
    const double overlap = std::max(match.overlap, best.overlap);
    if (merit(match, overlap) <= margin * merit(best, overlap)) return;
    best = match;
    found = alignment_.to_moving;
  };
  // The headers may be far out, and so may the centres if the fields of view differ.
  alignment_.to_moving = given;
  alignment_.join(fixed_.survey.centre, moving_.survey.centre);
  const Affine centred = alignment_.to_moving;
  try_from(centred, 1.02);
  if (first == Freedom::rigid) {
    alignment_.to_moving = centred;
    const Affine unturned = found;
    for (const Affine& start : promising_turns(best.information)) try_from(start, found == unturned ? 1.1 : 1);
  }
  alignment_.to_moving = found;
}

MetricValue LinearStage::refine(Freedom freedom) {
  if (freedom == Freedom::affine) {
    start_level(coarsest_);
    alignment_.climb(freedom, rough, context_);
  }
  start_level(std::max(1, coarsest_ / 2));
  return alignment_.climb(freedom, rough, context_);
}

MetricValue LinearStage::match() {
  start_level(std::max(1, coarsest_ / 2));
  return alignment_.match();
}

bool LinearStage::stretch_if_better(MetricValue& match) {
  const Affine rigid = alignment_.to_moving;
  const MetricValue stretched = refine(Freedom::affine);
  const bool better = stretched.information > 1.01 * match.information;
  if (better) match = stretched;
  if (!better) alignment_.to_moving = rigid;
  return better;
}

void LinearStage::converge(Freedom freedom) {
  for (int factor = std::max(1, coarsest_ / 4); factor >= 1; factor /= 2) {
    context_.report("Aligning", 0.5 / factor);
    start_level(factor);
    alignment_.climb(freedom, factor == 1 ? fine : rough, context_);
  }
}

}  // namespace tessera::registration
