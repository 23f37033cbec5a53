#include "ui/work_area.hpp"

#include <QSettings>
#include <QTimer>

namespace tessera::ui {

WorkArea::WorkArea(QWidget* centre, ViewGrid* views, const Contents& contents)
    : views_(views),
      layers_(new Panel("Layers", contents.layers)),
      tables_(new Panel("Tables", contents.tables)),
      task_(new Panel("Task", contents.task)),
      cases_(new Panel("Cases", contents.cases)) {
  setWindowFlags(Qt::Widget);
  setContextMenuPolicy(Qt::NoContextMenu);
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  setDocumentMode(true);
  setCentralWidget(centre);
  for (Panel* panel : panels()) {
    addDockWidget(Qt::LeftDockWidgetArea, panel);
    for (Panel* other : panels())
      connect(panel, &QDockWidget::visibilityChanged, other, &Panel::narrow_if_folded, Qt::QueuedConnection);
  }
  offer_cases(false);
}

void WorkArea::offer_cases(bool offered) {
  has_cases_ = offered;
  cases_->toggleViewAction()->setVisible(offered);
  offered ? cases_->reveal() : cases_->hide();
  // Its tab is not there until the panels have been laid out.
  if (offered) QTimer::singleShot(0, cases_, &QWidget::raise);
}

void WorkArea::fill_menu(QMenu& menu) {
  for (Panel* panel : panels()) {
    menu.addAction(panel->toggleViewAction());
    connect(panel->toggleViewAction(), &QAction::triggered, panel, [panel](bool shown) {
      if (shown) panel->reveal();
    });
  }
  menu.addSeparator();
  hiding_ = menu.addAction("&Hide all panels", QKeySequence("F9"), this, [this](bool hidden) { hide_all(hidden); });
  hiding_->setCheckable(true);
  menu.addAction("&Reset the layout", this, [this] { lay_out_afresh(); });
}

void WorkArea::hide_all(bool hidden) {
  if (hidden) {
    before_hiding_ = saveState();
    for (Panel* panel : panels()) panel->hide();
  } else {
    restoreState(before_hiding_);
  }
  if (!has_cases_) cases_->hide();
}

void WorkArea::showEvent(QShowEvent* /*event*/) {
  if (std::exchange(is_laid_out_, true)) return;
  lay_out_afresh();
  recall_layout();
}

void WorkArea::lay_out_afresh() {
  hiding_->setChecked(false);
  views_->set_shares({0.5, 0.5});
  for (Panel* panel : panels()) {
    panel->set_folded(false);
    panel->setFloating(false);
    removeDockWidget(panel);
  }
  const int width = std::max(270, window()->width() / 5);
  const bool is_small = window()->width() < 1200;
  addDockWidget(Qt::RightDockWidgetArea, task_);
  for (Panel* panel : {layers_, tables_})
    is_small ? tabifyDockWidget(task_, panel) : addDockWidget(Qt::LeftDockWidgetArea, panel);
  tabifyDockWidget(task_, cases_);
  for (Panel* panel : panels()) panel->show();
  if (is_small) {
    resizeDocks({task_}, {320}, Qt::Horizontal);
  } else {
    resizeDocks({layers_, task_}, {std::min(width, 360), std::min(width + 20, 360)}, Qt::Horizontal);
    resizeDocks({layers_, tables_}, {height() / 2, height() / 2}, Qt::Vertical);
  }
  task_->raise();
  offer_cases(has_cases_);
}

void WorkArea::recall_layout() {
  const QSettings settings;
  restoreState(settings.value("window/panels").toByteArray());
  for (Panel* panel : panels())
    panel->set_folded(settings.value("window/folded").toStringList().contains(panel->objectName()));
  views_->set_arrangement(settings.value("window/arrangement").toInt());
  views_->set_shares(settings.value("window/shares", QPointF(0.5, 0.5)).toPointF());
  offer_cases(has_cases_);
}

void WorkArea::remember_layout() {
  if (!is_laid_out_) return;
  QSettings settings;
  QStringList folded;
  for (const Panel* panel : panels()) {
    if (panel->folded()) folded << panel->objectName();
  }
  settings.setValue("window/panels", hiding_->isChecked() ? before_hiding_ : saveState());
  settings.setValue("window/folded", folded);
  settings.setValue("window/arrangement", views_->arrangement());
  settings.setValue("window/shares", views_->shares());
}

}  // namespace tessera::ui
