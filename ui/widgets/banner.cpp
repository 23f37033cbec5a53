#include "ui/widgets/banner.hpp"

#include <QEvent>
#include <QStyle>

#include "ui/widgets/controls.hpp"

namespace tessera::ui {

Banner::Banner(Model& model, QWidget* over) : QFrame(over), words_(make_paragraph({}, "")) {
  setObjectName("banner");
  words_->setObjectName("banner text");
  words_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(12, 6, 8, 6);
  layout->addWidget(words_, 1);
  layout->addWidget(make_button("Dismiss", "Hide this message.", [this] { hide(); }), 0, Qt::AlignTop);
  hide();
  over->installEventFilter(this);
  model.moved_on.listen(this, [this] { hide(); });
  model.said.listen(this, [this, &model](Severity severity, const QString& words) {
    const QString message = model.worded(words);
    if (severity == Severity::hint) return;
    QStringList lines = isHidden() ? QStringList() : words_->text().split('\n');
    if (!lines.contains(message)) lines << message;
    show_text(words_, lines.mid(std::max<qsizetype>(0, lines.size() - 5)).join('\n'));
    if (isHidden() || severity == Severity::error)
      setProperty("kind", severity == Severity::error ? "error" : "warning");
    style()->polish(this);
    show();
    place();
  });
}

void Banner::lie_over(QWidget* widget) {
  anchor_ = widget;
  widget->installEventFilter(this);
  place();
}

bool Banner::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::Move || event->type() == QEvent::Show) place();
  return false;
}

void Banner::place() {
  const QWidget* under = anchor_ && anchor_->isVisible() ? anchor_ : parentWidget();
  setGeometry({under->mapTo(parentWidget(), QPoint()),
               QSize(under->width(), std::max(heightForWidth(under->width()), minimumSizeHint().height()))});
  raise();
}

}  // namespace tessera::ui
