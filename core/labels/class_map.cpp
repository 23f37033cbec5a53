#include "core/labels/class_map.hpp"

#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"
#include "core/labels/land_cover.hpp"
#include "core/labels/runs.hpp"

namespace tessera {
namespace {

double area_of_pixel(const Geometry& geometry, Vec3 index) {
  if (geometry.ground) return geometry.ground->at(geometry.to_world(index)).area;
  return geometry.space == Space::patient ? geometry.pixel_area() : 1;
}

template <class T>
void add_row_areas(const T* row, int y, const Image& labels, std::map<Label, double>& areas) {
  for (int x = 0, end = 0; x < labels.size().x; x = end) {
    end = end_of_run(row, x, labels.size().x);
    if (row[x] != 0) areas[row[x]] += (end - x) * area_of_pixel(labels.geometry(), {(x + end - 1) / 2.0, 1.0 * y, 0});
  }
}

}  // namespace

bool is_class_map(const Image& image) {
  constexpr std::size_t most_unnamed = 64;
  if (image.channels() > 1 || image.size().z > 1 || !image.metadata().raster) return false;
  if (!image.metadata().segments.empty()) return true;
  const std::vector<float> values = scattered_values(image, 20'000);
  const std::set<float> distinct(values.begin(), values.end());
  const auto is_number = [](float value) { return value >= 0 && value == std::floor(value); };
  if (distinct.empty() || distinct.size() > most_unnamed || !std::ranges::all_of(distinct, is_number)) return false;
  const SampleView view = image.view();
  const std::int64_t step = 1 + image.size().count() / 4096;
  std::int64_t balance = 0;
  for (std::int64_t i = 1; i < image.size().count(); i += step) {
    if (has_value(view.at(i))) balance += view.at(i) == view.at(i - 1) ? 1 : -1;
  }
  return balance > 0;
}

std::map<Label, double> class_areas(const Image& labels) {
  const Extent size = labels.size();
  const std::int64_t grain = rows_per_piece(size.x);
  std::vector<std::map<Label, double>> pieces(ceil_div<std::int64_t>(size.y, grain));
  with_labels(labels, [&](auto samples) {
    parallel_each(size.y, grain, [&](std::int64_t y) {
      add_row_areas(&samples[y * size.x], static_cast<int>(y), labels, pieces[y / grain]);
    });
  });
  std::map<Label, double> areas;
  for (const auto& piece : pieces) {
    for (const auto& [label, area] : piece) areas[label] += area;
  }
  return areas;
}

AreaUnit AreaUnit::of(double area, const Geometry& geometry) {
  if (!geometry.ground) return {geometry.space == Space::patient ? "mm²" : "pixels"};
  if (area < 1e4) return {"m²"};
  return area < 1e9 ? AreaUnit{"ha", 1e4} : AreaUnit{"km²", 1e6};
}

std::string AreaUnit::number(double area) const {
  const double amount = area / size;
  if (amount >= 99.95 || amount == 0) return count_text(std::llround(amount));
  return text("{:.{}f}", amount, 2 - static_cast<int>(std::floor(std::log10(amount))));
}

ClassMap ClassMap::of(const Labels& labels) {
  ClassMap map{labels.image, {}, class_areas(labels.image), !labels.styles.empty()};
  if (map.areas.empty()) throw Error("the map has no classes: all of it is 0 or has no data");
  if (map.areas.size() > most_classes)
    throw Error(
        text("the map has {} different labels, which is too many to be classes", count_text(std::ssize(map.areas))));
  for (const auto& entry : map.areas) {
    const auto style = labels.styles.find(entry.first);
    map.legend[entry.first] = style == labels.styles.end() ? class_style(entry.first, {})
                                                           : LabelStyle{style->second.name, style->second.colour};
  }
  return map;
}

ClassMap ClassMap::of(const Image& image) {
  const Labels labels{as_labels(image), styles_of(image.metadata())};
  const Summary values = summarise(image);
  if (!image.metadata().raster || !labels.styles.empty() || values.valid_voxels == 0 || values.min > 0)
    return of(labels);
  const Label zero = static_cast<Label>(values.max) + 1;
  const SampleView view = image.view();
  ClassMap map = of(Labels{make_labels(image, zero, [&](std::int64_t first, std::span<Label> piece) {
    read_labels(labels.image, first, std::ssize(piece), piece.data());
    for (Label& label : piece) label = view.at(first++) == 0 ? zero : label;
  })});
  map.zero = zero;
  map.legend[zero] = {"Class 0", 0xB9BDC4};
  return map;
}

}  // namespace tessera
