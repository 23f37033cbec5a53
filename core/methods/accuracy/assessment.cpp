#include "core/methods/accuracy/assessment.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/points.hpp"
#include "core/methods/classify/accuracy.hpp"
#include "core/methods/classify/truth.hpp"

namespace tessera::accuracy {
namespace {

/// With fewer in a stratum, the normal approximation gives intervals that are too narrow.
constexpr double fewest_points = 10;

/// By number and area, since the points of two samples may have been joined.
using Strata = std::map<std::pair<double, double>, Stratum>;

/// A reference with a class 0 has its numbers as names, and so must a map that has none of its own.
LabelStyles legend_to_match(const ClassMap& map, const classify::Truth& truth) {
  LabelStyles legend = map.legend;
  const bool by_digits = std::ranges::count(truth.legend, "0", [](const auto& one) { return one.second.name; }) > 0;
  for (auto& [label, style] : legend) {
    if (by_digits && !map.named) style.name = std::to_string(map.number_of(label));
  }
  return legend;
}

/// Sorts a reference's pixels into strata.
class Tally {
 public:
  Tally(const ClassMap& map, const AttributeTable* table) : map_(map), table_(table), design_(SampleFields::of(table)) {
    for (Label row = 1; design_ && row <= table->rows(); ++row) stratum_of(row, 0);
    for (const auto& entry : design_ ? LabelStyles() : map.legend) stratum_of(0, entry.first);
  }

  void add(Label feature, Label truth, const Runs& runs) {
    const bool is_patch = voxels_in(runs) > 1;
    std::vector<Label> mapped;
    for (const LabelRun& run : runs) {
      mapped.resize(run.count);
      read_labels(map_.image, run.first, run.count, mapped.data());
      for (const Label one : mapped) {
        Stratum* stratum = stratum_of(feature, one);
        ++(stratum ? stratum->counts[{one, truth}] : left_out_);
      }
      pixels_ += run.count;
      clustered_ += table_ && is_patch ? run.count : run.count - 1;
    }
  }

  StratifiedSample sample() const {
    std::vector<Stratum> strata;
    for (const auto& entry : strata_) strata.push_back(entry.second);
    return StratifiedSample(strata);
  }

  std::vector<std::string> doubts() const {
    std::vector<std::string> unsampled;
    std::vector<std::string> thin;
    for (const auto& [key, stratum] : strata_) {
      const auto style =
          map_.legend.find(key.first == 0 ? map_.zero : static_cast<Label>(std::clamp(key.first, 0.0, 4e9)));
      const std::string name = style == map_.legend.end() ? text("{:g}", key.first) : style->second.name;
      if (stratum.points() < fewest_points && stratum.points() * pixel_area() < stratum.area / 2)
        (stratum.counts.empty() ? unsampled : thin).push_back(name);
    }
    std::vector<std::string> doubts;
    if (!unsampled.empty())
      doubts.push_back(
          text("no labelled point lies in {}, so that ground is left out of every figure", listed(unsampled)));
    if (!thin.empty()) doubts.push_back(text("fewer than {} labelled points lie in {}", fewest_points, listed(thin)));
    if (2 * clustered_ > pixels_)
      doubts.emplace_back(
          "the reference is patches and not points drawn at random, so the estimates may be biased and the intervals "
          "are too narrow; draw points with the task sample");
    return doubts;
  }

  void warn_of_left_out(std::vector<std::string>& warnings) const {
    if (left_out_ > 0)
      warnings.push_back(text("{} points of the reference {}, and are left out.", count_text(std::llround(left_out_)),
                              design_ ? "have no stratum" : "lie where the map has no class"));
  }

 private:
  double pixel_area() const {
    const auto measure = voxel_measure(map_.image);
    return measure ? measure->amount : 1;
  }

  /// Null for a point that is in none.
  Stratum* stratum_of(Label feature, Label mapped) {
    if (!design_ && mapped == 0) return nullptr;
    const double number = design_ ? table_->number(design_->stratum, feature - 1) : map_.number_of(mapped);
    const double area = design_ ? table_->number(design_->area, feature - 1) : map_.areas.at(mapped);
    if (!std::isfinite(number + area) || area <= 0) return nullptr;
    return &strata_.try_emplace({number, area}, Stratum{area}).first->second;
  }

  const ClassMap& map_;
  const AttributeTable* table_;
  std::optional<SampleFields> design_;
  Strata strata_;
  double left_out_ = 0;
  std::int64_t pixels_ = 0, clustered_ = 0;
};

/// Adds columns with a row for each class of a legend.
struct ClassColumns {
  const LabelStyles& legend;
  Table table{};

  ClassColumns(const LabelStyles& classes, const ClassMap& map) : legend(classes) {
    add("class", [&](Label one) { return map.number_of(one); });
    Column& names = table.columns.emplace_back(Column{"name", {}});
    for (const auto& entry : legend) names.words.push_back(entry.second.name);
  }

  void add(const std::string& title, const std::function<double(Label)>& value_for) {
    Column& column = table.columns.emplace_back(Column{title, {}});
    for (const auto& entry : legend) column.values.push_back(value_for(entry.first));
  }
};

double mapped_area(const ClassMap& map, Label one) { return map.areas.contains(one) ? map.areas.at(one) : 0; }

Table accuracy_table(const StratifiedSample& sample, const LabelStyles& legend, const ClassMap& map) {
  ClassColumns columns(legend, map);
  columns.add("area", [](Label) { return 0; });
  columns.add("F1", [&](Label one) { return sample.f1(one); });
  columns.add("producer's accuracy", [&](Label one) { return sample.producers_accuracy(one).value; });
  columns.add("user's accuracy", [&](Label one) { return sample.users_accuracy(one).value; });
  columns.add("producer's ci95", [&](Label one) { return sample.producers_accuracy(one).ci95; });
  columns.add("user's ci95", [&](Label one) { return sample.users_accuracy(one).ci95; });
  columns.add("checked points", [&](Label one) { return sample.points(one); });
  for (const auto& entry : legend)
    columns.add("mapped as " + entry.second.name, [&](Label one) { return sample.points(one, entry.first); });
  if (!std::isnan(sample.users_accuracy(0).value))
    columns.add("not mapped", [&](Label one) { return sample.points(one, 0); });
  std::map<Label, double> by_number;
  for (const auto& [label, area] : map.areas) by_number[map.number_of(label)] = area;
  classify::set_areas(columns.table, by_number, map.image);
  return columns.table;
}

Table area_table(const StratifiedSample& sample, const LabelStyles& legend, const ClassMap& map) {
  const Geometry& geometry = map.image.geometry();
  const std::string unit = geometry.ground ? "ha" : geometry.space == Space::patient ? "mm2" : "px";
  const double size = geometry.ground ? 1e4 : 1;
  ClassColumns columns(legend, map);
  columns.add("area_" + unit, [&](Label one) { return sample.share(one).value * sample.area() / size; });
  columns.add("ci95_" + unit, [&](Label one) { return sample.share(one).ci95 * sample.area() / size; });
  columns.add("mapped_" + unit, [&](Label one) { return mapped_area(map, one) / size; });
  columns.add("share", [&](Label one) { return sample.share(one).value; });
  return columns.table;
}

void require_labelled(const NamedData& reference, const std::optional<std::string>& field) {
  if (!is_drawn_sample(reference) || in_lower_case(field.value_or("class")) != SampleFields::truth_title) return;
  const std::vector<std::string> labels = sample_labels(*reference.image().metadata().attributes);
  if (std::ranges::all_of(labels, &std::string::empty))
    throw Error(
        text("no point of {} is labelled yet; give them their true classes in the window's Points tab, or in "
             "the field class",
             reference.name));
}

}  // namespace

ClassMap class_map_in(const Data& data) {
  if (const auto* image = std::get_if<Image>(&data)) return ClassMap::of(*image);
  return ClassMap::of(std::get<Labels>(converted(data, Kind::labels)));
}

bool is_drawn_sample(const NamedData& reference) {
  return SampleFields::of(reference.image().metadata().attributes.get()).has_value();
}

std::string Assessment::summary() const {
  return text("{:.1f}% ± {:.1f} right, from {} points", 100 * overall.value, 100 * overall.ci95, count_text(points));
}

Assessment assess(const ClassMap& map, const NamedData& reference, const std::optional<std::string>& field,
                  std::vector<std::string>& warnings) {
  require_labelled(reference, field);
  classify::Truth truth = classify::truth_on(map.image, reference, field, warnings);
  LabelStyles legend = legend_to_match(map, truth);
  classify::match_to_legend(truth, legend, true, warnings);
  Tally tally(map, reference.image().metadata().attributes.get());
  for (const auto& [feature, runs] : whole_shapes(labels_on_grid_of(map.image, reference.image()))) {
    if (truth.class_of.contains(feature)) tally.add(feature, truth.class_of.at(feature), runs);
  }
  const StratifiedSample sample = tally.sample();
  if (sample.area() == 0) throw Error(text("nothing of {} lies where the map has a class", reference.name));
  tally.warn_of_left_out(warnings);
  Assessment out{accuracy_table(sample, legend, map),
                 area_table(sample, legend, map),
                 sample.overall_accuracy(),
                 0,
                 0,
                 sample.area(),
                 tally.doubts()};
  if (out.overall.ci95 == 0 && out.doubts.empty())
    warnings.emplace_back(
        "The points of each stratum all agree, so the intervals are 0. Errors that are rarer than 3 in as many points "
        "as a stratum has may have been missed.");
  int checked = 0;
  for (const auto& entry : legend) {
    if (sample.points(entry.first) == 0) continue;
    out.points += std::llround(sample.points(entry.first));
    out.macro_f1 += sample.f1(entry.first);
    ++checked;
  }
  out.macro_f1 /= checked;
  return out;
}

}  // namespace tessera::accuracy
