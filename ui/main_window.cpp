#include "ui/main_window.hpp"

#include <QCloseEvent>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QScrollArea>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>

#include "ui/panels/layer_panel.hpp"
#include "ui/panels/readout.hpp"
#include "ui/panels/side_tabs.hpp"
#include "ui/panels/task_panel.hpp"
#include "ui/theme.hpp"
#include "ui/views/regions_bar.hpp"
#include "ui/views/time_bar.hpp"
#include "ui/views/view_grid.hpp"
#include "ui/welcome.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/workflows/transfers.hpp"

namespace tessera::ui {
namespace {

QWidget* stacked(std::initializer_list<QWidget*> widgets, const QWidget* stretching) {
  auto* column = new QWidget;
  auto* layout = flush_layout<QVBoxLayout>(column);
  layout->setSpacing(0);
  for (QWidget* widget : widgets) layout->addWidget(widget, widget == stretching ? 1 : 0);
  return column;
}

}  // namespace

MainWindow::MainWindow(const Catalogue& catalogue)
    : catalogue_(catalogue),
      editing_(model_),
      tools_(model_, editing_),
      cleaning_(catalogue, model_, editing_, tools_, this),
      files_(model_, this),
      opening_(model_, files_, this),
      scenes_(model_, files_, this),
      views_(new ViewGrid(model_, tools_)),
      tasks_(new TaskPanel(catalogue, model_, tools_)),
      exports_(model_, files_, views_),
      saving_(model_, files_, opening_, this),
      recipes_(catalogue, model_, files_, saving_, this) {
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(QSize(1500, 920).boundedTo(screen()->availableSize()));
  QToolBar& bar = *addToolBar("Tools");
  bar.setMovable(false);
  bar.setIconSize({20, 20});
  bar.setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  add_file_menu(bar);
  add_edit_menu(bar);
  bar.addSeparator();
  tools_.add_to(bar);
  const TransferActions transfers = transfer_actions(model_, files_.jobs(), this);
  add_view_menu(transfers.viewing);
  add_other_menus(transfers.registration);
  fill_status_bar();
  tasks_->table_wanted.listen(this, [this](const NamedData& table) { exports_.ask(table); });
  editing_.feeding.listen(this, [this](const QString& tool) { tasks_->follow(tool.toStdString()); });
  editing_.result_wanted.listen(this, [this] { tasks_->accept_preview(); });
  tasks_->accepted.listen(this, [this](const Labels& result) { editing_.take_result(result); });

  auto* pages = new QStackedWidget;
  pages->addWidget(new Welcome(catalogue, files_, opening_, [this](const Sample& sample) { open_sample(sample); }));
  pages->addWidget(make_work_area());
  setCentralWidget(stacked({new Banner(model_), pages}, pages));
  model_.follow(Change::current | Change::history, this, [this, pages] {
    pages->setCurrentIndex(model_.source() ? 1 : 0);
    show_title();
  });
  saving_.saved.listen(this, [this] { show_title(); });
  const QSettings settings;
  restoreGeometry(settings.value("window/geometry").toByteArray());
  for (QSplitter* splitter : findChildren<QSplitter*>())
    splitter->restoreState(settings.value("window/" + splitter->objectName()).toByteArray());
  views_->set_arrangement(settings.value("window/arrangement").toInt());
  model_.tell(Change::all);
  model_.tell_now();
}

void MainWindow::show_title() {
  if (!model_.source()) return setWindowTitle("Tessera");
  QString title = qt(model_.source()->name);
  if (const QString path = saving_.path(); !path.isEmpty()) title += " - " + QFileInfo(path).fileName();
  if (saving_.has_unsaved_work()) title += " (not saved)";
  setWindowTitle(title + " - Tessera");
}

void MainWindow::close_layer() {
  const Layer& layer = *model_.current();
  if (layer.source == 0) return saving_.close_image(layer.id);
  model_.document.remove(layer.id);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (saving_.has_unsaved_work()) {
    event->ignore();
    return saving_.ask_before_quitting([this] { QTimer::singleShot(0, this, &QWidget::close); });
  }
  QSettings settings;
  settings.setValue("window/geometry", saveGeometry());
  settings.setValue("window/arrangement", views_->arrangement());
  for (const QSplitter* splitter : centralWidget()->findChildren<QSplitter*>()) {
    if (splitter->isVisible()) settings.setValue("window/" + splitter->objectName(), splitter->saveState());
  }
}

MainWindow::~MainWindow() {
  // The widgets refer to the members, which would otherwise go first.
  tools_.active().release();
  files_.jobs().abandon();
  qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
  delete takeCentralWidget();
}

bool MainWindow::busy() { return files_.jobs().busy() || tasks_->busy() || cleaning_.busy() || scenes_.busy(); }

QWidget* MainWindow::make_work_area() {
  auto* left = new QSplitter(Qt::Vertical);
  left->addWidget(new LayerPanel(model_, layer_actions_));
  left->addWidget(make_side_tabs(model_, exports_, recipes_, editing_.actions() + cleaning_.actions()));
  left->setObjectName("left");
  left->setSizes({400, 450});
  auto* right = new QScrollArea;
  right->setWidget(tasks_);
  right->setWidgetResizable(true);
  right->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  right->setMinimumWidth(330);

  auto* area = new QSplitter;
  area->setObjectName("across");
  area->addWidget(left);
  area->addWidget(stacked({views_, new TimeBar(model_), new RegionsBar(model_)}, views_));
  area->addWidget(right);
  area->setStretchFactor(1, 1);
  area->setSizes({350, 800, 340});
  for (QSplitter* splitter : {left, area}) splitter->setHandleWidth(2);
  return area;
}

void MainWindow::fill_status_bar() {
  QLabel* hint = make_label({}, "note");
  hint->setObjectName("hint");
  hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* progress = new QProgressBar;
  progress->setTextVisible(false);
  progress->setFixedWidth(160);
  QWidget* working =
      make_row({progress, make_button("Stop", "Stop opening or exporting.", [this] { files_.jobs().cancel(); })});
  statusBar()->addWidget(new Readout(model_), 1);
  statusBar()->addWidget(hint, 1);
  statusBar()->addPermanentWidget(working);
  statusBar()->setFixedHeight(working->sizeHint().height() + 4);
  working->hide();

  model_.said.listen(hint, [hint](Severity severity, const QString& words) {
    hint->setText(severity == Severity::hint ? words : "");
  });
  files_.jobs().progressed.listen(hint, [=](const Progress& report) {
    hint->setText(qt(report.stage));
    hint->setProperty("stage", hint->text());
    progress->setValue(qRound(100 * report.fraction));
  });
  files_.jobs().cancelled.listen(hint, [hint] { hint->setText("Stopped."); });
  files_.jobs().busy_changed.listen(hint, [this, working, hint] {
    if (!files_.jobs().busy() && hint->property("stage") == hint->text()) hint->clear();
    // A message about an earlier file would be taken for one about this.
    if (files_.jobs().busy() && working->isHidden()) findChild<QWidget*>("banner")->hide();
    working->setVisible(files_.jobs().busy());
  });
}

void MainWindow::open_sample(const Sample& sample) {
  opening_.open_sample(sample, [this, &sample] { tasks_->choose(sample.task); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->hasUrls()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  for (const QUrl& url : event->mimeData()->urls()) {
    if (url.isLocalFile()) {
      opening_.open(url.toLocalFile());
    } else {
      model_.said(Severity::error, url.toString() + ": only local files can be opened");
    }
  }
}

}  // namespace tessera::ui
