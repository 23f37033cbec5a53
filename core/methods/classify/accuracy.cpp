#include "core/methods/classify/accuracy.hpp"

#include "core/labels/label_sums.hpp"

namespace tessera::classify {
namespace {

constexpr const char* in_hectares = "area (ha)";

}  // namespace

double Confusion::count(std::optional<Label> truth, std::optional<Label> mapped) const {
  if (truth && mapped)
    return counts_.contains({*truth, *mapped}) ? static_cast<double>(counts_.at({*truth, *mapped})) : 0;
  std::int64_t sum = 0;
  for (const auto& [classes, voxels] : counts_) {
    if (truth.value_or(classes.first) == classes.first && mapped.value_or(classes.second) == classes.second)
      sum += voxels;
  }
  return static_cast<double>(sum);
}

double Confusion::f1(Label one) const {
  return count(one, {}) > 0 ? 2 * count(one, one) / (count(one, {}) + count({}, one)) : NAN;
}

double Confusion::overall_accuracy() const {
  std::int64_t right = 0;
  for (const auto& [classes, voxels] : counts_) right += classes.first == classes.second ? voxels : 0;
  return static_cast<double>(right) / count({}, {});
}

double Confusion::macro_f1() const {
  std::set<Label> classes;
  for (const auto& entry : counts_) classes.insert(entry.first.first);
  double sum = 0;
  for (const Label one : classes) sum += f1(one);
  return sum / static_cast<double>(classes.size());
}

Table Confusion::table(const LabelStyles& legend) const {
  Table table{{{"class", {}}, {"name", {}}, {"area", std::vector<double>(legend.size())}}};
  for (const auto& [number, style] : legend) {
    table.columns[0].values.push_back(number);
    table.columns[1].words.push_back(style.name);
  }
  if (empty()) return table;
  const auto add_column = [&](const std::string& title, const auto& value_for) {
    Column& column = table.columns.emplace_back(Column{title, {}});
    for (const auto& entry : legend) column.values.push_back(value_for(entry.first));
  };
  add_column("F1", [&](Label one) { return f1(one); });
  add_column("producer's accuracy", [&](Label one) { return count(one, one) / count(one, {}); });
  add_column("user's accuracy", [&](Label one) { return count(one, one) / count({}, one); });
  add_column("checked voxels", [&](Label one) { return count(one, {}); });
  for (const auto& entry : legend) {
    // Rules may make thousands of classes, whose matrix would not fit.
    if (legend.size() > 255 && count({}, entry.first) == 0) continue;
    add_column("mapped as " + entry.second.name, [&](Label one) { return count(one, entry.first); });
  }
  if (count({}, 0) > 0) add_column("not mapped", [&](Label one) { return count(one, 0); });
  return table;
}

void set_areas(Table& table, const std::map<Label, double>& areas, const Image& image) {
  const auto measure = voxel_measure(image);
  std::string& title = table.columns[area_column].title;
  title = measure ? measure->quantity + " (" + measure->unit + ")" : "area (px)";
  if (image.geometry().ground) title = in_hectares;
  renew_areas(table, areas);
}

void renew_areas(Table& table, const std::map<Label, double>& areas) {
  Column& column = table.columns[area_column];
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto found = areas.find(static_cast<Label>(table.columns[0].values[row]));
    column.values[row] = found == areas.end() ? 0 : found->second / (column.title == in_hectares ? 1e4 : 1);
  }
}

}  // namespace tessera::classify
