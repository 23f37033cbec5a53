#include "core/labels/attributes.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/spectral.hpp"
#include "core/labels/by_label.hpp"
#include "core/labels/layering.hpp"

namespace tessera {
namespace {

/// Sums about the first value, which keeps the digits of a small spread among large values.
struct Spread {
  double first = 0, count = 0, sum = 0, squares = 0;

  void add(std::span<const float> values) {
    for (const double value : values) {
      if (std::isnan(value)) continue;
      if (count == 0) first = value;
      ++count;
      sum += value - first;
      squares += (value - first) * (value - first);
    }
  }
  double mean() const { return first + sum / count; }
  double deviation() const {
    return count > 0 ? std::sqrt(std::max(0.0, squares / count - sum * sum / (count * count))) : NAN;
  }
};

struct Shape {
  double pixels = 0, edges = 0, area = 0, perimeter = 0;
  int left = INT32_MAX, right = 0, top = INT32_MAX, bottom = 0;
  double x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  std::size_t first_spread = 0;  ///< Where its bands start among the spreads.

  void add_run(int begin, int end, int row, int level_edges, PixelSize size) {
    const double count = end - begin;
    const double middle = (begin + end) / 2.0;
    pixels += count;
    edges += 2 + level_edges;
    area += count * size.area;
    perimeter += 2 * size.height + level_edges * size.width;
    left = std::min(left, begin);
    right = std::max(right, end);
    top = std::min(top, row);
    bottom = row + 1;
    x += count * middle;
    y += count * row;
    xx += count * (middle * middle + count * count / 12);
    yy += count * (1.0 * row * row + 1.0 / 12);
    xy += count * middle * row;
  }

  double elongation() const {
    const double a = xx - x * x / pixels;
    const double b = yy - y * y / pixels;
    const double gap = std::hypot(a - b, 2 * (xy - x * y / pixels));
    return std::sqrt((a + b + gap) / (a + b - gap));
  }
};

/// The bands that get columns under their names too. Many would pass the formats' limits on columns.
std::vector<std::size_t> named_bands(const std::vector<std::string>& keys) {
  std::vector<std::size_t> named;
  for (std::size_t band = 0; band < keys.size() && keys.size() <= 60; ++band) {
    if (keys[band] != std::to_string(band + 1)) named.push_back(band);
  }
  return named;
}

Attributes measure_shown(const Image& labels, const Image& image) {
  const Extent size = labels.size();
  if (size != image.size() || size.z != 1) throw Error("shapes are measured on 2D labels of the image's size");
  const Geometry& geometry = labels.geometry();
  const bool patient = geometry.space == Space::patient;
  const PixelSize plain =
      patient ? PixelSize{geometry.spacing().x, geometry.spacing().y, geometry.pixel_area()} : PixelSize{1, 1, 1};
  const std::size_t bands = image.channels();
  ByLabel<Shape> shapes;
  std::vector<Spread> spreads;
  std::vector<Label> above(size.x);
  std::vector<Label> own(size.x);
  std::vector<Label> below(size.x);
  std::vector<float> values(bands * size.x);
  read_labels(labels, 0, size.x, below.data());
  for (int y = 0; y < size.y; ++y) {
    above.swap(own);
    own.swap(below);
    std::ranges::fill(below, 0);
    if (y + 1 < size.y) read_labels(labels, size.offset({0, y + 1}), size.x, below.data());
    for (std::size_t band = 0; band < bands; ++band)
      image.view().read(size.offset({0, y}), size.x, &values[band * size.x], static_cast<int>(band));
    for (int x = 0, end = 0; x < size.x; x = end) {
      const Label label = own[x];
      int level_edges = 0;
      for (; end < size.x && own[end] == label; ++end) level_edges += (above[end] != label) + (below[end] != label);
      if (label == 0) continue;
      Shape& shape = shapes[label];
      if (shape.pixels == 0) {
        shape.first_spread = spreads.size();
        spreads.resize(spreads.size() + bands);
      }
      shape.add_run(x, end, y, level_edges,
                    geometry.ground ? geometry.ground->at(geometry.to_world({(x + end - 1) / 2.0, 1.0 * y})) : plain);
      for (std::size_t band = 0; band < bands; ++band)
        spreads[shape.first_spread + band].add(std::span(values).subspan(band * size.x + x, end - x));
    }
  }

  const std::string unit = geometry.ground ? "m" : patient ? "mm" : "px";
  Attributes table{
      {"pixels", "area_" + unit + "2", "perimeter_" + unit, "compactness", "smoothness", "elongation", "box_fill"},
      {},
      {}};
  for (std::size_t band = 1; band <= bands; ++band)
    table.columns.insert(table.columns.end(), {text("mean_{}", band), text("std_{}", band)});
  const std::vector<std::string> keys = band_keys(image);
  const std::vector<std::size_t> named = named_bands(keys);
  for (const std::size_t band : named)
    table.columns.insert(table.columns.end(), {"mean_" + keys[band], "std_" + keys[band]});
  for (const Label label : shapes.labels_where([](const Shape& shape) { return shape.pixels > 0; })) {
    const Shape& shape = shapes.of(label);
    const double width = shape.right - shape.left;
    const double height = shape.bottom - shape.top;
    table.labels.push_back(label);
    table.values.insert(table.values.end(),
                        {shape.pixels, shape.area, shape.perimeter, shape.edges / std::sqrt(shape.pixels),
                         shape.edges / (2 * (width + height)), shape.elongation(), shape.pixels / (width * height)});
    const auto own_spreads = std::span(spreads).subspan(shape.first_spread, bands);
    for (const Spread& spread : own_spreads)
      table.values.insert(table.values.end(), {spread.mean(), spread.deviation()});
    for (const std::size_t band : named)
      table.values.insert(table.values.end(), {own_spreads[band].mean(), own_spreads[band].deviation()});
  }
  return table;
}

}  // namespace

Attributes measure_labels(const Image& labels, const Image& image) {
  Attributes table = measure_shown(labels, image);
  if (!labels.metadata().covered) return table;
  std::map<Label, std::vector<double>> rows;
  const auto take_row = [&](const Attributes& from, std::size_t row) {
    rows[from.labels[row]].assign(from.row(row).begin(), from.row(row).end());
  };
  for (std::size_t row = 0; row < table.labels.size(); ++row) take_row(table, row);
  for_each_uncovered(labels, [&](const Image& uncovered, const RunsByLabel& whole) {
    const Attributes again = measure_shown(uncovered, image);
    for (std::size_t row = 0; row < again.labels.size(); ++row) {
      if (whole.contains(again.labels[row])) take_row(again, row);
    }
  });
  Attributes all{table.columns, {}, {}};
  for (const auto& [label, values] : rows) {
    all.labels.push_back(label);
    all.values.insert(all.values.end(), values.begin(), values.end());
  }
  return all;
}

}  // namespace tessera
