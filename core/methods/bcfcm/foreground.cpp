#include "core/methods/bcfcm/foreground.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/error.hpp"
#include "core/compute/otsu.hpp"
#include "core/compute/quantiles.hpp"
#include "core/labels/components.hpp"

namespace tessera::bcfcm {
namespace {

/// The mean of a cell's nonzero voxels, so that a cell on the edge of a masked image is not diluted.
float cell_mean(const CellSums& cell) {
  return cell.count > cell.zeros ? cell.sum / static_cast<float>(cell.count - cell.zeros) : 0;
}

/// The level that parts a noisy background from the subject, or nothing if the image has no such background.
std::optional<float> background_threshold(std::span<const CellSums> sums, const std::vector<float>& means) {
  constexpr int bins = 1024;
  // A few very bright cells must not squeeze the others into one bin.
  std::vector<float> some;
  for (std::size_t i = 0; i < means.size(); i += 1 + means.size() / 4093) some.push_back(means[i]);
  const float near_top = compute::trimmed_range(some, 200).second;
  const float floor = std::min(0.0F, std::ranges::min(some));
  const float width = (near_top - floor) / (bins - 1);
  if (!(width > 0)) return {};

  std::array<double, bins> all{};
  std::array<int, bins> filled{};
  int blank = 0;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const auto bin = static_cast<int>(smaller(bins - 1, larger(0, (means[i] - floor) / width)));
    ++all[bin];
    ++(sums[i].count > sums[i].zeros ? filled[bin] : blank);
  }
  // Standardised images are centred on zero and blank outside the brain.
  if (floor < 0 && blank > std::ssize(means) / 10) return {};

  std::array<double, bins> levels{};
  std::iota(levels.begin(), levels.end(), 0);
  const std::optional<std::size_t> split = compute::otsu_split(levels, all);
  if (!split) return {};
  double bright = 0;
  double bright_level = 0;
  for (std::size_t bin = *split + 1; bin < bins; ++bin) {
    bright += all[bin];
    bright_level += levels[bin] * all[bin];
  }
  bright_level /= bright;

  int dim = 0;
  int median = 0;
  for (std::size_t bin = 0; bin <= *split; ++bin) dim += filled[bin];
  for (int seen = filled[0]; 2 * seen < dim;) seen += filled[++median];
  // A few dim cells are the rim of a masked brain, and ones that are not really dark are tissue in a crop.
  if (dim < bright / 4 || median > bright_level / 4) return {};
  return floor + width * static_cast<float>(median + 0.5 + 0.07 * (bright_level - median));
}

/// The bright cells without specks and with their cavities filled; the cells on either side of their edge are judged
/// voxel by voxel.
std::vector<Cell> head_cells(Extent size, const std::vector<float>& means, float threshold) {
  // A margin keeps the closing from joining the head to the image's border.
  const Voxel margin{size.x > 1 ? 3 : 0, size.y > 1 ? 3 : 0, size.z > 1 ? 3 : 0};
  BitVolume head({size.x + 2 * margin.x, size.y + 2 * margin.y, size.z + 2 * margin.z});
  const auto for_each_cell = [&](const auto& body) {
    for (std::int64_t row = 0; row < size.rows(); ++row) {
      const Voxel at = size.row_start(row);
      const std::int64_t padded_row = at.y + margin.y + std::int64_t{head.size().y} * (at.z + margin.z);
      for (int x = 0; x < size.x; ++x) body(row * size.x + x, x + margin.x, padded_row);
    }
  };
  for_each_cell([&](std::int64_t cell, int x, std::int64_t row) {
    if (means[cell] > threshold) head.set(x, row);
  });
  // Closing over two cells seals the skull, which is as dark as air and open to it at the ears and the neck.
  head = eroded(eroded(fill_cavities(dilated(dilated(without_specks(head, 0.05))))));
  const BitVolume inside = eroded(head);
  const BitVolume near = dilated(head);
  std::vector<Cell> cells(size.count());
  for_each_cell([&](std::int64_t cell, int x, std::int64_t row) {
    cells[cell] = inside.test(x, row) ? Cell::inside : near.test(x, row) ? Cell::outline : Cell::outside;
  });
  return cells;
}

void measure(ForegroundPlan& plan, Extent size, std::span<const CellSums> sums, const std::vector<float>& means) {
  const Extent cells = plan.grid.cells;
  Voxel low{cells.x, cells.y, cells.z};
  Voxel high{-1, -1, -1};
  for (std::int64_t row = 0, i = 0; row < cells.rows(); ++row) {
    for (Voxel at = cells.row_start(row); at.x < cells.x; ++at.x, ++i) {
      const int voxels = sums[i].count - (plan.cells[i] == Cell::inside ? 0 : sums[i].zeros);
      if (voxels == 0) plan.cells[i] = Cell::outside;
      if (plan.cells[i] == Cell::outside) continue;
      plan.voxels += voxels;
      plan.negatives += sums[i].negatives;
      plan.brightest = std::max(plan.brightest, std::abs(means[i]));
      low = {std::min(low.x, at.x), std::min(low.y, at.y), std::min(low.z, at.z)};
      high = {std::max(high.x, at.x), std::max(high.y, at.y), std::max(high.z, at.z)};
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    plan.first[axis] = low[axis] * plan.grid.cell[axis];
    plan.box[axis] = std::min(size[axis], (high[axis] + 1) * plan.grid.cell[axis]) - plan.first[axis];
  }
}

}  // namespace

CellGrid CellGrid::over(const Image& image) {
  const Extent size = image.size();
  const Vec3 spacing = image.geometry().spacing();
  CellGrid grid;
  // At least four voxels wide, to average noise out, and few enough for the host to handle in a millisecond.
  double edge = 4 * image.geometry().finest_spacing(size);
  do {
    for (int axis = 0; axis < 3; ++axis) {
      grid.cell[axis] = static_cast<int>(std::clamp(std::round(edge / spacing[axis]), 1.0, 1.0 * size[axis]));
      grid.cells[axis] = ceil_div(size[axis], grid.cell[axis]);
    }
    edge *= 1.125;
  } while (grid.cells.count() > 150'000);
  return grid;
}

ForegroundPlan plan_foreground(const Image& image, const Params& params, CellGrid grid,
                               std::span<const CellSums> sums) {
  std::vector<float> means(sums.size());
  std::ranges::transform(sums, means.begin(), cell_mean);

  ForegroundPlan plan;
  plan.grid = grid;
  if (!params.mask.empty() || params.foreground == Foreground::all || image.geometry().space == Space::map) {
    plan.kind = params.mask.empty() ? MaskKind::everything : MaskKind::given;
    plan.cells.assign(sums.size(), Cell::inside);
  } else if (const auto threshold = background_threshold(sums, means)) {
    plan.kind = MaskKind::head;
    plan.threshold = *threshold;
    plan.cells = head_cells(grid.cells, means, *threshold);
  } else {
    plan.kind = MaskKind::nonzero;
    plan.cells.assign(sums.size(), Cell::nonzero);
  }
  measure(plan, image.size(), sums, means);
  if (plan.voxels > 0) return plan;
  throw Error(plan.kind == MaskKind::given ? "the mask covers no voxel of the image that has a value"
                                           : "there is nothing to segment: every voxel is zero or has no value");
}

}  // namespace tessera::bcfcm
