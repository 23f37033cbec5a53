#include <QMenuBar>
#include <QSettings>

#include "ui/about.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/main_window.hpp"
#include "ui/pacs/pacs_dialogs.hpp"
#include "ui/panels/task_panel.hpp"
#include "ui/theme.hpp"
#include "ui/views/view_grid.hpp"
#include "ui/workflows/figures.hpp"

namespace tessera::ui {
namespace {

void add_icon_button(QToolBar& bar, QAction* action) {
  bar.addAction(action);
  bar.widgetForAction(action)->setProperty("toolButtonStyle", Qt::ToolButtonIconOnly);
}

}  // namespace

QAction* MainWindow::needs_image(QAction* action) {
  model_.follow(Change::current, action, [this, action] { action->setEnabled(model_.source() != nullptr); });
  return action;
}

QAction* MainWindow::for_patients(QAction* action) {
  model_.follow(Change::current, action, [this, action] { action->setVisible(!model_.shows_map()); });
  return action;
}

void MainWindow::add_file_menu(QToolBar& bar) {
  QMenu& menu = *menuBar()->addMenu("&File");
  add_icon_button(bar,
                  menu.addAction(icon("open"), "&Open...", QKeySequence::Open, [this] { opening_.ask_to_open(); }));
  menu.addAction("Open &folder...", QKeySequence("Ctrl+Shift+O"), [this] { opening_.ask_to_open_folder(); });
  menu.addAction("Open &bands...", QKeySequence("Ctrl+B"), [this] { opening_.ask_to_open_bands(); });
  menu.addActions({scenes_.open_part, scenes_.stack});
  QMenu* recent = menu.addMenu("Open &recent");
  connect(&menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : Files::recent())
      recent->addAction(QString(path).replace("&", "&&"), [this, path] { opening_.open(path); });
    recent->setEnabled(!recent->isEmpty());
  });
  QMenu* samples = menu.addMenu("Open &sample");
  for (const Sample& sample : catalogue_.samples)
    samples->addAction(qt(sample.title), [this, &sample] { open_sample(sample); });
  for_patients(menu.addAction("Retrieve from a &PACS...", QKeySequence("Ctrl+P"),
                              [this] { ask_to_retrieve(model_, files_, opening_, this); }));
  needs_image(menu.addAction("Add &labels or polygons...", [this] { opening_.ask_to_add_labels(); }));
  menu.addAction("Skipped f&iles...", [this] { opening_.show_skipped(); });
  menu.addSeparator();
  needs_image(menu.addAction("Sa&ve the work", QKeySequence::Save, [this] { saving_.save(); }));
  needs_image(menu.addAction("Save the work &as...", QKeySequence("Ctrl+Shift+S"), [this] { saving_.save_as(); }));
  layer_actions_ << needs_image(
      menu.addAction(icon("export"), "&Export...", QKeySequence("Ctrl+E"), [this] { exports_.ask(model_.current()); }));
  add_icon_button(bar, layer_actions_.last());
  needs_image(menu.addAction("Fi&gure or film...", QKeySequence("Ctrl+Shift+E"),
                             [this] { ask_for_figure(model_, files_, *views_); }));
  QAction* send = for_patients(menu.addAction("Sen&d to a PACS...", [this] { ask_to_send(model_, this); }));
  model_.follow(Change::current, send,
                [this, send] { send->setEnabled(model_.source() && model_.source()->image.metadata().provenance); });
  layer_actions_ << needs_image(menu.addAction("&Close layer", QKeySequence("Ctrl+W"), [this] { close_layer(); }));
  menu.addSeparator();
  menu.addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::add_edit_menu(QToolBar& bar) {
  QMenu& menu = *menuBar()->addMenu("&Edit");
  const auto add = [&](const QString& verb, const QList<QKeySequence>& keys, auto step, auto step_name) {
    QAction* action = menu.addAction(icon(qPrintable(verb.toLower())), verb, [=, this] {
      // The step may be of an image that is not on show.
      model_.said(Severity::hint, verb + ": " + qt((model_.document.*step_name)()));
      // Regions may be numbered differently afterwards.
      model_.select({});
      (model_.document.*step)();
    });
    action->setShortcuts(keys);
    add_icon_button(bar, action);
    model_.follow(Change::history | Change::labels | Change::marks, action, [=, this] {
      const QString name = qt((model_.document.*step_name)());
      action->setEnabled(!name.isEmpty());
      action->setText(name.isEmpty() ? verb : verb + ": " + QString(name).replace("&", "&&"));
      action->setToolTip(tooltip(verb + " " + name));
    });
  };
  add("Undo", {QKeySequence("Ctrl+Z")}, &Document::undo, &Document::undo_name);
  add("Redo", {QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")}, &Document::redo, &Document::redo_name);
  menu.addSeparator();
  menu.addActions(editing_.actions());
  menu.addSeparator();
  needs_image(menu.addAction("&Copy the views", QKeySequence("Ctrl+Shift+C"), [this] {
    copy_figure(model_, files_, usual_figure(model_, *views_), usual_figure_width);
  }));
  needs_image(menu.addAction("Set the no-&data value...", [this] { opening_.ask_for_no_data(); }));
}

void MainWindow::add_plane_actions(QMenu& menu) {
  QAction* straighten = menu.addAction("Straigh&ten the planes", QKeySequence("U"), [this] {
    model_.navigation.set_turn(model_.navigation.turn() ? straightened(*model_.navigation.turn()) : upright_axes());
  });
  QAction* reset = menu.addAction("&Reset the planes", QKeySequence("R"), [this] { model_.navigation.set_turn({}); });
  QAction* save =
      menu.addAction("&Export along the planes...", [this] { exports_.ask(model_.current(), Exports::First::turned); });
  straighten->setToolTip("Level the crosshair in every view; from the stored slices, go to the patient's own axes.");
  for (QAction* action : {straighten, reset, save}) for_patients(action);
  const auto enable = [=, this] {
    straighten->setEnabled(model_.navigation.can_turn());
    for (QAction* action : {reset, save}) action->setEnabled(model_.navigation.turn().has_value());
  };
  model_.redraw.listen(this, enable);
  enable();
}

void MainWindow::add_view_menu(const QList<QAction*>& comparing) {
  QMenu& view = *menuBar()->addMenu("&View");
  needs_image(view.addAction("&Fit to the views", QKeySequence("F"), [this] { views_->fit(); }));
  view.setToolTipsVisible(true);
  add_plane_actions(view);
  view.addSeparator();
  view.addActions(comparing);
  layer_actions_ << comparing;
  QAction* suv = view.addAction("Open &PET in SUV", this, open_pet_in_suv);
  suv->setCheckable(true);
  suv->setChecked(opens_pet_in_suv());
  view.addSeparator();
  QAction* tags = view.addAction("DICOM &tags...", QKeySequence("Ctrl+T"),
                                 [this] { show_tags(this, *model_.source()->image.metadata().provenance); });
  model_.follow(Change::current | Change::privacy, tags, [this, tags] {
    tags->setEnabled(!model_.anonymous && model_.source() && model_.source()->image.metadata().provenance);
  });
  layer_actions_ << tags;
  QAction* hide = view.addAction("&Hide the patient's identity", QKeySequence("Ctrl+H"), [this](bool on) {
    model_.anonymous = on;
    QSettings().setValue("anonymous", on);
    model_.tell(Change::privacy);
    model_.redraw();
  });
  for (QAction* action : {suv, tags, hide}) for_patients(action);
  hide->setCheckable(true);
  model_.anonymous = QSettings().value("anonymous").toBool();
  hide->setChecked(model_.anonymous);
  view.addSeparator();
  for (int i = 0; const char* title : {"F&our views", "&Axial", "&Coronal", "&Sagittal", "&3D"}) {
    QAction* arrange =
        view.addAction(title, QKeySequence(QString("Ctrl+%1").arg(i)), [this, i] { views_->set_arrangement(i); });
    for_patients(needs_image(arrange));
    ++i;
  }
}

void MainWindow::add_other_menus(const QList<QAction*>& registration) {
  menuBar()->addMenu("T&ools")->addActions(tools_.actions());
  QMenu& clean = *menuBar()->addMenu("&Clean up");
  clean.setToolTipsVisible(true);
  clean.addActions(cleaning_.actions());
  clean.addAction(editing_.keep_island);
  QMenu& task = *menuBar()->addMenu("&Task");
  needs_image(task.addAction("&Run", QKeySequence("Ctrl+R"), [this] { tasks_->run(); }));
  recipes_.fill_menu(*task.addMenu("Run a re&cipe"));
  task.addActions(registration);
  layer_actions_ << registration;
  QMenu& help = *menuBar()->addMenu("&Help");
  help.addAction("&Shortcuts", QKeySequence("F1"), [this] { show_shortcuts(this); });
  help.addAction("&About Tessera", [this] { show_about(this, catalogue_); });
}

}  // namespace tessera::ui
