#include <QMenuBar>

#include "ui/about.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/dialogs/go_to.hpp"
#include "ui/dialogs/models_dialog.hpp"
#include "ui/dialogs/preferences_dialog.hpp"
#include "ui/help/manual.hpp"
#include "ui/help/search.hpp"
#include "ui/main_window.hpp"
#include "ui/pacs/pacs_dialogs.hpp"
#include "ui/panels/layer_panel.hpp"
#include "ui/panels/presets.hpp"
#include "ui/panels/task_panel.hpp"
#include "ui/theme.hpp"
#include "ui/views/view_grid.hpp"
#include "ui/work_area.hpp"
#include "ui/workflows/figures.hpp"
#include "ui/workflows/map_figures.hpp"
#include "ui/workflows/no_data.hpp"

namespace tessera::ui {
namespace {

std::vector<Finding> preset_findings(Model& model) {
  std::vector<Finding> found;
  if (!model.source() || !takes_presets(*model.source())) return found;
  const QMap<QString, Interval> presets = window_presets();
  for (const auto& [name, window] : presets.asKeyValueRange()) {
    const auto apply = [&model, window] {
      model.change_display(model.source_id(), [&](Display& display) { display.window = window; });
    };
    found.push_back({name + " window", "Layers > Preset", "CT Hounsfield level contrast", apply, false});
  }
  return found;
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

QAction* MainWindow::for_maps(QAction* action) {
  model_.follow(Change::current, action, [this, action] { action->setVisible(model_.shows_map()); });
  return action;
}

void MainWindow::add_file_menu(QToolBar& bar) {
  QMenu& menu = *menuBar()->addMenu("&File");
  bar.addAction(menu.addAction(icon("open"), "&Open...", QKeySequence::Open, [this] { opening_.ask_to_open(); }));
  menu.addAction("Open &folder...", QKeySequence("Ctrl+Shift+O"), [this] { opening_.ask_to_open_folder(); });
  menu.addAction("Open &cases...", [this] { cases_.ask_to_open(); });
  menu.addAction("Open &bands...", QKeySequence("Ctrl+B"), [this] { opening_.ask_to_open_bands(); });
  menu.addAction("Open channel &data...", [this] { opening_.ask_to_open_channels(); });
  menu.addActions({scenes_.open_part, scenes_.stack});
  for_maps(menu.addAction("&Mask clouds...", [this] { ask_to_mask_clouds(model_, files_, this); }));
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
  QAction* save = needs_image(menu.addAction({}, QKeySequence::Save, [this] { saving_.save_what_is_on_show(); }));
  model_.follow(Change::current, save,
                [this, save] { save->setText(cases_.shown() ? "Sa&ve the case" : "Sa&ve the work"); });
  needs_image(menu.addAction("Save the work &as...", QKeySequence("Ctrl+Shift+S"), [this] { saving_.save_as(); }));
  QAction* save_back = menu.addAction("Save the labels bac&k", QKeySequence("Ctrl+L"), [this] {
    if (cases_.shown()) return saving_.save_what_is_on_show();
    label_saving_.save(model_.source_id(), {}, [this](const LabelSaving::Outcome& outcome) {
      if (!outcome.changed && outcome.failure.isEmpty())
        model_.said(Severity::hint, "The file has these labels already.");
    });
  });
  save_back->setToolTip("Write corrected labels into the file that they came from. The earlier version is kept.");
  model_.follow(Change::current | Change::labels, save_back, [this, save_back] {
    save_back->setEnabled(topmost(model_.family(), [](const Layer& layer) { return !layer.label_file().empty(); }) !=
                          nullptr);
  });
  QAction* export_layer = needs_image(
      menu.addAction(icon("export"), "&Export...", QKeySequence("Ctrl+E"), [this] { exports_.ask(model_.current()); }));
  bar.addAction(export_layer);
  layers_->addActions({export_layer, save_back});
  for_maps(menu.addAction("Map for pri&nt...", [this] { ask_for_map_figure(model_, files_, this); }));
  needs_image(menu.addAction("Fi&gure or animation...", QKeySequence("Ctrl+Shift+E"),
                             [this] { ask_for_figure(model_, files_, *views_); }));
  QAction* send = for_patients(menu.addAction("Sen&d to a PACS...", [this] { ask_to_send(model_, this); }));
  model_.follow(Change::current, send,
                [this, send] { send->setEnabled(model_.source() && model_.source()->image.metadata().provenance); });
  menu.addSeparator();
  menu.addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::add_edit_menu(QToolBar& bar) {
  QMenu& menu = *menuBar()->addMenu("&Edit");
  const auto add = [&](const QString& verb, const QList<QKeySequence>& keys, auto step, auto step_name,
                       auto step_source) {
    QAction* action = menu.addAction(icon(qPrintable(verb.toLower())), verb, [=, this] {
      if (verb == "Undo" && tools_.active().take_back()) return;
      const LayerId source = (model_.document.*step_source)();
      if (source != model_.source_id() && model_.document.find(source)) model_.make_current(source);
      model_.said(Severity::hint, verb + ": " + qt((model_.document.*step_name)()));
      // Regions may be numbered differently afterwards.
      model_.select({});
      (model_.document.*step)();
    });
    action->setShortcuts(keys);
    bar.addAction(action);
    model_.follow(Change::history | Change::labels | Change::marks, action, [=, this] {
      const QString name = qt((model_.document.*step_name)());
      action->setEnabled(!name.isEmpty());
      action->setText(name.isEmpty() ? verb : verb + ": " + QString(name).replace("&", "&&"));
      action->setToolTip(tooltip(verb + " " + name));
    });
  };
  add("Undo", {QKeySequence("Ctrl+Z")}, &Document::undo, &Document::undo_name, &Document::undo_source);
  add("Redo", {QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")}, &Document::redo, &Document::redo_name,
      &Document::redo_source);
  menu.addSeparator();
  menu.addActions(editing_.actions());
  menu.addSeparator();
  needs_image(menu.addAction("&Copy the views", QKeySequence("Ctrl+Shift+C"), [this] {
    copy_figure(model_, files_, usual_figure(model_, *views_), usual_figure_width);
  }));
  needs_image(menu.addAction("Set the no-&data value...", [this] { ask_for_no_data(model_, files_, this); }));
  QAction* as_cine = for_patients(menu.addAction("Read the third axis as &time", [this] { opening_.open_as_cine(); }));
  model_.follow(Change::current, as_cine, [this, as_cine] {
    as_cine->setEnabled(model_.source() && model_.source()->image.size().z > 1 && model_.source()->image.frames() == 1);
  });
  menu.addSeparator();
  menu.addAction("&Preferences...", QKeySequence("Ctrl+,"), [this] { ask_for_preferences(model_, this); });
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

void MainWindow::add_preference(QMenu& menu, const QString& title, const QKeySequence& keys,
                                bool Preferences::* choice) {
  QAction* action = for_patients(menu.addAction(title, keys, [this, choice](bool on) {
    Preferences preferences = model_.preferences();
    preferences.*choice = on;
    model_.set_preferences(preferences);
  }));
  action->setCheckable(true);
  model_.follow(Change::preferences, action, [=, this] { action->setChecked(model_.preferences().*choice); });
}

void MainWindow::add_view_menu(const QList<QAction*>& comparing) {
  QMenu& view = *menuBar()->addMenu("&View");
  needs_image(view.addAction("&Fit to the views", QKeySequence("F"), [this] { views_->fit(); }));
  needs_image(view.addAction("&Go to...", QKeySequence("Ctrl+G"), [this] { ask_to_go_to(model_, this); }));
  view.setToolTipsVisible(true);
  add_plane_actions(view);
  view.addSeparator();
  view.addActions({editing_.hide_labels, editing_.next_label, editing_.previous_label});
  view.addSeparator();
  view.addActions(comparing);
  view.addSeparator();
  QAction* tags = view.addAction("DICOM &tags...", QKeySequence("Ctrl+T"),
                                 [this] { show_tags(this, *model_.source()->image.metadata().provenance); });
  model_.follow(Change::current | Change::preferences, tags, [this, tags] {
    tags->setEnabled(!model_.preferences().anonymous && model_.source() &&
                     model_.source()->image.metadata().provenance);
  });
  layers_->addAction(for_patients(tags));
  add_preference(view, "Open &PET in SUV", {}, &Preferences::pet_in_suv);
  add_preference(view, "Hide the patient's &identity", QKeySequence("Ctrl+H"), &Preferences::anonymous);
  view.addSeparator();
  for (int i = 0; const char* title : {"F&our views", "&Axial", "&Coronal", "&Sagittal", "&3D"}) {
    QAction* arrange =
        view.addAction(title, QKeySequence(QString("Ctrl+%1").arg(i)), [this, i] { views_->set_arrangement(i); });
    for_patients(needs_image(arrange));
    ++i;
  }
  view.addSeparator();
  area_->fill_menu(*view.addMenu("Pane&ls"));
}

void MainWindow::add_layer_menu() {
  QMenu& menu = *menuBar()->addMenu("&Layer");
  menu.setToolTipsVisible(true);
  menu.addActions(layers_->commands());
  layers_->addAction(
      needs_image(menu.addAction("Re&move the layer", QKeySequence("Ctrl+W"), [this] { close_layer(); })));
  layers_->actions().last()->setToolTip("Remove the layer. Undo brings a result back.");
}

void MainWindow::add_case_menu() {
  QMenu& menu = *menuBar()->addMenu("Ca&ses");
  menu.setToolTipsVisible(true);
  menu.addAction("Open a &folder of cases or results...", [this] { cases_.ask_to_open(); });
  menu.addAction("Open a &manifest...", [this] { cases_.ask_to_open_manifest(); });
  menu.addSeparator();
  menu.addActions({cases_.next, cases_.previous, cases_.accept, cases_.reject});
  menu.addSeparator();
  menu.addAction(cases_.close_list);
}

void MainWindow::add_help_menu(QToolBar& bar) {
  QMenu& help = *menuBar()->addMenu("&Help");
  QAction* search = help.addAction(icon("search"), "S&earch", QKeySequence("Ctrl+K"), [this] {
    std::vector<Finding> found;
    for (const Task* task : tasks_->tasks()) {
      found.push_back({qt(task->title), "Task > " + topic_title(task->topic), qt(task->name + " " + task->help)});
      for (const Parameter& parameter : task->parameters)
        found.back().more_words += " " + qt(parameter.title + " " + parameter.help);
      if (!model_.source()) continue;
      found.back().go = [this, task] {
        tasks_->prefer(task->name);
        area_->task_panel().reveal();
      };
      found.back().is_likely = TaskChooser::suits(*task, *model_.source());
    }
    std::ranges::copy(preset_findings(model_), std::back_inserter(found));
    ask_to_search(this, found);
  });
  search->setToolTip("Find any command, task or page of the manual (Ctrl+K).");
  bar.addAction(search);
  qobject_cast<QToolButton*>(bar.widgetForAction(search))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  help.addAction("&Manual", [this] { show_manual(this, "docs/window.md"); });
  help.addAction("&Shortcuts", QKeySequence("F1"), [this] { show_shortcuts(this); });
  help.addAction("M&odels", [this] { show_models(this); })->setToolTip("Fetch the weights of the built-in networks.");
  help.addAction("&About Tessera", [this] { show_about(this, catalogue_); });
}

void MainWindow::add_other_menus(const QList<QAction*>& registration) {
  tools_.fill_menu(*menuBar()->addMenu("T&ools"));
  QMenu& clean = *menuBar()->addMenu("&Clean up");
  clean.setToolTipsVisible(true);
  clean.addActions(cleaning_.actions());
  clean.addAction(editing_.keep_island);
  QMenu& task = *menuBar()->addMenu("&Task");
  needs_image(task.addAction("&Run", QKeySequence("Ctrl+R"), [this] { tasks_->run(); }));
  recipes_.fill_menu(*task.addMenu("Run a re&cipe"));
  task.addActions(registration);
  task.addSeparator();
  task.setToolTipsVisible(true);
  for (QAction* action : QList{measuring_.measure} + reviewing_.actions()) task.addAction(for_patients(action));
}

}  // namespace tessera::ui
