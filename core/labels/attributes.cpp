#include "core/labels/attributes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/dates.hpp"
#include "core/image/spectral.hpp"
#include "core/labels/layering.hpp"

namespace tessera {
namespace {

/// Sums about the first value, which keeps the digits of a small spread among large values.
struct Spread {
  double first = 0, count = 0, sum = 0, squares = 0;

  void add(double value) {
    if (std::isnan(value)) return;
    if (count == 0) first = value;
    ++count;
    sum += value - first;
    squares += (value - first) * (value - first);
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

template <class T>
Shape shape_of(std::span<const T> labels, std::span<const LabelRun> runs, const Image& grid) {
  const Extent size = grid.size();
  const Geometry& geometry = grid.geometry();
  const PixelSize plain = geometry.space == Space::patient
                              ? PixelSize{geometry.spacing().x, geometry.spacing().y, geometry.pixel_area()}
                              : PixelSize{1, 1, 1};
  Shape shape;
  for (RunPlaces places(size); const LabelRun& run : runs) {
    const auto [x, y, z] = places.of(run);
    const auto alike_in_row = [&](int step) {
      if (y + step < 0 || y + step >= size.y) return 0;
      return static_cast<int>(std::ranges::count(labels.subspan(run.first + step * size.x, run.count), run.label));
    };
    const int end = x + run.count;
    shape.add_run(x, end, y, 2 * run.count - alike_in_row(-1) - alike_in_row(1),
                  geometry.ground ? geometry.ground->at(geometry.to_world({(x + end - 1) / 2.0, 1.0 * y})) : plain);
  }
  return shape;
}

/// For each band.
template <class T>
std::vector<Spread> spreads_of(std::span<const LabelRun> runs, const SampleView& view) {
  std::vector<Spread> spreads(view.channels);
  for (const LabelRun& run : runs) {
    for (std::int64_t pixel = run.first; pixel < run.first + run.count; ++pixel) {
      if (view.validity && view.validity[pixel] == 0) continue;
      const T* sample = static_cast<const T*>(view.data) + pixel * view.channels;
      for (Spread& spread : spreads) spread.add(SampleView::finite(static_cast<float>(*sample++)));
    }
  }
  return spreads;
}

Attributes measure_shown(const Image& labels, const GroupedRuns& runs, const Image& image) {
  if (labels.size() != image.size() || labels.size().z != 1)
    throw Error("shapes are measured on 2D labels of the image's size");
  const Geometry& geometry = labels.geometry();
  const std::string unit = geometry.ground ? "m" : geometry.space == Space::patient ? "mm" : "px";
  Attributes table{
      {"pixels", "area_" + unit + "2", "perimeter_" + unit, "compactness", "smoothness", "elongation", "box_fill"},
      runs.labels(),
      {}};
  const bool counts_clear = has_dates(image);
  if (counts_clear) table.columns.emplace_back("clear_pixels");
  std::vector<std::size_t> bands(image.channels());
  std::iota(bands.begin(), bands.end(), 0);
  for (const std::size_t band : bands)
    table.columns.insert(table.columns.end(), {text("mean_{}", band + 1), text("std_{}", band + 1)});
  const std::vector<std::string> keys = band_keys(image);
  for (const std::size_t band : named_bands(keys)) {
    table.columns.insert(table.columns.end(), {"mean_" + keys[band], "std_" + keys[band]});
    bands.push_back(band);
  }

  table.values = Scratch<double>(std::ssize(table.labels) * std::ssize(table.columns));
  const SampleView view = image.view();
  const auto find_spreads = with_sample_type(image.type(), []<class T>(T) { return &spreads_of<T>; });
  runs.for_each([&](std::int64_t row) {
    const Shape shape = with_labels(labels, [&](auto samples) { return shape_of(samples, runs.runs(row), labels); });
    const double width = shape.right - shape.left;
    const double height = shape.bottom - shape.top;
    double* cell = &table.values[row * std::ssize(table.columns)];
    for (const double value :
         {shape.pixels, shape.area, shape.perimeter, shape.edges / std::sqrt(shape.pixels),
          shape.edges / (2 * (width + height)), shape.elongation(), shape.pixels / (width * height)})
      *cell++ = value;
    const std::vector<Spread> spreads = find_spreads(runs.runs(row), view);
    if (counts_clear) *cell++ = spreads[0].count;
    for (const std::size_t band : bands) {
      *cell++ = spreads[band].mean();
      *cell++ = spreads[band].deviation();
    }
  });
  return table;
}

}  // namespace

Attributes measure_labels(const Image& labels, const Image& image) {
  return measure_labels(labels, GroupedRuns(labels), image);
}

Attributes measure_labels(const Image& labels, const GroupedRuns& runs, const Image& image) {
  Attributes table = measure_shown(labels, runs, image);
  if (!labels.metadata().covered) return table;
  std::map<Label, std::vector<double>> rows;
  const auto take_row = [&](const Attributes& from, std::size_t row) {
    rows[from.labels[row]].assign(from.row(row).begin(), from.row(row).end());
  };
  for (std::size_t row = 0; row < table.labels.size(); ++row) take_row(table, row);
  for_each_uncovered(labels, [&](const Image& uncovered, const RunsByLabel& whole) {
    const Attributes again = measure_shown(uncovered, GroupedRuns(uncovered), image);
    for (std::size_t row = 0; row < again.labels.size(); ++row) {
      if (whole.contains(again.labels[row])) take_row(again, row);
    }
  });
  Attributes all{table.columns, {}, Scratch<double>(std::ssize(rows) * std::ssize(table.columns))};
  for (const auto& [label, values] : rows) {
    std::ranges::copy(values, all.values.data() + all.labels.size() * values.size());
    all.labels.push_back(label);
  }
  return all;
}

}  // namespace tessera
