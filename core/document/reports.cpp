#include "core/document/reports.hpp"

namespace tessera {

bool still_holds(const RunReport& report, const Document& document) {
  const auto is_its = [&](const Layer& layer) { return layer.origin.report == report.id; };
  return !report.has_layers || std::ranges::any_of(document.layers(), is_its);
}

std::shared_ptr<const RunReport> report_for(const Layer& layer, const std::string& task, std::span<const PastRun> runs,
                                            const Document& document) {
  std::shared_ptr<const RunReport> own;
  std::shared_ptr<const RunReport> latest;
  for (const PastRun& run : runs) {
    for (const auto& report : run.reports) {
      if (report->id == layer.origin.report) own = report;
      const bool is_wanted = run.source == layer.opened_id() && (task.empty() || report->task == task);
      if (is_wanted && still_holds(*report, document)) latest = report;
    }
  }
  const bool has_no_other_way = latest && latest->task == task && !latest->has_layers;
  return own && !has_no_other_way ? own : latest;
}

}  // namespace tessera
