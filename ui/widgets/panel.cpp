#include "ui/widgets/panel.hpp"

#include <QHBoxLayout>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>

#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// It scrolls only up and down, and so is never narrower than what it holds.
class PanelBody : public QScrollArea {
 public:
  explicit PanelBody(QWidget* contents) {
    setWidget(contents);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
  }

  QSize minimumSizeHint() const override {
    return {widget()->minimumSizeHint().width() + verticalScrollBar()->sizeHint().width(), 48};
  }

 protected:
  bool viewportEvent(QEvent* event) override {
    if (event->type() == QEvent::LayoutRequest) updateGeometry();
    return QScrollArea::viewportEvent(event);
  }
};

QToolButton* title_button(const QString& name, const char* picture, const QString& help) {
  auto* button = new QToolButton;
  button->setObjectName(name);
  button->setIcon(icon(picture));
  button->setIconSize({11, 11});
  button->setToolTip(tooltip(help));
  button->setProperty("role", "fold");
  button->setFocusPolicy(Qt::NoFocus);
  return button;
}

}  // namespace

Panel::Panel(const QString& title, QWidget* contents)
    : QDockWidget(title),
      fold_(title_button("fold " + title, "down", "Fold this panel to its title, or unfold it.")),
      body_(new PanelBody(contents)) {
  setObjectName(title + " panel");
  auto* holder = new QWidget;
  flush_layout<QVBoxLayout>(holder)->addWidget(body_);
  setWidget(holder);
  QToolButton* lift = title_button("float " + title, "float",
                                   "Make it a window of its own, or dock it again. Drag the title to move it.");
  QToolButton* shut = title_button("close " + title, "close", "Close it. View > Panels brings it back.");
  auto* bar = new QFrame;
  bar->setProperty("role", "title bar");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(6, 1, 2, 1);
  row->setSpacing(0);
  row->addWidget(fold_);
  row->addWidget(make_label(title.toUpper(), "heading"), 1);
  row->addWidget(lift);
  row->addWidget(shut);
  setTitleBarWidget(bar);
  fold_->setCheckable(true);
  connect(fold_, &QToolButton::toggled, this, &Panel::show_fold);
  connect(lift, &QToolButton::clicked, this, [this] { setFloating(!isFloating()); });
  connect(shut, &QToolButton::clicked, this, &QWidget::close);
}

void Panel::reveal() {
  set_folded(false);
  show();
  raise();
}

QMainWindow* Panel::area() const {
  return isFloating() || !isVisible() ? nullptr : qobject_cast<QMainWindow*>(parentWidget());
}

bool Panel::is_last_in_column() {
  return std::ranges::none_of(area()->findChildren<QDockWidget*>(), [this](QDockWidget* other) {
    return other != this && other->isVisible() && !other->isFloating() && other->widget()->maximumHeight() > 0 &&
           area()->dockWidgetArea(other) == area()->dockWidgetArea(this);
  });
}

void Panel::narrow_if_folded() {
  if (folded() && area() && is_last_in_column()) area()->resizeDocks({this}, {1}, Qt::Horizontal);
}

void Panel::show_fold() {
  if (folded()) unfolded_size_ = size();
  fold_->setIcon(icon(folded() ? "right" : "down"));
  body_->setVisible(!folded());
  widget()->setMaximumHeight(folded() ? 0 : QWIDGETSIZE_MAX);
  if (folded()) return narrow_if_folded();
  if (!area()) return;
  if (is_last_in_column()) area()->resizeDocks({this}, {unfolded_size_.width()}, Qt::Horizontal);
  // The column knows the panel's new limits only after this event.
  QTimer::singleShot(0, this, [this] {
    if (area()) area()->resizeDocks({this}, {std::max(unfolded_size_.height(), area()->height() / 2)}, Qt::Vertical);
  });
}

}  // namespace tessera::ui
