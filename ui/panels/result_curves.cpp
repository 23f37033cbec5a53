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

void ResultCurves::plot_chosen() {
  if (!shown()) return;
  const auto& table = std::get<Table>(shown()->data);
  plot_.show_curve(table, table.one_scale ? Plot::Scale::shared : Plot::Scale::own);
}

}  // namespace tessera::ui
