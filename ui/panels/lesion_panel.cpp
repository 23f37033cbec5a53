#include <QMenu>
#include <QVBoxLayout>

#include "core/base/text.hpp"
#include "core/document/lesion_visits.hpp"
#include "core/labels/lesions.hpp"
#include "ui/panels/lesion_panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {
namespace {

QString axes_text(const LesionSize& size) {
  return size.parts == 0 ? "" : qt(text("{:.1f} × {:.1f}", size.long_axis, size.short_axis));
}

void show_sheet(QTableWidget& table, const LesionSheet& sheet) {
  QList<QStringList> rows;
  for (const LesionCourse& one : sheet.courses) {
    const bool has_usual_name = one.name == one.lesion.identifier();
    const QString name = has_usual_name && sheet.has_two_visits ? QString::number(one.lesion.number) : qt(one.name);
    const QString volume = std::isnan(one.sizes[0].volume_ml) ? "" : QString::number(one.sizes[0].volume_ml, 'g', 4);
    rows.push_back({name, axes_text(one.sizes[0]), sheet.has_two_visits ? axes_text(one.sizes[1]) : volume,
                    qt(sheet.has_two_visits ? one.change_text() : one.lesion.label)});
  }
  show_rows(table,
            sheet.has_two_visits ? QStringList{"", "First, mm", "Second, mm", "Change"}
                                 : QStringList{"Lesion", "Axes, mm", "mL", "Label"},
            rows);
}

std::array<std::string, 2> names_of_visits(const Model& model, const FollowUp& follow_up) {
  const Layer* second = model.document.find(follow_up.visits[1]);
  return {model.document.find(follow_up.visits[0])->name, second ? second->name : ""};
}

Table table_on_show(const Model& model) {
  const FollowUp follow_up = model.follow_up().value();
  return lesion_table(follow_up.sheet, names_of_visits(model, follow_up), follow_up.warnings);
}

/// Goes to the visit of a cell's column, or else to the one on show, as far as the lesion was measured there.
void go_to_lesion(Model& model, int row, int column) {
  const FollowUp follow_up = model.follow_up().value();
  const LesionCourse& course = follow_up.sheet.courses.at(row);
  int visit = column == 1 || column == 2 ? column - 1 : follow_up.visits[1] == model.source_id() ? 1 : 0;
  if (course.sizes.at(visit).parts == 0) visit = 1 - visit;
  model.later_visit = follow_up.visits[1];
  if (follow_up.visits.at(visit) != model.source_id()) model.make_current(follow_up.visits.at(visit));
  model.navigation.set_turn({});
  model.navigation.go_to(course.sizes.at(visit).centre);
}

QPushButton* export_button(Model& model, Exports& exports) {
  QPushButton* button = make_button("Export", "Save the table, a report with it, or this visit's DICOM report.");
  auto* menu = new QMenu(button);
  menu->addAction("Table (CSV)...", [&] { exports.ask(NamedData("lesions", table_on_show(model))); });
  menu->addAction("Report (PDF)...", [&] { exports.ask(model.source(), Exports::First::report); });
  QAction* dicom = menu->addAction("This visit as a DICOM report (TID 1500)...",
                                   [&] { exports.ask(model.source(), Exports::First::dicom_report); });
  model.follow(Change::current, dicom,
               [dicom, &model] { dicom->setEnabled(model.source() && model.source()->image.metadata().provenance); });
  button->setMenu(menu);
  return button;
}

}  // namespace

QWidget* make_lesion_panel(Model& model, Measuring& measuring, Exports& exports) {
  QTableWidget* table = make_side_table(
      "lesions table", "The long and short axis of each lesion. Click a size to see its calipers at that visit.");
  QLabel* summary = make_paragraph({}, "");
  summary->setObjectName("sum of diameters");
  QLabel* outdated = make_paragraph({}, "warning");
  outdated->setObjectName("lesions outdated");
  QPushButton* again =
      make_button("Update", "Measure the labels again. Calipers on unchanged lesions stay as you left them.",
                  [&measuring] { measuring.measure->trigger(); });
  QPushButton* large = make_button("Large", "Open the table with all its columns, in a window of its own.",
                                   [=, &model] { open_large_table(table->window(), "Lesions", table_on_show(model)); });
  large->setObjectName("large lesion table");
  QPushButton* save = export_button(model, exports);
  for (QPushButton* button : {again, large, save}) button->setProperty("role", "narrow");
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setSpacing(4);
  auto* visits = new OneLine("visits", "note");
  layout->addWidget(visits);
  layout->addWidget(table, 1);
  for (QWidget* widget : std::array<QWidget*, 3>{summary, outdated, make_row({again, large, save})})
    layout->addWidget(widget);
  QObject::connect(table, &QTableWidget::cellClicked, table,
                   [&model](int row, int column) { go_to_lesion(model, row, column); });
  model.follow(Change::current | Change::display | Change::history | Change::marks, page, [=, &model] {
    const auto follow_up = model.follow_up();
    if (!follow_up) return;
    show_sheet(*table, follow_up->sheet);
    const auto [first, second] = names_of_visits(model, *follow_up);
    visits->setText(qt(second.empty() ? first : first + " to " + second));
    const bool holds = follow_up->outdated.empty();
    show_text(summary, holds ? qt(follow_up->sheet.summary() + ".") : "");
    show_text(outdated, holds ? qt_list(follow_up->warnings).join('\n') : qt(follow_up->outdated + " Press Update."));
    for (QWidget* widget : {large, save}) widget->setEnabled(holds);
  });
  return page;
}

}  // namespace tessera::ui
