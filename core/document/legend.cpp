#include "core/document/legend.hpp"

#include <ranges>

#include "core/base/text.hpp"
#include "core/document/checking.hpp"
#include "core/document/run_report.hpp"

namespace tessera {
namespace {

std::string figure_in(const RunReport& report, const std::string& key) {
  if (report.figures.columns.size() < 2) return {};
  const std::vector<std::string>& keys = report.figures.columns[0].words;
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? "" : report.figures.columns[1].words.at(found - keys.begin());
}

/// By class, in square metres. Empty if the table has no such column.
std::map<Label, double> areas_in(const Table& table, const std::string& title) {
  const auto column = std::ranges::find(table.columns, title, &Column::title);
  std::map<Label, double> areas;
  for (std::size_t row = 0; column != table.columns.end() && row < column->values.size(); ++row)
    areas[static_cast<Label>(table.columns[0].values.at(row))] = 1e4 * column->values[row];
  return areas;
}

bool is_of_map(const Table& table, const std::map<Label, double>& areas) {
  std::map<Label, double> mapped = areas_in(table, "mapped_ha");
  std::erase_if(mapped, [](const auto& one) { return one.second == 0; });
  return std::ranges::equal(mapped, areas, [](const auto& a, const auto& b) {
    return a.first == b.first && std::abs(a.second / b.second - 1) < 1e-9;
  });
}

struct Estimates {
  std::map<Label, double> areas, intervals;
  std::string accuracy;
  std::vector<Legend::Entry> unmapped;  ///< Classes that only the points have.
};

std::vector<Legend::Entry> unmapped_in(const Table& table, const std::map<Label, double>& mapped) {
  const std::map<Label, double> intervals = areas_in(table, "ci95_ha");
  std::vector<Legend::Entry> entries;
  for (const auto& [label, area] : areas_in(table, "area_ha")) {
    const auto row = std::ranges::find(table.columns[0].values, label) - table.columns[0].values.begin();
    if (area > 0 && !mapped.contains(label))
      entries.push_back({table.columns.at(1).words.at(row), 0xFFFFFF, 0, area, intervals.at(label)});
  }
  return entries;
}

Estimates estimates_for(const std::map<Label, double>& areas, std::span<const PastRun> runs) {
  for (const PastRun& run : runs | std::views::reverse) {
    for (const auto& report : run.reports) {
      const auto item = std::ranges::find(report->items, "areas", &RunReport::Item::name);
      if (item == report->items.end() || !is_of_map(item->table, areas) || figure_in(*report, "reliable") != "yes")
        continue;
      const auto percent = [&](const char* key) { return 100 * std::strtod(figure_in(*report, key).c_str(), nullptr); };
      return {areas_in(item->table, "area_ha"), areas_in(item->table, "ci95_ha"),
              text("Estimated from a stratified random sample of {} points, with 95% confidence intervals (Olofsson et "
                   "al. 2014). Overall accuracy {:.1f}% ± {:.1f}.",
                   figure_in(*report, report->task == "accuracy" ? "points" : "checked_voxels"),
                   percent("overall_accuracy"), percent("overall_ci95")),
              unmapped_in(item->table, areas)};
    }
  }
  return {};
}

}  // namespace

Legend legend_of(const Layer& labels, std::span<const PastRun> runs) {
  const std::map<Label, double> areas = class_areas(layer_voxels(labels));
  Legend legend;
  double largest = 0;
  const auto is_numbered = [&](const auto& one) { return labels.style(one.first).name.starts_with("Object "); };
  if (holds_classes(labels) && areas.size() <= most_classes && !std::ranges::all_of(areas, is_numbered)) {
    Estimates estimates = estimates_for(areas, runs);
    legend.accuracy = estimates.accuracy;
    for (const auto& [label, area] : areas) {
      const LabelStyle style = labels.style(label);
      if (!style.visible) continue;
      Legend::Entry& entry = legend.entries.emplace_back(style.name, style.colour, area);
      if (!legend.accuracy.empty())
        std::tie(entry.estimate, entry.ci95) = std::pair(estimates.areas[label], estimates.intervals[label]);
    }
    std::ranges::move(estimates.unmapped, std::back_inserter(legend.entries));
  } else {
    Legend::Entry& all = legend.entries.emplace_back(text("{}: {}", labels.name, count_text(std::ssize(areas))),
                                                     labels.display.outline_colour.value_or(0xFFE14D));
    for (const auto& one : areas) all.area += one.second;
  }
  for (const Legend::Entry& entry : legend.entries) largest = std::max(largest, entry.area);
  legend.unit = AreaUnit::of(largest, labels.image.geometry());
  return legend;
}

}  // namespace tessera
