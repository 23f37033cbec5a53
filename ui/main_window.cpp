#include "ui/main_window.hpp"

#include <QCloseEvent>
#include <QDropEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>

#include "io/networks/networks.hpp"
#include "ui/panels/case_panel.hpp"
#include "ui/panels/display_controls.hpp"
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
#include "ui/work_area.hpp"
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
      tools_(catalogue, model_, editing_),
      cleaning_(catalogue, model_, editing_, tools_, this),
      reviewing_(model_),
      measuring_(model_),
      checking_(model_),
      files_(model_, this),
      opening_(catalogue, model_, files_, this),
      scenes_(model_, files_, this),
      label_saving_(catalogue, model_, files_),
      cases_(catalogue, model_, files_, opening_, label_saving_, editing_, this),
      views_(new ViewGrid(model_, tools_)),
      tasks_(new TaskPanel(catalogue, model_, tools_)),
      exports_(model_, files_, views_),
      saving_(model_, files_, opening_, label_saving_, cases_, this),
      recipes_(catalogue, model_, files_, saving_, this),
      layers_(new LayerPanel(model_)) {
  io::stop_fetching_unasked();
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  const QSize frame(4, 40);
  resize(QSize(1500, 920).boundedTo(screen()->availableSize() - frame));
  tools_.taken.listen(this, [this] {
    const std::vector<QWidget*> views = views_->views_on_show();
    if (!views.empty() && !views_->isAncestorOf(focusWidget())) views[0]->setFocus();
  });
  make_work_area();
  auto* corner = new QToolBar;
  corner->setObjectName("corner");
  corner->setIconSize({16, 16});
  corner->layout()->setContentsMargins({});
  const TransferActions transfers = transfer_actions(model_, files_.jobs(), this);
  add_file_menu(*corner);
  add_edit_menu(*corner);
  add_view_menu(transfers.viewing);
  add_layer_menu();
  add_other_menus(transfers.registration);
  add_case_menu();
  add_help_menu(*corner);
  layers_->addActions(transfers.viewing + transfers.registration);
  menuBar()->setCornerWidget(corner);
  fill_status_bar();
  tasks_->table_wanted.listen(this, [this](const NamedData& table) { exports_.ask(table); });
  editing_.feeding.listen(this, [this](const QString& tool) { tasks_->follow(tool.toStdString()); });
  editing_.result_wanted.listen(this, [this] { tasks_->accept_preview(); });
  tasks_->accepted.listen(this, [this](const Labels& result) { editing_.take_result(result); });
  measuring_.pairing_wanted.listen(this, [this] { follow_lesions_again(); });
  checking_.begun.listen(this, [this] { tools_.choose("Crosshair"); });
  checking_.estimate_wanted.listen(this, [this] { estimate_from_points(); });

  auto* pages = new QStackedWidget;
  pages->addWidget(new Welcome(catalogue, files_, opening_, [this](const Sample& sample) { open_sample(sample); }));
  pages->addWidget(area_);
  setCentralWidget(stacked({pages}, pages));
  (new Banner(model_, centralWidget()))->lie_over(views_);
  model_.follow(Change::current | Change::history, this, [this, pages] {
    pages->setCurrentIndex(model_.source() || cases_.list() ? 1 : 0);
    show_title();
  });
  saving_.saved.listen(this, [this] { show_title(); });
  follow_wording();
  restoreGeometry(QSettings().value("window/geometry").toByteArray());
  model_.tell(Change::all);
  model_.tell_now();
}

void MainWindow::show_title() {
  if (!model_.source()) return setWindowTitle("Tessera");
  QString title = qt(model_.source()->name);
  if (const auto one = cases_.shown()) {
    title += QString(" - case %1 of %2").arg(*one + 1).arg(cases_.list()->cases.size());
  } else if (const auto& file = model_.source()->origin.file;
             file && saving_.path().isEmpty() && !model_.preferences().anonymous) {
    title += " in " + qt(file->path.parent_path().filename());
  }
  if (const QString path = saving_.path(); !path.isEmpty()) title += " - " + QFileInfo(path).fileName();
  if (saving_.has_unsaved_work()) title += " (not saved)";
  setWindowTitle(title + " - Tessera");
}

void MainWindow::close_layer() {
  const Layer& layer = *model_.current();
  if (layer.source == 0) return saving_.close_image(layer.id);
  model_.document.remove(layer.id);
}

void MainWindow::follow_lesions_again() {
  tasks_->choose(std::ranges::find(catalogue_.tasks, true, &Task::follows_lesions)->name);
  area_->task_panel().reveal();
  tasks_->run_on_usual_inputs();
}

void MainWindow::estimate_from_points() {
  const auto estimates = [](const Task& task) { return task.inputs[0].classes && task.outputs[0].kind == Kind::table; };
  tasks_->choose(std::ranges::find_if(catalogue_.tasks, estimates)->name);
  area_->task_panel().reveal();
  tasks_->run_on_usual_inputs();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  cases_.leaving();
  if (cases_.writing()) {
    event->ignore();
    return QTimer::singleShot(50, this, &QWidget::close);
  }
  if (saving_.has_unsaved_work()) {
    event->ignore();
    return saving_.ask_before_quitting([this] { QTimer::singleShot(0, this, &QWidget::close); });
  }
  QSettings().setValue("window/geometry", saveGeometry());
  area_->remember_layout();
  Cases::forget_list();
}

MainWindow::~MainWindow() {
  // The widgets refer to the members, which would otherwise go first.
  tools_.active().release();
  files_.jobs().abandon();
  editing_.jobs().abandon();
  qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
  delete takeCentralWidget();
}

bool MainWindow::busy() {
  return files_.jobs().busy() || tasks_->busy() || cleaning_.busy() || scenes_.busy() || cases_.busy() ||
         editing_.jobs().busy() || measuring_.busy() || tools_.busy();
}

void MainWindow::make_work_area() {
  auto* case_list = new CasePanel(model_, cases_);
  case_list->table_wanted.listen(this, [this](const NamedData& table) { exports_.ask(table); });
  area_ = new WorkArea(stacked({views_, new TimeBar(model_)}, views_), views_,
                       {.layers = stacked({layers_, new DisplayControls(model_)}, layers_),
                        .tables = make_side_tabs(model_, exports_, recipes_, reviewing_, measuring_, checking_,
                                                 editing_.actions() + cleaning_.actions()),
                        .task = tasks_,
                        .cases = case_list});
  cases_.list_changed.listen(this, [this] {
    area_->offer_cases(cases_.list() != nullptr);
    model_.tell(Change::current);
  });
  QToolBar& tools = *area_->addToolBar("Tools");
  tools_.add_to(tools);
  area_->addToolBarBreak();
  QToolBar& options = *area_->addToolBar("Options");
  QWidget* row = tools_.make_options(new RegionsBar(model_));
  // It keeps one height whatever comes and goes in it, and so the views keep theirs.
  row->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  row->setFixedHeight(fontMetrics().height() + 16);
  options.addWidget(row);
  for (QToolBar* bar : {&tools, &options}) {
    bar->setObjectName(bar->windowTitle());
    bar->setMovable(false);
  }
}

void MainWindow::follow_wording() {
  const auto reword = [this](auto* control) {
    const QString given = control->property("tooltip of volumes").toString();
    const QString plain = given.isEmpty() ? control->toolTip() : given;
    if (!plain.contains("oxel")) return;
    control->setProperty("tooltip of volumes", plain);
    control->setToolTip(model_.worded(plain));
  };
  model_.follow(Change::current, this, [=, this, said = QString()]() mutable {
    if (std::exchange(said, model_.worded("voxel")) == model_.worded("voxel")) return;
    std::ranges::for_each(findChildren<QWidget*>(), reword);
    for (const QMenu* menu : findChildren<QMenu*>()) std::ranges::for_each(menu->actions(), reword);
  });
}

void MainWindow::fill_status_bar() {
  QLabel* hint = new OneLine("hint", "note");
  hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto* progress = new QProgressBar;
  progress->setTextVisible(false);
  progress->setFixedWidth(160);
  QWidget* working =
      make_row({progress, make_button("Stop", "Stop opening or exporting.", [this] { files_.jobs().cancel(); })});
  statusBar()->addWidget(new Readout(model_), 3);
  statusBar()->addWidget(hint, 2);
  statusBar()->addPermanentWidget(working);
  statusBar()->setFixedHeight(working->sizeHint().height() + 4);
  working->hide();
  hint->hide();

  // A short hint leaves the rest of its room to the read-out, and an old one all of it.
  const auto set_hint = [hint](const QString& words) {
    hint->setText(words);
    hint->setMaximumWidth(hint->sizeHint().width() + 2);
  };
  auto* fading = new QTimer(hint);
  connect(fading, &QTimer::timeout, hint, [hint, working] { hint->setVisible(working->isVisible()); });
  model_.said.listen(hint, [=, this](Severity severity, const QString& words) {
    set_hint(severity == Severity::hint ? model_.worded(words) : "");
    hint->setVisible(!hint->text().isEmpty() || working->isVisible());
    fading->start(12'000);
  });
  files_.jobs().progressed.listen(hint, [=](const Progress& report) {
    set_hint(qt(report.stage));
    hint->setProperty("stage", hint->text());
    progress->setValue(qRound(100 * report.fraction));
  });
  files_.jobs().cancelled.listen(hint, [set_hint] { set_hint("Stopped."); });
  files_.jobs().busy_changed.listen(hint, [this, working, hint] {
    if (!files_.jobs().busy() && hint->property("stage") == hint->text()) hint->clear();
    // A message about an earlier file would be taken for one about this.
    if (files_.jobs().busy() && working->isHidden()) findChild<QWidget*>("banner")->hide();
    working->setVisible(files_.jobs().busy());
    hint->setVisible(files_.jobs().busy() || !hint->text().isEmpty());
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
