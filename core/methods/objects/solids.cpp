#include "core/methods/objects/solids.hpp"

#include "core/cpu/parallel.hpp"
#include "core/image/storage_order.hpp"
#include "core/labels/details.hpp"

namespace tessera::objects {
namespace {

constexpr int surface_column = 2, elongation_column = 5;

/// The ratio of the axes of the ellipse with the moments of the voxels along two axes.
double elongation_along(const Runs& runs, Extent grid, int first_axis, int second_axis) {
  const Vec3 origin = centre_of(grid.voxel(runs.at(0).first));
  double count = 0;
  Vec3 sums;
  Vec3 products;  // xx, yy and xy.
  for (const LabelRun& run : runs) {
    Vec3 at = centre_of(grid.voxel(run.first)) - origin;
    for (int i = 0; i < run.count; ++i, ++at.x) {
      const double x = at[first_axis];
      const double y = at[second_axis];
      sums = sums + Vec3{x, y, 0};
      products = products + Vec3{x * x, y * y, x * y};
    }
    count += run.count;
  }
  // A voxel is a cube, and so has moments of its own.
  const double across = products.x - sums.x * sums.x / count + count / 12;
  const double down = products.y - sums.y * sums.y / count + count / 12;
  const double gap = std::hypot(across - down, 2 * (products.z - sums.x * sums.y / count));
  return std::sqrt((across + down + gap) / (across + down - gap));
}

}  // namespace

void measure_solids(AttributeTable& table, const RunsByLabel& shapes, const Image& grid, const std::stop_token& stop) {
  const auto before = table.measures.samples<float>();
  const std::size_t rows = table.rows();
  Image measures(SampleType::float32, {table.measures.size().x, table.measures.size().y + 1, 1});
  const auto values = measures.writable<float>();
  std::ranges::copy(before, values.begin());
  std::ranges::copy(before.subspan(surface_column * rows, rows), values.last(rows).begin());
  const std::string surface = table.measure_names.at(surface_column);
  table.measure_names.push_back(faces_title + surface.substr(surface.find('_') + 1));

  const StorageOrder order(grid);
  const auto measure_some = [&](std::int64_t begin, std::int64_t end) {
    for (auto shape = shapes.lower_bound(begin + 1); shape != shapes.end() && shape->first <= end; ++shape) {
      const auto& [label, runs] = *shape;
      values[surface_column * rows + label - 1] = static_cast<float>(surface_of(runs, grid, stop));
      if (order.axis_for(2) == 2) continue;
      values[elongation_column * rows + label - 1] =
          static_cast<float>(elongation_along(runs, grid.size(), order.axis_for(0), order.axis_for(1)));
    }
  };
  parallel_for(static_cast<std::int64_t>(rows), 1, measure_some, stop);
  table.measures = measures;
}

}  // namespace tessera::objects
