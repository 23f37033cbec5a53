#include <cmath>

#include "core/base/text.hpp"
#include "io/jobs/batch/cohort.hpp"

namespace tessera::io {
namespace {

constexpr std::size_t fewest_cases = 5;

double middle_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// By the median and its absolute deviation (Iglewicz and Hoaglin 1993), which the outliers themselves do not move.
void judge_measure(const std::string& name, const std::vector<CaseState*>& alike) {
  std::vector<double> values;
  std::vector<double> distances;
  std::string table;
  for (const CaseState* one : alike) {
    if (!one->measures.contains(name)) continue;
    values.push_back(one->measures.at(name).value);
    table = one->measures.at(name).table;
  }
  if (values.size() < fewest_cases) return;
  const double usual = middle_of(values);
  for (const double value : values) distances.push_back(std::abs(value - usual));
  // Cases that are nearly all the same should not make a tenth more or less stand out.
  const double limit = std::max(3.5 * 1.4826 * middle_of(distances), 0.1 * std::abs(usual));
  const auto has_table = [&](const CaseState* one) { return std::ranges::count(one->files, table) > 0; };
  const auto with_table = std::ranges::count_if(alike, has_table);
  const bool expected = 5 * std::ssize(values) >= 4 * with_table;
  for (CaseState* one : alike) {
    const auto own = one->measures.find(name);
    if (own == one->measures.end()) {
      if (expected && has_table(one))
        one->oddities.push_back(text("{} is missing; {} of {} cases have it.", name, values.size(), with_table));
    } else if (std::abs(own->second.value - usual) > limit) {
      one->oddities.push_back(text("{} is {:.4g}; the median is {:.4g}.", name, own->second.value, usual));
    }
  }
}

}  // namespace

void find_outliers(std::vector<CaseState>& cases) {
  std::map<std::string, std::vector<CaseState*>> by_task;
  for (CaseState& one : cases) {
    if (one.status == "done") by_task[one.task].push_back(&one);
  }
  for (const auto& [task, alike] : by_task) {
    std::map<std::string, Measure> all;
    for (const CaseState* one : alike) all.insert(one->measures.begin(), one->measures.end());
    for (const auto& measure : all) judge_measure(measure.first, alike);
  }
}

}  // namespace tessera::io
