#include <algorithm>
#include <cmath>
#include <regex>

#include "core/base/text.hpp"
#include "io/jobs/batch/cohort.hpp"

namespace tessera::io {
namespace {

constexpr std::size_t fewest_cases = 5, fewest_labels_for_scale = 5;
constexpr double least_doubt = 3, doubt_of_absence = 20;

double middle_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// One number of each case that has it.
using Sample = std::map<CaseState*, double>;

/// The median and its absolute deviation (Iglewicz and Hoaglin 1993), which the outliers themselves do not move.
struct Spread {
  double middle = 0, deviation = 0;
};

/// Rejected cases set no standard. Nothing if the others are too few.
std::optional<Spread> spread_of(const Sample& sample) {
  std::vector<double> values;
  for (const auto& [one, value] : sample) {
    if (one->review.verdict != "rejected") values.push_back(value);
  }
  if (values.size() < fewest_cases) return {};
  const double middle = middle_of(values);
  for (double& value : values) value = std::abs(value - middle);
  return Spread{middle, 1.4826 * middle_of(values)};
}

void note_doubt(CaseState& one, double doubt, const std::string& words) {
  if (doubt > least_doubt) one.oddities.push_back({doubt, words});
}

/// Calls `note(case, name, robust deviations, difference)` for logarithms of several labels. A small cohort often shows
/// one label's spread too small by chance, so that is raised towards the usual one of all.
void judge_together(const std::map<std::string, Sample>& samples,
                    const std::function<void(CaseState&, const std::string&, double, double)>& note) {
  std::vector<double> deviations;
  for (const auto& [name, sample] : samples) {
    if (const auto spread = spread_of(sample)) deviations.push_back(spread->deviation);
  }
  if (deviations.empty()) return;
  const double usual = middle_of(deviations);
  for (const auto& [name, sample] : samples) {
    const auto spread = spread_of(sample);
    if (!spread) continue;
    const double unit = std::max({spread->deviation, std::hypot(spread->deviation, usual) / std::sqrt(2.0), 0.035});
    for (const auto& [one, value] : sample)
      note(*one, name, std::abs(value - spread->middle) / unit, value - spread->middle);
  }
}

/// The logarithm of how much larger each case's labels are than the cohort's, on the whole.
Sample scales_of(const std::map<std::string, Sample>& sizes) {
  std::map<CaseState*, std::vector<double>> ratios;
  for (const auto& [name, sample] : sizes) {
    const auto spread = spread_of(sample);
    for (const auto& [one, size] : spread ? sample : Sample()) ratios[one].push_back(size - spread->middle);
  }
  Sample scales;
  for (const auto& [one, own] : ratios) {
    if (own.size() >= fewest_labels_for_scale) scales[one] = middle_of(own);
  }
  return scales;
}

/// The logarithm of left over right, under the name of the left, for labels that come in pairs.
std::map<std::string, Sample> asymmetries_of(const std::map<std::string, Sample>& sizes) {
  std::map<std::string, Sample> all;
  for (const auto& [name, left] : sizes) {
    for (const auto& [word, other] : {std::pair("Left", "Right"), std::pair("left", "right")}) {
      const auto right = sizes.find(std::regex_replace(name, std::regex(word), other));
      if (right == sizes.end() || right->first == name) continue;
      for (const auto& [one, size] : left) {
        if (right->second.contains(one)) all[name][one] = size - right->second.at(one);
      }
    }
  }
  return all;
}

std::string percent_words(double logarithm) {
  return text("{:.0f}% {}", 100 * std::abs(std::expm1(logarithm)), logarithm < 0 ? "smaller" : "larger");
}

/// `sizes` are the logarithms for the labels of one table.
void judge_sizes(const std::string& table, std::map<std::string, Sample> sizes) {
  judge_together(asymmetries_of(sizes), [](CaseState& one, const std::string& name, double doubt, double difference) {
    note_doubt(one, doubt, text("{} is {} than usual beside the right one.", name, percent_words(difference)));
  });
  const Sample scales = scales_of(sizes);
  judge_together({{table, scales}}, [](CaseState& one, const std::string& name, double doubt, double difference) {
    note_doubt(one, doubt, text("The labels of {} are {} than usual on the whole.", name, percent_words(difference)));
  });
  for (auto& [name, sample] : sizes) {
    for (auto& [one, size] : sample) size -= scales.contains(one) ? scales.at(one) : 0;
  }
  judge_together(sizes, [&](CaseState& one, const std::string& name, double doubt, double difference) {
    Measure& own = one.measures.at(name);
    own.expected = own.value / std::exp(difference);
    note_doubt(one, doubt,
               scales.contains(&one) ? text("{} is {:.4g}, which is {} than expected from its other labels.", name,
                                            own.value, percent_words(difference))
                                     : text("{} is {:.4g}; the median is {:.4g}.", name, own.value, *own.expected));
  });
}

/// A report's figures follow the scanner and the protocol too, so they count for half.
void judge_figure(const std::string& name, const Sample& sample, bool is_of_report) {
  const auto spread = spread_of(sample);
  if (!spread) return;
  // Cases that are nearly all the same should not make a tenth more or less stand out.
  const double unit = std::max({spread->deviation, 0.035 * std::abs(spread->middle), 1e-9});
  for (const auto& [one, value] : sample) {
    const double doubt = std::min(std::abs(value - spread->middle) / unit, doubt_of_absence);
    note_doubt(*one, is_of_report ? std::min(doubt / 2, 2 * least_doubt) : doubt,
               text("{} is {:.4g}; the median is {:.4g}.", name, value, spread->middle));
  }
}

void judge_absence(const std::string& name, const std::string& table, const std::vector<CaseState*>& alike) {
  std::vector<CaseState*> with_table;
  std::ranges::copy_if(alike, std::back_inserter(with_table),
                       [&](const CaseState* one) { return std::ranges::count(one->files, table) > 0; });
  const auto present =
      std::ranges::count_if(with_table, [&](const CaseState* one) { return one->measures.contains(name); });
  if (std::cmp_less(present, fewest_cases) || 5 * present < 4 * std::ssize(with_table)) return;
  for (CaseState* one : with_table) {
    if (!one->measures.contains(name))
      note_doubt(*one, doubt_of_absence,
                 text("{} is missing; {} of {} cases have it.", name, present, with_table.size()));
  }
}

void judge_task(const std::vector<CaseState*>& alike) {
  std::map<std::string, Measure> kinds;
  std::map<std::string, Sample> figures;
  std::map<std::string, std::map<std::string, Sample>> sizes_by_table;
  for (CaseState* one : alike) {
    for (const auto& [name, measure] : one->measures) {
      kinds.emplace(name, measure);
      if (!measure.is_size) figures[name][one] = measure.value;
      if (measure.is_size && measure.value > 0) sizes_by_table[measure.table][name][one] = std::log(measure.value);
    }
  }
  for (const auto& [table, sizes] : sizes_by_table) judge_sizes(table, sizes);
  for (const auto& [name, sample] : figures) judge_figure(name, sample, kinds.at(name).table.empty());
  for (const auto& [name, measure] : kinds) judge_absence(name, measure.table, alike);
}

}  // namespace

void find_outliers(std::vector<CaseState>& cases) {
  std::map<std::string, std::vector<CaseState*>> by_task;
  for (CaseState& one : cases) {
    if (one.status == "done") by_task[one.task].push_back(&one);
  }
  for (const auto& [task, alike] : by_task) judge_task(alike);
  for (CaseState& one : cases) std::ranges::stable_sort(one.oddities, std::greater(), &Oddity::doubt);
}

}  // namespace tessera::io
