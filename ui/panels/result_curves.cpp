#include "ui/panels/result_curves.hpp"

#include "ui/widgets/controls.hpp"

namespace tessera::ui {

ResultCurves::ResultCurves(Plot& plot) : plot_(plot) {
  setObjectName("curves");
  setToolTip(tooltip("Which of the result's curves to show and export."));
  setDrawBase(false);
  hide();
  connect(this, &QTabBar::currentChanged, this, [this](int index) {
    preferred_ = tabText(index);
    plot_chosen();
  });
}

void ResultCurves::show_curves(std::vector<Curve> curves) {
  const QSignalBlocker quiet(this);
  curves_ = std::move(curves);
  while (count() > 0) removeTab(0);
  for (const Curve& curve : curves_) {
    const int index = addTab(curve.title);
    if (curve.title == preferred_) setCurrentIndex(index);
  }
  setVisible(count() > 1);
  plot_chosen();
}

bool ResultCurves::goes_through(int frames) const {
  const Table* table = shown() ? &std::get<Table>(shown()->data) : nullptr;
  return table && table->columns.at(0).title == "frame" && std::cmp_equal(table->rows(), frames);
}

void ResultCurves::mark_frame(int frame, int frames) {
  const bool has_moved = std::exchange(frame_, frame) != frame;
  if ((std::exchange(frames_, frames) != frames || has_moved) && goes_through(frames)) plot_chosen();
}

void ResultCurves::plot_chosen() {
  if (!shown()) return;
  Table table = std::get<Table>(shown()->data);
  if (goes_through(frames_)) table.mark = table.columns[0].values.at(frame_);
  plot_.show_curve(table, table.one_scale ? Plot::Scale::shared : Plot::Scale::own);
}

}  // namespace tessera::ui
