#include "ui/panels/result_panel.hpp"

#include <QVBoxLayout>

#include "core/document/reports.hpp"
#include "ui/panels/result_curves.hpp"
#include "ui/panels/timing_panel.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {
namespace {

bool is_plain_table(const RunReport::Item& item) { return !item.is_curve && !item.words; }
bool is_text(const RunReport::Item& item) { return item.words.has_value(); }

}  // namespace

ResultPanel::ResultPanel(Model& model)
    : model_(model),
      title_(make_paragraph({}, "heading")),
      status_(make_paragraph({}, "")),
      beside_(make_paragraph({}, "")),
      warnings_(make_paragraph({}, "warning")),
      table_(new TableView),
      plot_(new Plot),
      curves_(new ResultCurves(*plot_)),
      timing_(new TimingPanel) {
  status_->setObjectName("status");
  plot_->setObjectName("result plot");
  beside_->setObjectName("status beside");
  warnings_->setObjectName("warnings");
  status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  const auto enlarge = [this] {
    open_large_table(window(), qt(item_where(is_plain_table)->title), item_where(is_plain_table)->table);
  };
  enlarge_ = make_button("Open the table", "Show all of it in a large window.", enlarge);
  connect(table_, &QTableView::doubleClicked, this, enlarge);
  figures_ = make_button("All figures", "Every figure that the run reported.",
                         [this] { open_large_table(window(), qt(report_->title), report_->figures); });
  save_table_ = make_button("Export the table...", "Save these values as CSV.", [this] {
    const RunReport::Item* item = item_where(is_plain_table);
    export_wanted(item ? NamedData(item->name, item->table) : *curves_->shown());
  });
  save_text_ = make_button("Save the model...", "Save it, to apply it to other images.", [this] {
    export_wanted({item_where(is_text)->name, Text{item_where(is_text)->words.value()}});
  });
  auto* layout = flush_layout<QVBoxLayout>(this);
  for (QWidget* widget : std::array<QWidget*, 10>{title_, status_, warnings_, beside_, curves_, plot_, table_,
                                                  make_row({enlarge_, figures_}), save_table_, save_text_})
    layout->addWidget(widget);
  layout->addWidget(timing_);
  model.follow(Change::current | Change::display, this, [this] {
    show_other_image();
    if (const Layer* cine = model_.cine()) curves_->mark_frame(cine->display.frame, cine->image.frames());
  });
  plot_->clicked.listen(this, [this](int point) {
    if (model_.cine() && curves_->goes_through(model_.cine()->image.frames())) model_.show_frame(point);
  });
  show_report({}, {});
}

const RunReport::Item* ResultPanel::item_where(bool (*test)(const RunReport::Item&)) const {
  if (!report_) return nullptr;
  const auto found = std::find_if(report_->items.rbegin(), report_->items.rend(), test);
  return found == report_->items.rend() ? nullptr : &*found;
}

void ResultPanel::show_report(std::shared_ptr<const RunReport> report, const GpuStatus& gpu, const QString& waiting) {
  report_ = std::move(report);
  const bool was_timed = report_ && !report_->runs.empty();
  show_text(title_, was_timed ? "RESULT: " + qt(report_->title).toUpper() : "");
  show_words(report_ ? qt(report_->summary) : "", report_ ? report_->warnings : std::vector<std::string>());
  show_items();
  show_other_image();
  was_timed ? timing_->show_runs({{}, {}, report_->runs, report_->agreement}, gpu, waiting) : timing_->hide();
}

void ResultPanel::show_timing(const RunReport& report, const GpuStatus& gpu) {
  if (report_ && report_->id == report.id) timing_->show_runs({{}, {}, report.runs, report.agreement}, gpu);
}

void ResultPanel::stop_waiting() { timing_->stop_waiting(); }

void ResultPanel::show_words(const QString& summary, const std::vector<std::string>& warnings) {
  show_text(status_, model_.worded(summary));
  show_text(warnings_, model_.worded(qt_list(warnings).join('\n')));
}

void ResultPanel::show_items() {
  std::vector<ResultCurves::Curve> curves;
  for (const RunReport::Item& item : report_ ? std::span(report_->items) : std::span<const RunReport::Item>()) {
    if (item.is_curve && item.table.rows() > 1) curves.push_back({qt(item.title), {item.name, item.table}});
  }
  curves_->show_curves(std::move(curves));
  const RunReport::Item* table = item_where(is_plain_table);
  table ? table_->show_table(table->table) : table_->hide();
  enlarge_->setVisible(table != nullptr);
  figures_->setVisible(report_ && report_->figures.rows() > 0);
  figures_->parentWidget()->setVisible(!figures_->isHidden() || table);
  save_table_->setText(table ? "Export the table..." : "Export the curve...");
  save_table_->setObjectName(save_table_->text());
  save_table_->setVisible(table || curves_->shown() != nullptr);
  save_text_->setVisible(item_where(is_text) != nullptr);
}

void ResultPanel::show_other_image() {
  const std::vector<const Layer*> labels = model_.labels_beside();
  const Layer* other = labels.empty() ? nullptr : model_.document.find(labels.back()->source);
  const auto report = other ? report_for(*labels.back(), {}, model_.runs, model_.document) : nullptr;
  const bool is_comparable = report && report_ && report_->task == report->task;
  show_text(beside_, is_comparable ? qt("Beside, " + other->name + ": " + report->summary) : "");
}

}  // namespace tessera::ui
