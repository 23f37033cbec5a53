#pragma once

#include <QLabel>
#include <QPushButton>

#include "core/document/run_report.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

class Plot;
class ResultCurves;
class TableView;
class TimingPanel;

/// What a run or a preview gave: its summary, warnings, table and curves, and under those its timing.
class ResultPanel : public QWidget {
 public:
  explicit ResultPanel(Model& model);

  /// A table or a text is to be exported.
  Signal<NamedData> export_wanted;

  /// With null it shows nothing. `waiting` names a run that is still being timed.
  void show_report(std::shared_ptr<const RunReport> report, const GpuStatus& gpu, const QString& waiting = {});
  /// Only its timing, which has grown.
  void show_timing(const RunReport& report, const GpuStatus& gpu);
  /// Replaces the words, and leaves the rest.
  void show_words(const QString& summary, const std::vector<std::string>& warnings);
  void stop_waiting();
  /// For the progress of a run.
  Plot& plot() const { return *plot_; }

 private:
  void show_items();
  void show_other_image();
  const RunReport::Item* item_where(bool (*test)(const RunReport::Item&)) const;

  Model& model_;
  std::shared_ptr<const RunReport> report_;
  QLabel *title_, *status_, *beside_, *warnings_;
  TableView* table_;
  Plot* plot_;
  ResultCurves* curves_;
  TimingPanel* timing_;
  QPushButton *figures_, *enlarge_, *save_table_, *save_text_;
};

}  // namespace tessera::ui
