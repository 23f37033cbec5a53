#include "core/methods/compare/compare.hpp"

#include <algorithm>
#include <numeric>

#include "core/labels/layering.hpp"

namespace tessera::compare {
namespace {

/// In the voxels of the box.
std::vector<Voxel> surface_of(const BitVolume& set, Box box, Extent grid) {
  BitVolume surface = without(set, eroded(set));
  std::vector<Voxel> voxels;
  for (std::int64_t row = 0; row < box.size.rows(); ++row) {
    Voxel at = box.size.row_start(row);
    // Erosion leaves the ends of the image alone, but they are surface too.
    const auto at_end = [&](int axis) { return grid[axis] > 1 && (at[axis] == 0 || at[axis] + 1 == box.size[axis]); };
    set.for_each_run(row, [&](int begin, int end) {
      if (at_end(1) || at_end(2)) surface.set_run(begin, end, row);
      surface.set(begin, row);
      surface.set(end - 1, row);
    });
    surface.for_each_run(row, [&](int begin, int end) {
      for (at.x = begin; at.x < end; ++at.x) voxels.push_back(at);
    });
  }
  return voxels;
}

void add_distances(Match& match, std::vector<float> squares) {
  std::ranges::sort(squares);
  const auto distance = [](double square) { return std::sqrt(square); };
  match.mean_distance = std::transform_reduce(squares.begin(), squares.end(), 0.0, std::plus(), distance) /
                        static_cast<double>(squares.size());
  const double place = 0.95 * static_cast<double>(squares.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  match.distance_95 = std::lerp(distance(squares[below]), distance(squares.at(below + 1)), place - std::floor(place));
  match.largest_distance = distance(squares.back());
}

Match match_of(Label label, const Runs& own, const Runs& reference, const Image& grid, Ruler ruler, Context& context) {
  Match match{label, voxels_in(own), voxels_in(reference)};
  if (own.empty() || reference.empty()) return match;
  const Extent size = grid.size();
  const Box box = joined(box_around(own, size), box_around(reference, size));
  const BitVolume first = bits_of(own, box, size);
  const BitVolume second = bits_of(reference, box, size);
  match.shared_voxels = match.voxels - voxels_in(runs_of(without(first, second), box.corner, size, label));

  const std::vector<Voxel> here = surface_of(first, box, size);
  const std::vector<Voxel> there = surface_of(second, box, size);
  const Vec3 sides = voxel_sides(grid).lengths;
  std::vector<float> squares = ruler(here, there, box.size, sides, context);
  std::ranges::copy(ruler(there, here, box.size, sides, context), std::back_inserter(squares));
  add_distances(match, std::move(squares));
  return match;
}

}  // namespace

std::vector<Match> matches_of(const Image& labels, const Image& reference, Ruler ruler, Context& context) {
  RunsByLabel own = whole_shapes(labels);
  RunsByLabel others = whole_shapes(reference);
  for (const auto& shape : others) own.try_emplace(shape.first);
  std::vector<Match> matches;
  for (const auto& [label, runs] : own) {
    context.report("Comparing", static_cast<double>(matches.size()) / static_cast<double>(own.size()));
    matches.push_back(match_of(label, runs, others[label], labels, ruler, context));
  }
  return matches;
}

Image differences_of(const Image& labels, const Image& reference) {
  Runs runs;
  for (const LabelRun& change : changes_between(reference, labels)) {
    std::vector<Label> wanted(change.count);
    read_labels(reference, change.first, change.count, wanted.data());
    for (int i = 0; i < change.count; ++i) {
      using enum Difference;
      const auto kind = static_cast<Label>(change.label == 0 ? missed : wanted[i] == 0 ? extra : other_label);
      if (i == 0 || runs.back().label != kind) runs.push_back({change.first + i, 0, kind});
      ++runs.back().count;
    }
  }
  Image differences = Image::zeros(SampleType::uint8, labels.size(), labels.geometry());
  paint_runs(differences, runs);
  return differences;
}

}  // namespace tessera::compare
