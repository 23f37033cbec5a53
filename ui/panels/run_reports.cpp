#include "ui/panels/run_reports.hpp"

#include <algorithm>

namespace tessera::ui {

void RunReports::add(std::uint64_t run, const Task& task, LayerId source, Outcome outcome) {
  const auto is_layer = [](const Product& product) {
    return kind_of(product.data) != Kind::table && kind_of(product.data) != Kind::text;
  };
  const bool has_layers = std::erase_if(outcome.result.products, is_layer) > 0;
  // These can hold whole images, which the document must be free to let go of.
  outcome.arguments = {};
  reports_.push_back({run, &task, source, has_layers, std::move(outcome)});
}

void RunReports::retime(const Outcome& timed) {
  if (reports_.empty()) return;
  reports_.back().outcome.runs = timed.runs;
  reports_.back().outcome.agreement = timed.agreement;
}

void RunReports::prune(const Document& document) {
  std::erase_if(reports_, [&](const RunReport& report) { return !document.find(report.source); });
}

const RunReport* RunReports::for_layer(const Layer& layer, const Task* task, const Document& document) const {
  const auto run_of = [](const Layer& one) { return one.origin.run; };
  const RunReport* latest = nullptr;
  for (const RunReport& report : reports_) {
    if (report.source != layer.opened_id() || (task && report.task != task)) continue;
    if (report.run == layer.origin.run) return &report;
    if (!report.has_layers || std::ranges::count(document.layers(), report.run, run_of) > 0) latest = &report;
  }
  return latest;
}

}  // namespace tessera::ui
