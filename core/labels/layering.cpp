#include "core/labels/layering.hpp"

#include <algorithm>

#include "core/cpu/memory.hpp"
#include "core/image/frames.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

/// Each shape goes into the first set in which it overlaps no other.
std::vector<RunsByLabel> in_disjoint_sets(RunsByLabel left, Extent grid) {
  std::vector<RunsByLabel> sets;
  std::vector<bool> taken(left.empty() ? 0 : grid.count());
  const auto is_free = [&](const LabelRun& run) {
    const auto first = taken.begin() + run.first;
    return std::find(first, first + run.count, true) == first + run.count;
  };
  const auto mark = [&](const Runs& runs, bool value) {
    for (const LabelRun& run : runs) std::fill_n(taken.begin() + run.first, run.count, value);
  };
  while (!left.empty()) {
    RunsByLabel& set = sets.emplace_back();
    for (auto next = left.begin(); next != left.end();) {
      const auto shape = next++;
      if (!std::ranges::all_of(shape->second, is_free)) continue;
      mark(shape->second, true);
      set.insert(left.extract(shape));
    }
    for (const auto& shape : set) mark(shape.second, false);
  }
  return sets;
}

/// A copy of `labels` with the shapes on top, in a sample type that holds them.
Image painted_over(const Image& labels, const RunsByLabel& shapes) {
  require_memory(4 * labels.size().count(), "its overlapping labels are too many to keep apart here");
  const Label largest = shapes.rbegin()->first;
  Image painted =
      sample_size(labels.type()) < sample_size(label_type(largest)) ? as_labels_up_to(largest, labels) : labels;
  for (const auto& shape : shapes) paint_runs(painted, shape.second);
  painted.metadata().covered = nullptr;
  return painted;
}

Image painted_alone(const RunsByLabel& shapes, Extent size, const Geometry& geometry) {
  return painted_over(Image::zeros(label_type(shapes.rbegin()->first), size, geometry), shapes);
}

RunsByLabel covered_parts_on(const Image& grid, const CoveredParts& parts) {
  if (same_grid(grid, Image::deferred(SampleType::uint8, parts.size, parts.geometry))) return parts.shapes;
  RunsByLabel placed;
  for (const RunsByLabel& set : in_disjoint_sets(parts.shapes, parts.size)) {
    Image own = painted_alone(set, parts.size, parts.geometry);
    own.metadata().provenance = parts.provenance;
    placed.merge(runs_by_label(on_grid_of(grid, own)));
  }
  return placed;
}

/// Adds the voxels that `labels` does not show as the run's own.
void add_covered(const LabelRun& run, const Image& labels, RunsByLabel& covered) {
  std::vector<Label> shown(run.count);
  read_labels(labels, run.first, run.count, shown.data());
  for (auto first = shown.begin(); first != shown.end();) {
    const auto end = std::find(first, shown.end(), run.label);
    if (end != first)
      covered[run.label].push_back({run.first + (first - shown.begin()), static_cast<int>(end - first), run.label});
    first = std::find_if(end, shown.end(), [&](Label label) { return label != run.label; });
  }
}

/// In order, with those that touch within a row joined.
Runs joined_up(Runs pieces, int width) {
  std::ranges::sort(pieces, {}, &LabelRun::first);
  Runs runs;
  for (const LabelRun& piece : pieces) {
    const std::int64_t end = runs.empty() ? -1 : runs.back().first + runs.back().count;
    if (piece.first > end || (piece.first == end && end % width == 0)) {
      runs.push_back(piece);
    } else {
      runs.back().count = static_cast<int>(std::max(end, piece.first + piece.count) - runs.back().first);
    }
  }
  return runs;
}

}  // namespace

void keep_covered(Image& labels, const RunsByLabel& shapes) {
  CoveredParts parts{labels.size(), labels.geometry(), labels.metadata().provenance, {}};
  for (const auto& shape : shapes) {
    for (const LabelRun& run : shape.second) add_covered(run, labels, parts.shapes);
  }
  labels.metadata().covered = parts.shapes.empty() ? nullptr : std::make_shared<const CoveredParts>(std::move(parts));
}

RunsByLabel covered_shapes(const Image& labels) {
  if (!labels.metadata().covered) return {};
  RunsByLabel shapes = covered_parts_on(labels, *labels.metadata().covered);
  for (const LabelRun& run : runs_of(labels)) {
    if (const auto shape = shapes.find(run.label); shape != shapes.end()) shape->second.push_back(run);
  }
  for (auto& shape : shapes) shape.second = joined_up(std::move(shape.second), labels.size().x);
  return shapes;
}

RunsByLabel whole_shapes(const Image& labels) {
  RunsByLabel shapes = covered_shapes(labels);
  shapes.merge(runs_by_label(labels));
  return shapes;
}

void for_each_uncovered(const Image& labels, const std::function<void(const Image&, const RunsByLabel&)>& visit) {
  for (const RunsByLabel& set : in_disjoint_sets(covered_shapes(labels), labels.size()))
    visit(painted_over(labels, set), set);
}

SumsByLabel whole_sums(SumsByLabel shown, const Image& labels, const Image& measured) {
  if (!labels.metadata().covered) return shown;
  for (const auto& [label, runs] : covered_parts_on(labels, *labels.metadata().covered)) {
    for (const LabelRun& run : runs) shown[label] += sum_voxels(measured, run.first, run.count);
  }
  return shown;
}

Image pulled_whole(const Image& labels, const std::function<Image(const Image&)>& pull) {
  RunsByLabel shapes;
  for_each_uncovered(labels, [&](const Image& uncovered, const RunsByLabel& whole) {
    RunsByLabel there = runs_by_label(pull(uncovered));
    std::erase_if(there, [&](const auto& shape) { return !whole.contains(shape.first); });
    shapes.merge(there);
  });
  Image moved = pull(labels);
  keep_covered(moved, shapes);
  return moved;
}

std::vector<Image> whole_layers(const Image& labels) {
  if (!labels.metadata().covered) return {labels};
  Metadata common = labels.metadata();
  common.covered = nullptr;
  std::erase_if(common.warnings, is_overlap_warning);
  std::vector<Image> layers;
  for (const RunsByLabel& set : in_disjoint_sets(whole_shapes(labels), labels.size())) {
    Metadata& own = layers.emplace_back(painted_alone(set, labels.size(), labels.geometry())).metadata();
    own = common;
    std::erase_if(own.segments, [&](const SegmentName& name) { return !set.contains(name.label); });
  }
  return layers.empty() ? std::vector{labels} : layers;
}

Image labels_on_grid_of(const Image& target, const Image& labels) {
  Image placed = for_each_frame(labels, [&](const Image& frame) { return on_grid_of(target, frame); });
  placed.metadata().attributes = labels.metadata().attributes;
  if (labels.metadata().covered) keep_covered(placed, covered_parts_on(target, *labels.metadata().covered));
  return placed;
}

}  // namespace tessera
