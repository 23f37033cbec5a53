#include "ui/widgets/banner.hpp"

#include <QStyle>

#include "ui/widgets/controls.hpp"

namespace tessera::ui {

Banner::Banner(Model& model) : words_(make_paragraph({}, "")) {
  setObjectName("banner");
  words_->setObjectName("banner text");
  words_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(12, 6, 8, 6);
  layout->addWidget(words_, 1);
  layout->addWidget(make_button("Dismiss", "Hide this message.", [this] { hide(); }), 0, Qt::AlignTop);
  hide();
  model.said.listen(this, [this](Severity severity, const QString& message) {
    if (severity == Severity::hint) return;
    QStringList lines = isHidden() ? QStringList() : words_->text().split('\n');
    if (!lines.contains(message)) lines << message;
    show_text(words_, lines.mid(std::max<qsizetype>(0, lines.size() - 5)).join('\n'));
    if (isHidden() || severity == Severity::error)
      setProperty("kind", severity == Severity::error ? "error" : "warning");
    style()->polish(this);
    show();
  });
}

}  // namespace tessera::ui
