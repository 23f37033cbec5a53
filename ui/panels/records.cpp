#include "ui/panels/records.hpp"
#include <QApplication>
#include <QClipboard>
#include <QDateTime>
#include <QListWidget>
#include <QVBoxLayout>
#include <ranges>
#include "core/base/text.hpp"
#include "core/task/command_line.hpp"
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
  model.changed.listen(page, [=, &model, shown = QStringList()]() mutable {
    if (const QStringList now = model.document.in_gesture() ? shown : lines(); std::exchange(shown, now) != now) {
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
    model.move_cursor(nearest_voxel(
        model.source()->image.geometry().to_world.inverse()(model.source()->measurements.at(index.row()).points[0])));
  });
  QPushButton* remove = make_button("Delete", "Remove the chosen measurement.", [list, &model] {
    std::vector<Measurement> rest = model.source()->measurements;
    rest.erase(rest.begin() + list->currentRow());
    model.document.set("Delete a measurement", model.source_id(), &Layer::measurements, rest);
  });
  return list_over(
      model, list, {remove, nullptr, make_button("Export...", "Save the measurements as CSV.", export_them)}, [&model] {
        QStringList lines;
        for (const Measurement& one : model.source() ? model.source()->measurements : std::vector<Measurement>()) {
          lines << qt(text("{} {}: {}", kind_name(one.kind), lines.size() + 1,
                           measurement_text(one, model.source()->shown_frame())));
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

PastRun record_of(const Model& model, const Task& task, const Request& request, const Arguments& used,
                  const std::string& summary) {
  const auto origin = [&](const NamedImage& named) {
    const auto& layers = model.document.layers();
    const auto layer =
        std::ranges::find(layers, named.image.buffer(), [](const Layer& one) { return one.image.buffer(); });
    std::vector<std::string> words =
        layer == layers.end() || layer->origin.empty() ? std::vector{named.name} : layer->origin;
    if (layer != layers.end() && layer->image.frames() > named.image.frames())
      words.insert(words.end(), {"--frame", std::to_string(named.image.first_frame())});
    return words;
  };
  return {.task = task.title,
          .image = model.source() ? model.source()->name : "",
          .when = QDateTime::currentDateTime().toString("yyyy-MM-dd hh:mm").toStdString(),
          .summary = summary,
          .timing = {},
          .parameters = flags_text(used),
          .command = command_line(task, request, origin)};
}

std::string timing_words(const std::vector<Run>& runs) {
  std::string words;
  for (const Run& run : runs) {
    words +=
        text("{}{} on {}", words.empty() ? "" : "; ", duration_text(run.timing.total_ms),
             run.device == Device::gpu ? run.name : text("{} CPU thread{}", run.threads, run.threads == 1 ? "" : "s"));
  }
  return words;
}

}  // namespace tessera::ui
