#include "core/methods/prompt/seeding.hpp"

namespace tessera::prompt {
namespace {

/// How many voxels SAM's outlines may be off. They are as coarse as its logits.
int doubtful_depth(const Tile& tile) {
  return std::max(
      2, static_cast<int>(std::lround(3 * std::max(std::abs(tile.grid[1].step), std::abs(tile.grid[2].step)))));
}

/// What lies deeper than `depth`, or than half of the greatest depth.
Runs core_of(const Patch& patch, int depth, Extent grid) {
  std::vector<BitVolume> shrunk{patch.voxels};
  const BitVolume nothing(patch.box.size);
  while (std::ssize(shrunk) <= 2L * depth && shrunk.back() != nothing) shrunk.push_back(eroded(shrunk.back()));
  return Patch{patch.box, shrunk[(shrunk.size() - 1) / 2]}.runs(grid, 1);
}

float middle_of(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Three standard deviations about the median, by the median absolute deviation.
Interval usual_values(const Runs& runs, SampleView view) {
  std::vector<float> values;
  for (const LabelRun& run : runs) {
    for (std::int64_t voxel = run.first; voxel < run.first + run.count; ++voxel) {
      if (has_value(view.at(voxel))) values.push_back(view.at(voxel));
    }
  }
  if (values.empty()) return {-HUGE_VAL, HUGE_VAL};
  const float median = middle_of(values);
  for (float& value : values) value = std::abs(value - median);
  const double spread = 3 * 1.4826 * middle_of(values);
  return {median - spread, median + spread};
}

void add_within(const Runs& runs, Interval range, SampleView view, Runs& kept) {
  for (const LabelRun& run : runs) {
    for (std::int64_t voxel = run.first; voxel < run.first + run.count; ++voxel) {
      if (!(view.at(voxel) >= range.low && view.at(voxel) <= range.high)) continue;
      const bool continues = voxel > run.first && !kept.empty() && kept.back().first + kept.back().count == voxel;
      if (!continues) kept.push_back({voxel, 0, 1});
      ++kept.back().count;
    }
  }
}

Runs shell_around(const Runs& runs, int depth, Extent grid) {
  constexpr int thickness = 2;
  const int gap = depth - 1;
  const Box box = widened(box_around(runs, grid), {gap + thickness, gap + thickness, gap + thickness}, grid);
  BitVolume near = bits_of(runs, box, grid);
  for (int step = 0; step < gap; ++step) near = dilated(near);
  BitVolume far = near;
  for (int step = 0; step < thickness; ++step) far = dilated(far);
  return runs_of(without(far, near), box.corner, grid, 1);
}

}  // namespace

Seeds seeds_from(const std::map<int, Patch>& outlines, const Tile& prompted, const Image& frame) {
  const Extent grid = frame.size();
  const SampleView view = frame.view();
  const int depth = doubtful_depth(prompted);
  const Interval usual = usual_values(core_of(outlines.at(prompted.slice()), depth, grid), view);
  Seeds seeds;
  Runs all;
  for (const auto& entry : outlines) {
    add_within(core_of(entry.second, depth, grid), usual, view, seeds.inside);
    std::ranges::copy(entry.second.runs(grid, 1), std::back_inserter(all));
  }
  for (Runs* runs : {&seeds.inside, &all}) std::ranges::sort(*runs, {}, &LabelRun::first);
  if (!all.empty()) seeds.outside = shell_around(all, depth, grid);
  return seeds;
}

}  // namespace tessera::prompt
