#include "core/methods/objects/over_time.hpp"

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"
#include "core/image/series_view.hpp"
#include "core/image/spectral.hpp"
#include "core/labels/layering.hpp"

namespace tessera::objects {
namespace {

struct BandOnDate {
  double clear = 0, mean = NAN, deviation = NAN;
};

BandOnDate measure_band(const SeriesView& series, const Runs& runs, int frame, int band) {
  double count = 0;
  double first = 0;
  // They are summed as differences from the first, which keeps the digits of a small spread.
  double sum = 0;
  double squares = 0;
  for (const LabelRun& run : runs) {
    for (std::int64_t pixel = run.first; pixel < run.first + run.count; ++pixel) {
      const float value = series.at(frame, pixel, band);
      if (!has_value(value)) continue;
      if (count == 0) first = value;
      ++count;
      sum += value - first;
      squares += (value - first) * (value - first);
    }
  }
  if (count == 0) return {};
  return {count, first + sum / count, std::sqrt(std::max(0.0, squares / count - sum * sum / (count * count)))};
}

/// `pixels`, `clear_pixels`, and each band's mean and deviation.
std::vector<Column> measure_dates(const RunsByLabel& shapes, const Image& series, const std::stop_token& stop) {
  std::vector<const Runs*> of_object;
  for (const auto& shape : shapes) of_object.push_back(&shape.second);
  const std::vector<double> blank(shapes.size() * series.frames());
  std::vector<Column> columns{{"pixels", blank}, {"clear_pixels", blank}};
  for (const std::string& key : band_keys(series))
    columns.insert(columns.end(), {{"mean_" + key, blank}, {"std_" + key, blank}});
  const SeriesView view = SeriesView::of(series, series.view());
  const auto measure_row = [&](std::int64_t row) {
    const Runs& runs = *of_object[row / series.frames()];
    columns[0].values[row] = static_cast<double>(voxels_in(runs));
    for (int band = 0; band < series.channels(); ++band) {
      const BandOnDate own = measure_band(view, runs, static_cast<int>(row % series.frames()), band);
      if (band == 0) columns[1].values[row] = own.clear;
      columns[2 + 2 * band].values[row] = own.mean;
      columns[3 + 2 * band].values[row] = own.deviation;
    }
  };
  parallel_each(std::ssize(blank), 64, measure_row, stop);
  return columns;
}

void add_indices(std::vector<Column>& measures, const Image& series) {
  for (const NormalisedDifference& index : normalised_differences) {
    const auto first = band_for(series, index.first);
    const auto second = band_for(series, index.second);
    if (!first || !second) continue;
    Column column{index.name, {}};
    std::ranges::transform(measures[2 + 2 * *first].values, measures[2 + 2 * *second].values,
                           std::back_inserter(column.values),
                           [](double a, double b) { return a + b == 0 ? NAN : (a - b) / (a + b); });
    measures.push_back(std::move(column));
  }
}

}  // namespace

Table table_over_time(const Objects& objects, const Image& series, const std::stop_token& stop) {
  const RunsByLabel shapes = whole_shapes(objects.labels);
  const std::int64_t row_bytes = 128 + 32 * std::ssize(objects.fields.columns) + 32L * series.channels();
  require_memory(row_bytes * std::ssize(shapes) * series.frames(), "measure fewer objects at a time");
  std::vector<Label> labels;
  Column dates{"date", {}};
  for (const auto& shape : shapes) {
    labels.insert(labels.end(), series.frames(), shape.first);
    std::ranges::transform(series.metadata().frame_dates, std::back_inserter(dates.words), date_text);
  }
  std::vector<Column> own = measure_dates(shapes, series, stop);
  add_indices(own, series);
  own.insert(own.begin(), std::move(dates));
  Table table = rows_for(objects.fields, labels);
  for (Column& field : table.columns) {
    const std::string title = in_lower_case(field.title);
    if (title == "id" || std::ranges::count(own, title, &Column::title) > 0) field.title.insert(0, "given_");
  }
  table.columns.insert(table.columns.begin(), {"id", {labels.begin(), labels.end()}});
  std::ranges::move(own, std::back_inserter(table.columns));
  return table;
}

}  // namespace tessera::objects
