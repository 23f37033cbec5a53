#pragma once

#include <QTabBar>

#include "ui/widgets/plot.hpp"

namespace tessera::ui {

/// The curves of a task's result, with a tab for each if there are several.
class ResultCurves : public QTabBar {
 public:
  struct Curve {
    QString title;
    NamedData table;
  };

  /// It shows the chosen curve in `plot`.
  explicit ResultCurves(Plot& plot);

  /// The tab that the user last chose stays chosen, if it is among them.
  void show_curves(std::vector<Curve> curves);
  /// The table on show, or null.
  const NamedData* shown() const { return curves_.empty() ? nullptr : &curves_[currentIndex()].table; }
  /// Whether that has a row for each of this many frames.
  bool goes_through(int frames) const;
  /// Points out the frame on show in such a curve.
  void mark_frame(int frame, int frames);

 private:
  void plot_chosen();

  Plot& plot_;
  std::vector<Curve> curves_;
  QString preferred_;
  int frame_ = 0, frames_ = 0;
};

}  // namespace tessera::ui
