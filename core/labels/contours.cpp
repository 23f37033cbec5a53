#include "core/labels/contours.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

std::pair<int, int> row_then_column(Corner corner) { return {corner.y, corner.x}; }

/// Splices a hole, which starts at its top, into the nearest edge of `ring` straight above that.
void join_hole(Ring& ring, const Ring& hole) {
  const Corner top = hole.front();
  std::size_t after = 0;
  Corner landing{top.x, -1};
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Corner from = ring[i];
    const Corner to = ring[(i + 1) % ring.size()];
    const bool spans = from.y == to.y && std::min(from.x, to.x) <= top.x && top.x <= std::max(from.x, to.x);
    if (!spans || from.y > top.y || from.y <= landing.y) continue;
    landing.y = from.y;
    after = i + 1;
  }
  Ring detour{landing};
  detour.insert(detour.end(), hole.begin(), hole.end());
  detour.insert(detour.end(), {top, landing});
  ring.insert(ring.begin() + static_cast<std::ptrdiff_t>(after), detour.begin(), detour.end());
}

Ring as_one_ring(Polygon polygon) {
  const std::span holes = std::span(polygon).subspan(1);
  for (Ring& hole : holes) std::ranges::rotate(hole, std::ranges::min_element(hole, {}, row_then_column));
  // From the top down, so that whatever lies above a hole is part of the ring by then.
  std::ranges::sort(holes, {}, [](const Ring& hole) { return row_then_column(hole.front()); });
  Ring ring = polygon.front();
  for (const Ring& hole : holes) join_hole(ring, hole);
  ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
  return ring;
}

/// That of the largest contour, by Newell's method; upwards if none has an area.
Vec3 normal_of(const std::vector<Contour>& contours) {
  Vec3 largest;
  for (const Contour& contour : contours) {
    Vec3 twice_area;
    for (std::size_t i = 2; i < contour.size(); ++i)
      twice_area = twice_area + cross(contour[i - 1] - contour[0], contour[i] - contour[0]);
    if (length(twice_area) > length(largest)) largest = twice_area;
  }
  return length(largest) > 0 ? unit(largest) : Vec3{0, 0, 1};
}

Interval heights_of(const Contour& contour, Vec3 direction) {
  Interval heights{HUGE_VAL, -HUGE_VAL};
  for (const Vec3& point : contour)
    heights = {std::min(heights.low, dot(point, direction)), std::max(heights.high, dot(point, direction))};
  return heights;
}

bool lie_across(const std::vector<Contour>& contours, Vec3 normal, double thickness) {
  return std::ranges::all_of(contours, [&](const Contour& contour) {
    const Interval heights = heights_of(contour, normal);
    return heights.high - heights.low < thickness / 4;
  });
}

using ContoursByHeight = std::map<double, std::vector<const Contour*>>;

ContoursByHeight by_height(const std::vector<Contour>& contours, Vec3 normal, double jitter) {
  // Files round their coordinates, often to a hundredth of a millimetre.
  const double same_plane = std::max(0.04, jitter);
  ContoursByHeight planes;
  for (const Contour& contour : contours) {
    const Interval heights = heights_of(contour, normal);
    const double height = (heights.low + heights.high) / 2;
    const auto near = planes.lower_bound(height - same_plane);
    auto& plane = near != planes.end() && near->first < height + same_plane ? near->second : planes[height];
    // A repeated contour would cancel itself.
    const auto is_copy = [&](const Contour* other) { return *other == contour; };
    if (std::ranges::none_of(plane, is_copy)) plane.push_back(&contour);
  }
  return planes;
}

/// Null if there is none within reach.
const std::vector<const Contour*>* plane_near(const ContoursByHeight& planes, double height, double reach) {
  const std::vector<const Contour*>* nearest = nullptr;
  // The nudge gives a slice that lies exactly between two planes to one of them.
  height += 1e-4 * reach;
  for (auto plane = planes.lower_bound(height - reach); plane != planes.end(); ++plane) {
    if (std::abs(plane->first - height) > reach) break;
    reach = std::abs(plane->first - height);
    nearest = &plane->second;
  }
  return nearest;
}

int first_centre_from(double place, int count) {
  return static_cast<int>(std::clamp<double>(std::ceil(place), 0, count));
}

/// Where the contours cross the middle of each row, as the row and the first pixel beyond, in order.
std::vector<std::pair<int, int>> row_crossings(const std::vector<const Contour*>& contours, const Image& grid) {
  const Affine to_index = grid.geometry().to_world.inverse();
  std::vector<std::pair<int, int>> crossings;
  for (const Contour* contour : contours) {
    Vec3 from = to_index(contour->back());
    for (const Vec3& point : *contour) {
      const Vec3 to = to_index(point);
      const int end = first_centre_from(std::max(from.y, to.y), grid.size().y);
      for (int y = first_centre_from(std::min(from.y, to.y), grid.size().y); y < end; ++y) {
        const double x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        crossings.emplace_back(y, first_centre_from(x, grid.size().x));
      }
      from = to;
    }
  }
  std::ranges::sort(crossings);
  return crossings;
}

void fill_slice(const std::vector<const Contour*>& contours, const Image& grid, int slice, Label label, Runs& runs) {
  const auto crossings = row_crossings(contours, grid);
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    const auto [y, x] = crossings[i];
    const LabelRun run{grid.size().offset({x, y, slice}), crossings[i + 1].second - x, label};
    const bool continues = x > 0 && !runs.empty() && runs.back().first + runs.back().count == run.first;
    if (continues) {
      runs.back().count += run.count;
    } else if (run.count > 0) {
      runs.push_back(run);
    }
  }
}

/// For contours that cut the grid's slices at an angle.
Runs runs_by_way_of_own_grid(const std::vector<Contour>& contours, Label label, const Image& grid, double thickness) {
  if (!lie_across(contours, normal_of(contours), thickness)) throw Error("its contours do not lie in parallel planes");
  const Image own = grid_around(contours, grid.geometry().finest_spacing(grid.size()) / 2, thickness);
  require_memory(own.size().count(), "the contours reach too far");
  Image filled = Image::zeros(SampleType::uint8, own.size(), own.geometry());
  paint_runs(filled, runs_inside(contours, 1, own, thickness));
  Runs runs = runs_of(on_grid_of(grid, filled));
  for (LabelRun& run : runs) run.label = label;
  return runs;
}

}  // namespace

std::vector<Ring> rings_around(const Runs& runs, Extent grid) {
  if (runs.empty()) return {};
  const Box box = box_around(runs, grid);
  Image mask = Image::zeros(SampleType::uint8, box.size);
  const auto pixels = mask.writable<std::uint8_t>();
  for (const LabelRun& run : runs)
    std::fill_n(&pixels[box.size.offset(box.inner(grid.voxel(run.first)))], run.count, 1);
  std::vector<Ring> rings;
  for (Polygon& polygon : trace_outlines(mask, runs_of(mask))) {
    Ring& ring = rings.emplace_back(as_one_ring(std::move(polygon)));
    for (Corner& corner : ring) corner = {corner.x + box.corner.x, corner.y + box.corner.y};
  }
  return rings;
}

double gap_between(const std::vector<Contour>& contours, double jitter) {
  double gap = HUGE_VAL;
  double below = -HUGE_VAL;
  for (const auto& [height, plane] : by_height(contours, normal_of(contours), jitter)) {
    gap = std::min(gap, height - below);
    below = height;
  }
  return gap;
}

Image grid_around(const std::vector<Contour>& contours, double pixel, double thickness) {
  Vec3 normal = normal_of(contours);
  if (normal.x + normal.y + normal.z < 0) normal = normal * -1;
  const Vec3 across = unit(std::abs(normal.y) < 0.9 ? cross({0, 1, 0}, normal) : cross(normal, {0, 0, 1}));
  const std::array directions{across, cross(normal, across), normal};
  Contour all;
  for (const Contour& contour : contours) all.insert(all.end(), contour.begin(), contour.end());
  Affine to_world;
  Extent size;
  for (int axis = 0; axis < 3; ++axis) {
    const Interval span = heights_of(all, directions[axis]);
    const double step = axis == 2 ? thickness : pixel;
    const double steps = std::round((span.high - span.low) / step);
    if (!(steps < 100'000)) throw Error("its contours reach too far to be real");
    size[axis] = static_cast<int>(steps) + 1;
    to_world.axes[axis] = directions[axis] * step;
    to_world.origin = to_world.origin + directions[axis] * (axis == 2 ? span.low : span.low + step / 2);
  }
  return Image::deferred(SampleType::uint8, size, {to_world, Space::patient});
}

Runs runs_inside(const std::vector<Contour>& contours, Label label, const Image& grid, double thickness,
                 const std::vector<Vec3>& stand_ins) {
  const Affine& to_world = grid.geometry().to_world;
  const Vec3 normal = unit(cross(to_world.axes[0], to_world.axes[1]));
  if (!lie_across(contours, normal, thickness)) return runs_by_way_of_own_grid(contours, label, grid, thickness);
  const ContoursByHeight planes = by_height(contours, normal, thickness / 5);
  Runs runs;
  for (int slice = 0; slice < grid.size().z; ++slice) {
    const Vec3 position = stand_ins.empty() ? to_world(centre_of({0, 0, slice})) : stand_ins[slice];
    if (const auto* plane = plane_near(planes, dot(position, normal), thickness / 2))
      fill_slice(*plane, grid, slice, label, runs);
  }
  return runs;
}

}  // namespace tessera
