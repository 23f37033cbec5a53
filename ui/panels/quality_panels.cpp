#include "ui/panels/quality_panels.hpp"

#include <QHeaderView>

#include "core/document/picture_quality.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {
namespace {

/// A tab that works out what it shows only while it can be seen.
class LivePage : public QWidget {
 public:
  LivePage(Model& model, std::function<void()> refresh) : model_(model), refresh_(std::move(refresh)) {
    model.follow(Change::current | Change::display | Change::marks, this, [this] { showEvent(nullptr); });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    if (isVisible() && model_.source()) refresh_();
  }

 private:
  const Model& model_;
  std::function<void()> refresh_;
};

QString quality_hint(const Model& model, const Table& table) {
  const Layer* corrected = corrected_picture(model.family());
  if (table.rows() == 0)
    return "Click on a wire with the Target tool (O) for its widths at -6 dB. For contrast, draw an ellipse (0) in a "
           "lesion, and then one in its background.";
  if (!corrected) return "Run Speed of sound or Beamform, to see these after the speed is corrected too.";
  return qt("Before: " + focusing_text(*model.source()) + ". After: " + focusing_text(*corrected) + ".");
}

}  // namespace

QWidget* make_profile_panel(Model& model, Exports& exports) {
  auto* plot = new Plot;
  plot->setObjectName("line profile");
  const auto profile = [&model] { return ruler_profile(model.family(), *model.current()); };
  auto* page = new LivePage(model, [=] {
    const Table table = profile();
    table.rows() > 0 ? plot->show_curve(table, Plot::Scale::shared) : plot->hide();
  });
  auto* layout = new QVBoxLayout(page);
  layout->addWidget(plot);
  layout->addWidget(make_paragraph("Along the last ruler, in the chosen layer."));
  layout->addStretch();
  layout->addWidget(make_row({nullptr, make_button("Export the profile...", "Save it as CSV.",
                                                   [=, &exports] { exports.ask(NamedData("profile", profile())); })}));
  return page;
}

QWidget* make_quality_panel(Model& model, Exports& exports) {
  QTableWidget* rows = make_side_table("quality", "Ellipses count in pairs: the first against the second.");
  rows->horizontalHeader()->setStretchLastSection(false);
  QLabel* hint = make_paragraph();
  hint->setObjectName("quality hint");
  QPushButton* save = make_button("Export the table...", "Save it as CSV.",
                                  [&] { exports.ask(NamedData("quality", quality_table(model.family()))); });
  auto* page = new LivePage(model, [=, &model] {
    const Table table = quality_table(model.family());
    QStringList titles;
    QList<QStringList> cells(static_cast<qsizetype>(table.rows()));
    for (const Column& column : table.columns) {
      titles << qt(column.title).replace(0, 1, qt(column.title)[0].toUpper());
      for (int row = 0; row < cells.size(); ++row)
        cells[row] << (!column.words.empty()            ? qt(column.words[row])
                       : std::isnan(column.values[row]) ? ""
                                                        : QString::number(column.values[row], 'f', 2));
    }
    show_rows(*rows, titles, cells);
    rows->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    save->setEnabled(table.rows() > 0);
    show_text(hint, quality_hint(model, table));
  });
  auto* layout = new QVBoxLayout(page);
  layout->addWidget(rows, 1);
  layout->addWidget(hint);
  layout->addWidget(
      make_row({nullptr, save,
                make_button("Report...", "Save one PDF with the pictures, the speed, the lag and this table.",
                            [&] { exports.ask(model.source(), Exports::First::report); })}));
  return page;
}

}  // namespace tessera::ui
