#include "ui/panels/records.hpp"
#include <QApplication>
#include <QClipboard>
#include <QListWidget>
#include <QVBoxLayout>
#include <ranges>
#include "core/base/text.hpp"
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
                   list->clear();
                   list->addItems(now);
                   list->setCurrentRow(0);
                 }
                 row->setEnabled(!shown.isEmpty());
               });
  return page;
}

}  // namespace

QWidget* make_measurement_list(Model& model, const std::function<void()>& export_them) {
  auto* list = new QListWidget;
  list->setObjectName("measurements");
  QObject::connect(list, &QListWidget::clicked, list, [&model](const QModelIndex& index) {
    const Measurement one = model.source()->marks().measurements.at(index.row());
    model.move_cursor(nearest_voxel(model.source()->image.geometry().to_world.inverse()(one.points[0])));
    model.change_display(model.source_id(),
                         [&](Display& display) { display.frame = one.frame.value_or(display.frame); });
  });
  QPushButton* remove = make_button("Delete", "Remove the chosen measurement.", [list, &model] {
    std::vector<Measurement> rest = model.source()->marks().measurements;
    rest.erase(rest.begin() + list->currentRow());
    model.document.set("Delete a measurement", model.source_id(), &Opened::measurements, rest);
  });
  return list_over(model, list,
                   {remove, nullptr, make_button("Export...", "Save the measurements as CSV.", export_them)}, [&model] {
                     QStringList lines;
                     for (const Measurement& one :
                          model.source() ? model.source()->marks().measurements : std::vector<Measurement>()) {
                       const std::string frame = one.frame ? text(", frame {}", *one.frame + 1) : "";
                       lines << qt(text("{} {}{}: {}", kind_name(one.kind), lines.size() + 1, frame,
                                        measurement_text(one, model.source()->image)));
                     }
                     return lines;
                   });
}

QWidget* make_history_list(Model& model) {
  auto* list = new QListWidget;
  list->setObjectName("history");
  QPushButton* copy =
      make_button("Copy as a command",
                  "Copy a command line that repeats the chosen run. A layer that is in no file is given by its name.",
                  [list, &model] {
                    QApplication::clipboard()->setText(qt(model.runs.rbegin()[list->currentRow()].command));
                    model.said(Severity::hint, "Copied.");
                  });
  return list_over(model, list, {copy, nullptr}, [&model] {
    QStringList lines;
    for (const PastRun& run : std::views::reverse(model.runs))
      lines << qt(text("{}, {}\n{}: {}\n{}", run.task, run.when, run.image, run.summary, run.timing));
    return lines;
  });
}

}  // namespace tessera::ui
