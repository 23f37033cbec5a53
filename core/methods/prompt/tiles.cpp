#include "core/methods/prompt/tiles.hpp"

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"

namespace tessera::prompt {
namespace {

/// How many cells of a tile one logit stands for.
constexpr int cells_in_logit = 4;

/// Where a voxel lies between two logits.
struct Between {
  int first = 0, second = 0;
  float share = 0;  ///< Of the second.
};

std::vector<Between> places_among_logits(const network::GridAxis& axis, Box box, int logits) {
  std::vector<Between> places;
  for (int voxel = 0; voxel < box.size[axis.along]; ++voxel) {
    const double place =
        std::clamp(axis.in_grid(box.corner[axis.along] + voxel + 0.5) / cells_in_logit - 0.5, 0.0, logits - 1.0);
    const int first = static_cast<int>(place);
    places.push_back({first, std::min(first + 1, logits - 1), static_cast<float>(place - first)});
  }
  return places;
}

/// Sets a box along one axis to the voxels whose middles lie between two places on the tile.
void span_box(Box& box, const network::GridAxis& axis, double from, double to, Extent image) {
  const auto edge = [&](double place) {
    return static_cast<int>(std::lround(std::clamp<double>(axis.in_image(place), 0, image[axis.along])));
  };
  box.corner[axis.along] = std::min(edge(from), edge(to));
  box.size[axis.along] = std::abs(edge(to) - edge(from));
}

/// The voxels of the tile that lie between some of its logits, or beside them.
Box box_under(Box logits, const Tile& tile, Extent image) {
  Box box{{}, {1, 1, 1}};
  box.corner[tile.across()] = tile.slice();
  for (int axis = 0; axis < 2; ++axis) {
    const int from = cells_in_logit * (logits.corner[axis] - 1);
    const int to = cells_in_logit * (logits.corner[axis] + logits.size[axis] + 1);
    span_box(box, tile.grid.at(2 - axis), std::max(from, 0), std::min(to, tile.side), image);
  }
  return box;
}

Box positive_logits(std::span<const float> logits, int side) {
  Box box;
  for (int y = 0; y < side; ++y) {
    const auto row = logits.subspan(std::int64_t{y} * side, side);
    const auto is_positive = [](float logit) { return logit > 0; };
    const auto first = static_cast<int>(std::ranges::find_if(row, is_positive) - row.begin());
    const auto end = static_cast<int>(row.rend() - std::find_if(row.rbegin(), row.rend(), is_positive));
    if (first < end) box = joined(box, {{first, y, 0}, {end - first, 1, 1}});
  }
  return box;
}

}  // namespace

Tile Tile::moved(int by_slices, int by_frames) const {
  Tile other = *this;
  other.grid[0].origin += by_slices;
  other.frame += by_frames;
  return other;
}

std::string Tile::name() const {
  return text("{} {} {} {} {} {}", frame, across(), slice(), grid[1].origin, grid[2].origin, grid[2].step);
}

int tile_side(const Image& image) {
  const Extent size = image.size();
  const bool is_cine = image.frames() > 1 && !is_dated_series(image);
  return size.z > 1 || is_cine || std::max(size.x, size.y) <= 512 ? 512 : 1024;
}

Tiling::Tiling(const Image& image, int across, int slice, int frame)
    : finest_{network::upright_slices(image, across), tile_side(image), frame} {
  network::Grid& grid = finest_.grid;
  grid[0].origin = slice;
  // Cells are square, unless the pixels nearly are.
  const Vec3 sides = voxel_sides(image).lengths;
  const double aspect = sides[grid[1].along] / sides[grid[2].along];
  if (aspect > 1.05) grid[1].step /= aspect;
  if (aspect < 0.95) grid[2].step *= aspect;
  for (const int axis : {1, 2}) lengths_.at(axis) = image.size()[grid.at(axis).along] / std::abs(grid.at(axis).step);
}

std::optional<double> Tiling::start_along(int axis, double length, Vec3 centre, Box needed) const {
  const network::GridAxis& own = finest_.grid.at(axis);
  const double spare = lengths_.at(axis) - length;
  if (spare <= 0) return 0;
  const double one_end = own.in_grid(needed.corner[own.along]);
  const double other_end = own.in_grid(needed.corner[own.along] + needed.size[own.along]);
  const auto distance = [&](double start) { return std::abs(start + length / 2 - own.in_grid(centre[own.along])); };
  const int steps = static_cast<int>(std::ceil(spare / (length / 2)));
  std::optional<double> best;
  for (int step = 0; step <= steps; ++step) {
    const double start = std::round(spare * step / steps);
    const bool holds = start <= std::min(one_end, other_end) && start + length + 0.5 >= std::max(one_end, other_end);
    if (holds && (!best || distance(start) < distance(*best))) best = start;
  }
  return best;
}

Tile Tiling::tile_for(Vec3 centre, Box needed) const {
  const double whole = std::max(lengths_[1], lengths_[2]);
  for (double length = finest_.side == 512 ? whole : finest_.side;; length *= 2) {
    length = std::min(length, whole);
    const std::array starts{start_along(1, length, centre, needed), start_along(2, length, centre, needed)};
    if (!starts[0] || !starts[1]) continue;
    Tile tile = finest_;
    for (const int axis : {1, 2}) {
      network::GridAxis& own = tile.grid.at(axis);
      own.origin = own.in_image(starts.at(axis - 1).value_or(0));
      own.step *= length / tile.side;
    }
    return tile;
  }
}

Patch patch_of(std::span<const float> logits, const Tile& tile, Extent image) {
  const int side = tile.side / cells_in_logit;
  const Box positive = positive_logits(logits, side);
  const Box inner = positive.size.count() > 0 ? box_under(positive, tile, image) : Box();
  if (inner.size.count() == 0) return {};
  Voxel margin{1, 1, 1};
  margin[tile.across()] = 0;
  Patch patch{widened(inner, margin, image), {}};
  patch.voxels = BitVolume(patch.box.size);
  const std::vector<Between> rows = places_among_logits(tile.grid[1], inner, side);
  const std::vector<Between> columns = places_among_logits(tile.grid[2], inner, side);
  parallel_each(inner.size.rows(), rows_per_piece(8L * inner.size.x), [&](std::int64_t index) {
    const Voxel first = patch.box.inner(inner.outer(inner.size.row_start(index)));
    for (Voxel at = inner.size.row_start(index); at.x < inner.size.x; ++at.x) {
      const Between row = rows[at[tile.grid[1].along]];
      const Between column = columns[at[tile.grid[2].along]];
      const auto in_line = [&](int y) {
        return std::lerp(logits[y * side + column.first], logits[y * side + column.second], column.share);
      };
      if (std::lerp(in_line(row.first), in_line(row.second), row.share) > 0)
        patch.voxels.set(first.x + at.x, first.y + std::int64_t{patch.box.size.y} * first.z);
    }
  });
  return patch;
}

bool reaches_edge(Box box, const Tile& tile, Extent image) {
  const int side = tile.side / cells_in_logit;
  const Box seen = box_under({{}, {side, side, 1}}, tile, image);
  Voxel margin{2, 2, 2};
  margin[tile.across()] = 0;
  return box.size.count() > 0 && joined(seen, widened(box, margin, image)) != seen;
}

}  // namespace tessera::prompt
