#include <QVBoxLayout>

#include "ui/panels/lesion_panels.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {
namespace {

QPushButton* narrow_button(const char* title, QAction* action) {
  QPushButton* button = make_button(title, {}, [action] { action->trigger(); });
  button->setToolTip(action->toolTip());
  button->setProperty("role", "narrow");
  button->setFocusPolicy(Qt::TabFocus);
  button->setObjectName(action->text());
  return button;
}

}  // namespace

QWidget* make_candidate_panel(Model& model, Reviewing& reviewing, Exports& exports) {
  QTableWidget* table = make_side_table("candidates", "From the likeliest. Click one to see it at both visits.");
  QLabel* summary = make_paragraph({}, "");
  summary->setObjectName("review summary");
  QPushButton* save = make_button("CSV", "Export the candidates with their verdicts and volumes.", [&] {
    exports.ask(NamedData(reviewing.candidates()->name, review_table(model.document, *reviewing.candidates())));
  });
  save->setProperty("role", "narrow");
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setSpacing(4);
  auto* title = new OneLine("reviewed", "note");
  layout->addWidget(title);
  layout->addWidget(table, 1);
  layout->addWidget(summary);
  layout->addWidget(make_row({narrow_button("Next", reviewing.next), narrow_button("Accept", reviewing.accept),
                              narrow_button("Reject", reviewing.reject), save}));
  QObject::connect(table, &QTableWidget::cellClicked, table, [&reviewing](int row) {
    reviewing.show(labels_present(reviewing.candidates()->statistics().sums).at(row));
  });
  model.follow(Change::current | Change::display | Change::history | Change::selection, page, [=, &model, &reviewing] {
    const Layer* candidates = reviewing.candidates();
    if (!candidates) return;
    title->setText(qt(candidates->name));
    const Table all = review_table(model.document, *candidates);
    QList<QStringList> rows;
    for (std::size_t row = 0; row < all.rows(); ++row) {
      rows.push_back({qt(all.columns[1].words[row]), QString::number(all.columns[3].values[row], 'f', 3),
                      qt(all.columns[2].words[row])});
    }
    show_rows(*table, {"Candidate", "mL", "Verdict"}, rows);
    const std::vector<double>& labels = all.columns[0].values;
    const auto current = std::ranges::find(labels, reviewing.current());
    table->setCurrentCell(current == labels.end() ? -1 : static_cast<int>(current - labels.begin()), 0);
    show_text(summary, qt(review_summary(model.document, *candidates)));
  });
  return page;
}

}  // namespace tessera::ui
