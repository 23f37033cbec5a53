#include "core/labels/axial_diameters.hpp"

#include <algorithm>

#include "core/labels/hull.hpp"
#include "core/labels/run_components.hpp"

namespace tessera {
namespace {

/// In voxels: how far a caliper reaches beyond the centre of the last voxel that it takes in. The furthest of many
/// voxels lies close to the true outline, so this is less than a half.
constexpr double overhang = 0.3, chord_overhang = 0.4;

/// Voxels on a grid whose z runs across the axial slices.
struct Upright {
  Runs runs;
  Extent size;
  Affine to_world;
};

Upright upright(const Runs& runs, const Image& grid) {
  Upright turned{{}, grid.size(), grid.geometry().to_world};
  const int axis = axial_axis(grid);
  if (axis == 2) return {runs, turned.size, turned.to_world};
  std::swap(turned.size[axis], turned.size.z);
  std::swap(turned.to_world.axes.at(axis), turned.to_world.axes[2]);
  Runs pieces;
  RunPlaces places(grid.size());
  for (const LabelRun& run : runs) {
    Voxel at = places.of(run);
    std::swap(at[axis], at.z);
    for (int i = 0; i < (axis == 0 ? run.count : 1); ++i, ++at.z)
      pieces.push_back({turned.size.offset(at), axis == 0 ? 1 : run.count, run.label});
  }
  std::ranges::sort(pieces, {}, &LabelRun::first);
  for (const LabelRun& piece : pieces) {
    const bool goes_on = !turned.runs.empty() && piece.first % turned.size.x != 0 &&
                         turned.runs.back().first + turned.runs.back().count == piece.first;
    if (goes_on) turned.runs.back().count += piece.count;
    if (!goes_on) turned.runs.push_back(piece);
  }
  return turned;
}

/// A connected part of one slice, as a shape in the world.
class Section {
 public:
  Section(const Runs& runs, const Upright& grid)
      : box_(box_around(runs, grid.size)), inside_(box_.size.count()), to_index_(grid.to_world.inverse()) {
    for (const LabelRun& run : runs)
      std::fill_n(inside_.begin() + box_.size.offset(box_.inner(grid.size.voxel(run.first))), run.count, 1);
  }

  /// The length of a step along a direction that goes one voxel far.
  double voxel_along(Vec3 direction) const { return 1 / length(to_index_.direction(direction)); }

  /// Whether a point of its plane lies within `chord_overhang` of its voxels' centres, by bilinear interpolation.
  bool holds(Vec3 point) const {
    const Vec3 index = to_index_(point) - centre_of(box_.corner);
    const Voxel low{static_cast<int>(std::floor(index.x)), static_cast<int>(std::floor(index.y)), 0};
    const auto at = [&](int x, int y) {
      const Voxel voxel{low.x + x, low.y + y, 0};
      return box_.size.contains(voxel) && inside_[box_.size.offset(voxel)] != 0 ? 1.0 : 0.0;
    };
    const auto row = [&](int y) { return std::lerp(at(0, y), at(1, y), index.x - low.x); };
    return std::lerp(row(0), row(1), index.y - low.y) >= 1 - chord_overhang;
  }

 private:
  Box box_;
  std::vector<std::uint8_t> inside_;
  Affine to_index_;
};

/// The longest stretch from the first to the last point inside, among the lines along `across` that cut the long axis.
/// A dark core or a notch counts as inside, as it does for the long axis. Of equals it takes the most central.
std::array<Vec3, 2> widest_chord(const Section& section, Vec3 from, Vec3 to, Vec3 across) {
  const double span = length(to - from);
  const double step = section.voxel_along(across) / 20;
  const int lines = static_cast<int>(std::min(span / section.voxel_along(unit(to - from)), 100.0));
  const int reach = static_cast<int>(span / step) + 20;
  std::array<Vec3, 2> widest{(from + to) * 0.5, (from + to) * 0.5};
  int most = 0;
  for (int line = 0; line <= 2 * lines; ++line) {
    const int outward = (line + 1) / 2 * (line % 2 == 0 ? 1 : -1);
    const Vec3 foot = from + (to - from) * (0.5 + outward / (2.0 * lines + 1));
    const auto point = [&](int place) { return foot + across * (place * step); };
    // The outermost place inside, from one side: in strides of half a voxel, and then finely.
    const auto outermost = [&](int side) {
      int place = reach;
      while (place > -reach && !section.holds(point(side * place))) place -= 10;
      while (section.holds(point(side * (place + 1)))) ++place;
      return place;
    };
    const int before = outermost(-1);
    const int after = outermost(1);
    if (before + after <= most) continue;
    most = before + after;
    widest = {point(-before), point(after)};
  }
  return widest;
}

}  // namespace

int axial_axis(const Image& grid) {
  if (grid.size().z == 1) return 2;
  const Affine to_index = grid.geometry().to_world.inverse();
  return std::ranges::max({2, 1, 0}, {}, [&](int axis) {
    return std::abs(unit({to_index.axes[0][axis], to_index.axes[1][axis], to_index.axes[2][axis]}).z);
  });
}

Measurement axial_diameters(const Runs& runs, const Image& grid) {
  const Upright turned = upright(runs, grid);
  Runs longest;
  std::array<Vec3, 2> ends{};
  for (auto first = turned.runs.begin(); first != turned.runs.end();) {
    const std::int64_t slice_end = (first->first / turned.size.stride(2) + 1) * turned.size.stride(2);
    const auto end = std::ranges::lower_bound(first, turned.runs.end(), slice_end, {}, &LabelRun::first);
    for (Runs& part : components_of({first, end}, turned.size)) {
      const auto pair = furthest_pair(part, turned.size, turned.to_world);
      const double gain = length(pair[1] - pair[0]) - length(ends[1] - ends[0]);
      const bool is_better = std::abs(gain) < 1e-6 ? voxels_in(part) > voxels_in(longest) : gain > 0;
      if (!is_better) continue;
      ends = pair;
      longest = std::move(part);
    }
    first = end;
  }
  const Section section(longest, turned);
  const auto& axes = turned.to_world.axes;
  const Vec3 along = unit(ends[0] == ends[1] ? axes[0] : ends[1] - ends[0]);
  const Vec3 beyond = along * (overhang * section.voxel_along(along));
  const Vec3 from = ends[0] - beyond;
  const Vec3 to = ends[1] + beyond;
  const auto [near, far] = widest_chord(section, from, to, unit(cross(cross(axes[0], axes[1]), along)));
  // In a round lesion the chord reaches a little further, but it is the short axis.
  const Vec3 excess = (far - near) * std::max(0.0, (1 - length(to - from) / length(far - near)) / 2);
  return {.kind = Measurement::Kind::diameters, .points = {from, to, near + excess}, .far_end = far - excess};
}

}  // namespace tessera
