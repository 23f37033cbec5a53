#include "core/document/rasterise.hpp"

#include <algorithm>
#include <set>

#include "core/cpu/parallel.hpp"

namespace tessera {

namespace {

double squared_distance_to_line(Vec3 point, Vec3 from, Vec3 along) {
  const double share = std::clamp(dot(point - from, along) / (dot(along, along) + 1e-300), 0.0, 1.0);
  const Vec3 away = point - from - along * share;
  return dot(away, away);
}

/// The voxels that the middle of a stroke passes through, so that the finest brush still leaves an unbroken mark.
std::set<std::int64_t> trace_of(const Stroke& stroke, const Image& image) {
  const Vec3 along = stroke.to - stroke.from;
  const double steps = 1 + std::floor(std::min(3 * length(along) / image.geometry().finest_spacing(image.size()), 1e5));
  std::set<std::int64_t> offsets;
  for (int step = 0; step <= steps; ++step) {
    if (const auto at = voxel_at(image, stroke.from + along * (step / steps))) offsets.insert(image.size().offset(*at));
  }
  return offsets;
}

Runs stretches_in_sheet(const Stroke& stroke, const Image& image, Label label) {
  const Extent size = image.size();
  const Affine& to_world = image.geometry().to_world;
  const Affine to_index = to_world.inverse();
  const double radius = stroke.diameter / 2;
  Voxel margin;
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = radius * length({to_index.axes[0][axis], to_index.axes[1][axis], to_index.axes[2][axis]});
    const double depth = length(image.geometry().spacing()) / image.geometry().spacing()[axis];
    margin[axis] = static_cast<int>(std::min<double>(reach + depth + 1, size[axis]));
  }
  const Box ends = joined(Box{nearest_voxel(to_index(stroke.from)), {1}}, Box{nearest_voxel(to_index(stroke.to)), {1}});
  const Box box = widened(ends, margin, size);
  if (std::min({box.size.x, box.size.y, box.size.z}) < 1) return {};
  const std::set<std::int64_t> trace = trace_of(stroke, image);
  return runs_passing(runs_filling(box, size, label), size, [&](Voxel at) {
    const Vec3 centre = to_world(centre_of(at));
    if (!stroke.sheet->holds(centre)) return false;
    const double apart =
        squared_distance_to_line(stroke.sheet->projected(centre), stroke.from, stroke.to - stroke.from);
    return apart <= radius * radius || trace.contains(size.offset(at));
  });
}

}  // namespace

std::vector<LabelRun> stretches_under(const Stroke& stroke, const Image& image, Label label) {
  if (stroke.sheet) return stretches_in_sheet(stroke, image, label);
  const Extent size = image.size();
  const Affine& to_world = image.geometry().to_world;
  const Affine to_index = to_world.inverse();
  // From voxel centre to voxel centre, so that the finest brush still leaves a mark.
  const Voxel start = nearest_voxel(to_index(stroke.from));
  const Voxel end = nearest_voxel(to_index(stroke.to));
  const Vec3 from = to_world(centre_of(start));
  const Vec3 along = to_world(centre_of(end)) - from;
  const double radius = std::max(stroke.diameter, image.geometry().finest_spacing(size)) / 2 * (1 + 1e-9);
  Voxel low;
  Voxel high;
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = radius * length({to_index.axes[0][axis], to_index.axes[1][axis], to_index.axes[2][axis]});
    const int margin = stroke.flat_axis == axis ? 0 : static_cast<int>(std::min<double>(reach, size[axis]));
    low[axis] = std::max(0, std::min(start[axis], end[axis]) - margin);
    high[axis] = std::min(size[axis] - 1, std::max(start[axis], end[axis]) + margin);
  }
  std::vector<LabelRun> stretches;
  for (Voxel at = low; at.z <= high.z; ++at.z) {
    for (at.y = low.y; at.y <= high.y; ++at.y) {
      LabelRun row{0, 0, label};
      for (at.x = low.x; at.x <= high.x; ++at.x) {
        if (squared_distance_to_line(to_world(centre_of(at)), from, along) > radius * radius) continue;
        if (row.count == 0) row.first = size.offset(at);
        ++row.count;
      }
      if (row.count > 0) stretches.push_back(row);
    }
  }
  return stretches;
}

Stencil::Stencil(const std::vector<Point>& outline, const Affine& to_picture) : to_picture_(to_picture) {
  if (outline.empty()) return;
  const auto [highest, lowest] = std::ranges::minmax(outline, {}, [](const Point& point) { return point[1]; });
  top_ = static_cast<int>(std::floor(highest[1]));
  crossings_.resize(static_cast<int>(std::floor(lowest[1])) - top_ + 1);
  for (std::size_t row = 0; row < crossings_.size(); ++row) {
    const double y = top_ + static_cast<double>(row) + 0.5;
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const Point& from = outline[i];
      const Point& to = outline[(i + 1) % outline.size()];
      if ((from[1] < y) != (to[1] < y))
        crossings_[row].push_back(std::lerp(from[0], to[0], (y - from[1]) / (to[1] - from[1])));
    }
    std::ranges::sort(crossings_[row]);
  }
}

bool Stencil::holds(Vec3 world) const {
  const Vec3 seen = to_picture_(world);
  const double row = std::floor(seen.y / seen.z) - top_;
  if (!(seen.z > 0 && row >= 0 && row < static_cast<double>(crossings_.size()))) return false;
  const std::vector<double>& crossings = crossings_[static_cast<std::size_t>(row)];
  return (std::ranges::upper_bound(crossings, seen.x / seen.z) - crossings.begin()) % 2 == 1;
}

Runs runs_filling(Box box, Extent grid, Label label) {
  Runs runs;
  for (std::int64_t row = 0; row < box.size.rows(); ++row)
    runs.push_back({grid.offset(box.outer(box.size.row_start(row))), box.size.x, label});
  return runs;
}

Runs runs_passing(const Runs& runs, Extent grid, const std::function<bool(Voxel)>& test) {
  constexpr std::int64_t grain = 256;
  std::vector<Runs> pieces(ceil_div(std::ssize(runs), grain));
  parallel_for(std::ssize(runs), grain, [&](std::int64_t begin, std::int64_t end) {
    Runs& passed = pieces[begin / grain];
    for (const LabelRun& run : std::span(runs).subspan(begin, end - begin)) {
      Voxel at = grid.voxel(run.first);
      bool open = false;
      for (int i = 0; i < run.count; ++i, ++at.x) {
        const bool passes = test(at);
        if (passes && !open) passed.push_back({run.first + i, 0, run.label});
        if (passes) ++passed.back().count;
        open = passes;
      }
    }
  });
  Runs all;
  for (const Runs& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
  return all;
}

}  // namespace tessera
