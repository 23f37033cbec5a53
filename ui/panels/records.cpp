#include "ui/panels/records.hpp"
#include <QApplication>
#include <QClipboard>
#include <QListWidget>
#include <QVBoxLayout>
#include <ranges>
#include "core/base/text.hpp"
#include "core/document/placement.hpp"
#include "core/document/readings.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// A list that follows `lines()`, over buttons that need a line to be chosen.
QWidget* list_over(Model& model, QListWidget* list, std::initializer_list<QWidget*> buttons,
                   const std::function<QStringList()>& lines) {
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  QWidget* row = make_row(buttons);
  list->setWordWrap(true);
  list->setSpacing(3);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  layout->addWidget(list);
  layout->addWidget(row);
  model.follow(Change::history | Change::current | Change::display | Change::runs, page,
               [=, &model, shown = QStringList()]() mutable {
                 if (const QStringList now = model.document.in_gesture() ? shown : lines();
                     std::exchange(shown, now) != now) {
                   // A list that keeps its length has only been edited.
                   const int chosen = now.size() == list->count() ? list->currentRow() : 0;
                   list->clear();
                   list->addItems(now);
                   list->setCurrentRow(chosen);
                 }
                 row->setEnabled(!shown.isEmpty());
               });
  return page;
}

void jump_to(Model& model, const Measurement& one) {
  const std::vector<const Layer*> family = model.family();
  const Layer* layer = layer_under(one, family);
  const Vec3 place = one.kind == Measurement::Kind::ruler || one.kind == Measurement::Kind::diameters
                         ? (one.points[0] + one.points[1]) * 0.5
                         : one.points[0];
  model.navigation.set_turn(one.turn);
  model.navigation.move_cursor_to(layer ? crosshair_for(*layer, place) : place);
  model.navigation.centre_on_cursor();
  if (layer) model.set_visible(layer->id, true);
  const Layer& timekeeper = timekeeper_of(one, family);
  if (one.frame && *one.frame < timekeeper.image.frames())
    model.change_display(timekeeper.id, [&](Display& display) { display.frame = *one.frame; });
}

void ask_to_rename(Model& model, int row, QWidget* window) {
  const Measurement before = model.source()->marks().measurements.at(row);
  ask_for_text(window, "Name", qt(before.name), [&model, row, before](const QString& name) {
    std::vector<Measurement> all = model.source() ? model.source()->marks().measurements : std::vector<Measurement>();
    if (row >= std::ssize(all) || all[row] != before) return;
    all[row].name = name.toStdString();
    model.document.set("Name a measurement", model.source_id(), &Opened::measurements, all);
  });
}

}  // namespace

QWidget* make_measurement_list(Model& model, const std::function<void()>& export_them) {
  auto* list = new QListWidget;
  list->setObjectName("measurements");
  const auto rename = [list, &model] { ask_to_rename(model, list->currentRow(), list->window()); };
  QObject::connect(list, &QListWidget::doubleClicked, list, rename);
  QObject::connect(list, &QListWidget::clicked, list, [&model](const QModelIndex& index) {
    jump_to(model, model.source()->marks().measurements.at(index.row()));
  });
  QPushButton* remove = make_button("Delete", "Remove the chosen measurement.", [list, &model] {
    std::vector<Measurement> rest = model.source()->marks().measurements;
    rest.erase(rest.begin() + list->currentRow());
    model.document.set("Delete a measurement", model.source_id(), &Opened::measurements, rest);
  });
  const auto lines = [&model] {
    QStringList all;
    for (const Reading& reading : readings_of(model.family())) all << qt(reading_text(reading));
    return all;
  };
  return list_over(model, list,
                   {make_button("Name...", "Name the chosen measurement, or change a text.", rename), remove, nullptr,
                    make_button("Export...", "Save the measurements to a file.", export_them)},
                   lines);
}

QWidget* make_history_list(Model& model, const std::function<void()>& copy_as_python,
                           const std::function<void()>& save_as_recipe) {
  auto* list = new QListWidget;
  list->setObjectName("history");
  QPushButton* copy =
      make_button("Copy as a command",
                  "Copy a command line that repeats the chosen run. A layer that is in no file is given by its name.",
                  [list, &model] {
                    QApplication::clipboard()->setText(qt(model.runs.rbegin()[list->currentRow()].command));
                    model.said(Severity::hint, "Copied.");
                  });
  auto* buttons = new QWidget;
  auto* grid = flush_layout<QGridLayout>(buttons);
  grid->addWidget(copy, 0, 0);
  grid->addWidget(
      make_button("Copy as Python", "Copy a script that makes all the present results again.", copy_as_python), 1, 0);
  grid->addWidget(
      make_button("Save as a recipe...", "Save the runs behind the present results, to repeat them on any images.",
                  save_as_recipe),
      2, 0);
  return list_over(model, list, {buttons}, [&model] {
    QStringList lines;
    for (const PastRun& run : std::views::reverse(model.runs)) {
      const Layer* image = model.document.find(run.source);
      lines << qt(
          text("{}, {}\n{}: {}\n{}", run.task, run.when, image ? image->name : run.image, run.summary, run.timing));
      for (const std::string& warning : run.warnings) lines.back() += "\n" + qt(warning);
    }
    return lines;
  });
}

}  // namespace tessera::ui
