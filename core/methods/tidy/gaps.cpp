#include "core/methods/tidy/gaps.hpp"

#include <algorithm>
#include <numeric>

#include "core/cpu/parallel.hpp"

namespace tessera::tidy {
namespace {

/// The voxels in each slice of a box.
std::vector<std::int64_t> slice_sizes(const Runs& runs, Box box, Extent grid, int axis) {
  // Each entry is first the step from the slice before.
  std::vector<std::int64_t> sizes(box.size[axis] + 1);
  for (RunPlaces places(grid); const LabelRun& run : runs) {
    const int slice = box.inner(places.of(run))[axis];
    const int slices = axis == 0 ? run.count : 1;
    const int each = axis == 0 ? 1 : run.count;
    sizes[slice] += each;
    sizes[slice + slices] -= each;
  }
  std::partial_sum(sizes.begin(), sizes.end(), sizes.begin());
  sizes.pop_back();
  return sizes;
}

/// Whether a slice that has voxels belongs to a layer of at most two.
bool is_thin(const std::vector<std::int64_t>& sizes, int slice) {
  int first = slice;
  int last = slice;
  while (first > 0 && slice - first < 2 && sizes[first - 1] > 0) --first;
  while (last + 1 < std::ssize(sizes) && last - slice < 2 && sizes[last + 1] > 0) ++last;
  return last - first < 2;
}

struct Slices {
  int axis = 0;
  std::vector<int> filled{};
  std::vector<int> gaps{};       ///< The places in `filled` that a gap follows.
  std::int64_t thin_voxels = 0;  ///< In the thin layers beside those.
};

Slices slices_across(const Runs& runs, Box box, Extent grid, int axis) {
  const std::vector<std::int64_t> sizes = slice_sizes(runs, box, grid, axis);
  Slices slices{axis};
  for (int slice = 0; slice < std::ssize(sizes); ++slice) {
    if (sizes[slice] > 0) slices.filled.push_back(slice);
  }
  for (int i = 0; i + 1 < std::ssize(slices.filled); ++i) {
    const int before = slices.filled[i];
    const int after = slices.filled[i + 1];
    const std::int64_t thin = (is_thin(sizes, before) ? sizes[before] : 0) + (is_thin(sizes, after) ? sizes[after] : 0);
    if (after == before + 1 || thin == 0) continue;
    slices.gaps.push_back(i);
    slices.thin_voxels += thin;
  }
  return slices;
}

/// How far the middle of a shape moves from one slice to another, or nothing if they overlap well as they lie.
std::optional<Vec3> move_between(const BitVolume& set, int axis, int before, int after) {
  Extent plane = set.size();
  plane[axis] = 1;
  std::array<Vec3, 2> sums;
  std::array<double, 2> counts{};
  double shared = 0;
  for (std::int64_t row = 0; row < plane.rows(); ++row) {
    for (Voxel at = plane.row_start(row); at.x < plane.x; ++at.x) {
      int inside = 0;
      for (const int side : {0, 1}) {
        Voxel there = at;
        there[axis] = side == 0 ? before : after;
        if (!set.test(there.x, there.y + std::int64_t{set.size().y} * there.z)) continue;
        sums[side] = sums[side] + centre_of(at);
        ++counts[side];
        ++inside;
      }
      shared += inside == 2 ? 1 : 0;
    }
  }
  if (2 * shared >= std::min(counts[0], counts[1])) return {};
  return sums[1] * (1 / counts[1]) - sums[0] * (1 / counts[0]);
}

/// The weights of a Catmull-Rom spline through four slices, at the share `t` of the way between the middle two.
std::array<double, 4> spline_weights(const std::array<int, 4>& slices, double t) {
  const double gap = slices[2] - slices[1];
  const double leaving = t * (1 - t) * (1 - t) * gap / (slices[2] - slices[0]);
  const double arriving = -t * t * (1 - t) * gap / (slices[3] - slices[1]);
  const double later = t * t * (3 - 2 * t);
  return {-leaving, 1 - later - arriving, later + leaving, arriving};
}

int place_of(int slice, std::vector<int>& drawn) {
  if (std::ranges::count(drawn, slice) == 0) drawn.push_back(slice);
  return static_cast<int>(std::ranges::find(drawn, slice) - drawn.begin());
}

void bridge(Gaps& gaps, const std::array<int, 4>& slices, const std::optional<Vec3>& move) {
  for (int slice = slices[1] + 1; slice < slices[2]; ++slice) {
    const double t = 1.0 * (slice - slices[1]) / (slices[2] - slices[1]);
    const std::array<double, 4> weights = move ? std::array<double, 4>{0, 1 - t, t, 0} : spline_weights(slices, t);
    Blend& blend = gaps.blends[slice];
    for (int i = 0; i < 4; ++i) {
      blend.key[i] = place_of(slices[i], gaps.drawn);
      blend.weight[i] = static_cast<float>(weights[i]);
    }
    blend.shift_before = nearest_voxel(move.value_or(Vec3()) * -t);
    blend.shift_after = nearest_voxel(move.value_or(Vec3()) * (1 - t));
  }
}

}  // namespace

std::optional<Gaps> gaps_in(const Runs& runs, Extent grid) {
  const Box box = widened(box_around(runs, grid), {1, 1, 1}, grid);
  Slices best;
  for (const int axis : {2, 1, 0}) {
    const Slices slices = slices_across(runs, box, grid, axis);
    if (slices.thin_voxels > best.thin_voxels) best = slices;
  }
  if (best.gaps.empty() || grid.z == 1) return {};

  const BitVolume set = bits_of(runs, box, grid);
  Gaps gaps{best.axis, box};
  gaps.blends.resize(box.size[best.axis]);
  const auto filled = [&](int i) { return best.filled[std::clamp<std::int64_t>(i, 0, std::ssize(best.filled) - 1)]; };
  std::vector<std::optional<Vec3>> moves(best.filled.size());
  parallel_each(std::ssize(best.gaps), 1, [&](std::int64_t gap) {
    const int i = best.gaps[gap];
    moves[i] = move_between(set, best.axis, filled(i), filled(i + 1));
  });
  for (const int i : best.gaps) bridge(gaps, {filled(i - 1), filled(i), filled(i + 1), filled(i + 2)}, moves[i]);
  return gaps;
}

}  // namespace tessera::tidy
