#include "core/document/run_report.hpp"

#include <random>

#include "core/base/text.hpp"

namespace tessera {
namespace {

struct FigureWords {
  std::string operator()(std::monostate /*none*/) const { return {}; }
  std::string operator()(bool holds) const { return holds ? "yes" : "no"; }
  std::string operator()(std::int64_t count) const { return std::to_string(count); }
  std::string operator()(double number) const { return text("{:.6g}", number); }
  std::string operator()(const std::string& words) const { return words; }
  std::string operator()(const std::vector<double>& numbers) const { return list_text(numbers, 6); }
};

}  // namespace

RunReport report_of(const Task& task, const Outcome& outcome) {
  const TaskResult& result = outcome.result;
  // Work from several files may be open at once, so ids cannot be counted.
  std::random_device chance;
  RunReport report{.id = std::uniform_int_distribution<std::uint64_t>(1)(chance),
                   .task = task.name,
                   .title = task.title,
                   .summary = result.summary,
                   .warnings = result.warnings,
                   .figures = {{{"figure", {}}, {"value", {}}}},
                   .runs = outcome.runs,
                   .agreement = outcome.agreement,
                   .chosen = result.chosen};
  for (const Metric& figure : result.figures) {
    report.figures.columns[0].words.push_back(figure.key);
    report.figures.columns[1].words.push_back(std::visit(FigureWords(), figure.value));
  }
  for (const Product& product : result.products) {
    const Output& output = task.output(product.output);
    if (const auto* table = std::get_if<Table>(&product.data)) {
      const bool is_curve = output.role == Role::curve && table->places < std::ssize(table->columns);
      report.items.push_back({product.name(), output.title, is_curve, *table});
    } else if (const auto* words = std::get_if<Text>(&product.data)) {
      report.items.push_back({product.name(), output.title, false, {}, words->content});
    } else if (!grid_of(product.data).empty()) {
      report.has_layers = true;
    }
  }
  return report;
}

}  // namespace tessera
