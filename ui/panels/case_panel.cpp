#include "ui/panels/case_panel.hpp"

#include <QGridLayout>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int status_role = Qt::UserRole, status_colour_role = Qt::UserRole + 1, note_role = Qt::UserRole + 2,
              thumbnail_role = Qt::UserRole + 3;

/// The thumbnail, and beside it a line each for the name, the status and the note.
class CaseCards : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
    return {120, std::max(CaseLoading::thumbnail_side, 3 * option.fontMetrics.height()) + 6};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, option.palette.highlight());
    const QRect picture(option.rect.topLeft() + QPoint(3, 3),
                        QSize(CaseLoading::thumbnail_side, CaseLoading::thumbnail_side));
    painter->fillRect(picture, colours::canvas);
    painter->setRenderHint(QPainter::SmoothPixmapTransform);
    painter->drawImage(picture, index.data(thumbnail_role).value<QImage>());
    QRect line(QPoint(picture.right() + 9, picture.top()),
               QPoint(option.rect.right() - 4, picture.top() + (option.rect.height() - 6) / 3));
    const auto write = [&](int role, QColor colour, Qt::TextElideMode mode) {
      painter->setPen(colour);
      painter->drawText(line, Qt::AlignVCenter,
                        option.fontMetrics.elidedText(index.data(role).toString(), mode, line.width()));
      line.translate(0, line.height() - 1);
    };
    write(Qt::DisplayRole, colours::ink, Qt::ElideMiddle);
    write(status_role, index.data(status_colour_role).value<QColor>(), Qt::ElideRight);
    write(note_role, colours::faint, Qt::ElideRight);
  }
};

std::pair<QString, QColor> status_of(const Cases& cases, int index) {
  const io::Case& one = cases.list()->cases[index];
  const io::Review review = cases.review(index);
  if (cases.awaited() == index) return {"Opening...", colours::faint};
  if (!cases.problem(index).isEmpty()) return {cases.problem(index), colours::red};
  if (one.scan.path.empty()) return {qt(one.remark), colours::red};
  const QString corrected = review.corrected ? ", corrected" : "";
  if (review.verdict == "accepted") return {"Accepted" + corrected, colours::green};
  if (review.verdict == "rejected") return {"Rejected" + corrected, colours::red};
  if (review.corrected) return {"Corrected", colours::amber};
  if (!one.doubt.empty()) return {"Not reliable", colours::amber};
  return {one.files.empty() ? "No labels yet" : "To review", colours::faint};
}

QString remarks_on(const Cases& cases, int index) {
  const io::Case& one = cases.list()->cases[index];
  const QString words = qt(one.doubt + "\n" + one.remark).trimmed();
  const bool is_outdated = !one.results.empty() && cases.review(index).corrected && !words.isEmpty();
  return is_outdated ? "Before it was corrected: " + words : words;
}

QPushButton* case_button(const QString& title, QAction* action) {
  QPushButton* button = make_button(title, {}, [action] { action->trigger(); });
  button->setToolTip(action->toolTip());
  button->setFocusPolicy(Qt::TabFocus);
  QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
  return button;
}

}  // namespace

CasePanel::CasePanel(Model& model, Cases& cases)
    : cases_(cases),
      tally_(make_paragraph()),
      remark_(make_paragraph()),
      list_(new QListWidget),
      note_(
          make_line("case note", "A note on this case", "It is kept with the list, and shown in a batch's summary.")) {
  tally_->setObjectName("case tally");
  list_->setObjectName("cases");
  list_->setItemDelegate(new CaseCards(list_));
  list_->setUniformItemSizes(true);
  list_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
  list_->setMinimumHeight(CaseLoading::thumbnail_side + 8);
  list_->setFocusPolicy(Qt::TabFocus);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QPushButton* forward = case_button("Save and next (J)", cases.next);
  forward->setProperty("role", "primary");
  auto* layout = new QGridLayout(this);
  layout->addWidget(tally_, 0, 0);
  layout->addWidget(make_button("Export the list...", "Save each case's status and note as CSV.",
                                [this] { table_wanted({"cases", as_table()}); }),
                    0, 1);
  layout->addWidget(list_, 1, 0, 1, 2);
  layout->setRowStretch(1, 1);
  layout->addWidget(remark_, 2, 0, 1, 2);
  layout->addWidget(note_, 3, 0, 1, 2);
  layout->addWidget(case_button("Reject", cases.reject), 4, 0);
  layout->addWidget(case_button("Accept (Y)", cases.accept), 4, 1);
  layout->addWidget(case_button("Previous", cases.previous), 5, 0);
  layout->addWidget(forward, 5, 1);
  const auto choose = [this](const QModelIndex& index) { cases_.go_to(index.row()); };
  connect(list_, &QListWidget::clicked, this, choose);
  connect(list_, &QListWidget::activated, this, choose);
  connect(list_->verticalScrollBar(), &QScrollBar::valueChanged, this, &CasePanel::want_thumbnails);
  connect(note_, &QLineEdit::editingFinished, this, &CasePanel::keep_note);
  auto* pause = new QTimer(this);
  pause->setSingleShot(true);
  pause->setInterval(500);
  connect(note_, &QLineEdit::textEdited, pause, qOverload<>(&QTimer::start));
  connect(pause, &QTimer::timeout, this, &CasePanel::keep_note);
  // The keys of the tools and of the list work again afterwards.
  connect(note_, &QLineEdit::returnPressed, note_, &QWidget::clearFocus);
  cases.list_changed.listen(this, [this] { fill(); });
  cases.leaving.listen(this, [this] { keep_note(); });
  cases.case_changed.listen(this, [this](int index) {
    show_case(index);
    show_position();
  });
  model.follow(Change::current, this, [this] { show_position(); });
}

void CasePanel::resizeEvent(QResizeEvent* /*event*/) { want_thumbnails(); }

void CasePanel::fill() {
  noted_.reset();
  list_->clear();
  if (!cases_.list()) return;
  for (const io::Case& one : cases_.list()->cases) list_->addItem(qt(one.name));
  for (int index = 0; index < list_->count(); ++index) show_case(index);
  show_position();
  QTimer::singleShot(0, this, &CasePanel::want_thumbnails);
}

void CasePanel::show_case(int index) {
  QListWidgetItem& item = *list_->item(index);
  const auto [status, colour] = status_of(cases_, index);
  const QString note = qt(cases_.review(index).note);
  // The folders of a file would push the cause out of sight.
  item.setData(status_role, QString(status).remove(QRegularExpression("(?<=^| )/[^:]*/")));
  item.setData(status_colour_role, colour);
  item.setData(note_role, note);
  item.setData(thumbnail_role, cases_.loading()->thumbnail(index));
  item.setToolTip(tooltip(QStringList{item.text(), status, note}.join('\n').trimmed()));
}

void CasePanel::show_position() {
  if (!cases_.list()) return;
  const auto shown = cases_.shown();
  const int marked_before = list_->currentRow();
  list_->setCurrentRow(cases_.awaited().value_or(shown.value_or(-1)));
  if (marked_before >= 0) show_case(marked_before);
  int judged = 0;
  for (int index = 0; index < list_->count(); ++index) judged += cases_.review(index).verdict.empty() ? 0 : 1;
  const QString place =
      shown ? QString("%1 of %2").arg(*shown + 1).arg(list_->count()) : QString("%1 cases").arg(list_->count());
  show_text(tally_, QString("%1, %2 judged").arg(place).arg(judged));
  show_text(remark_, shown ? remarks_on(cases_, *shown) : "");
  note_->setEnabled(shown.has_value());
  if (noted_ == shown) return;
  const auto before = std::exchange(noted_, shown);
  const QString typed = note_->text();
  note_->setText(shown ? qt(cases_.review(*shown).note) : "");
  if (before) cases_.set_note(*before, typed);
}

void CasePanel::keep_note() {
  if (noted_ && cases_.list()) cases_.set_note(*noted_, note_->text());
}

void CasePanel::want_thumbnails() {
  if (!cases_.list()) return;
  const int first = std::max(0, list_->indexAt({2, 2}).row());
  std::vector<int> in_sight;
  for (int index = first; index < std::min(list_->count(), first + list_->height() / CaseLoading::thumbnail_side + 1);
       ++index)
    in_sight.push_back(index);
  cases_.loading()->want_thumbnails(in_sight);
}

Table CasePanel::as_table() const {
  Table table{{{"case", {}}, {"review", {}}, {"corrected", {}}, {"note", {}}}};
  for (int index = 0; index < list_->count(); ++index) {
    const io::Review review = cases_.review(index);
    const std::array<std::string, 4> cells{cases_.list()->cases[index].name, review.verdict,
                                           review.corrected ? "yes" : "no", review.note};
    for (std::size_t column = 0; column < cells.size(); ++column)
      table.columns[column].words.push_back(cells.at(column));
  }
  return table;
}

}  // namespace tessera::ui
