#pragma once

#include <QWidget>

#include "core/task/run_task.hpp"

namespace tessera::ui {

/// A bar for each timed run, the speed-up, and how far the results agree. Every figure on it was measured.
class TimingPanel : public QWidget {
 public:
  TimingPanel();

  /// `waiting` names the run that is still being timed, if any.
  void show_runs(const Outcome& outcome, const GpuStatus& gpu, const QString& waiting = {});
  void stop_waiting();

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Bar {
    QString title, figure, detail;
    std::vector<std::pair<double, QColor>> parts{};
  };

  std::vector<Bar> bars_;
  QString verdict_, agreement_;
  double longest_ = 0;
};

}  // namespace tessera::ui
