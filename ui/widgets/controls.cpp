#include "ui/widgets/controls.hpp"
#include "core/base/text.hpp"

#include <QAction>
#include <QPainter>
#include <QTextDocument>
#include <QToolButton>
#include <QWheelEvent>

namespace tessera::ui {

QStringList qt_list(const std::vector<std::string>& utf8) {
  QStringList list;
  for (const std::string& words : utf8) list << qt(words);
  return list;
}

QString tooltip(const QString& plain) { return Qt::convertFromPlainText(plain, Qt::WhiteSpaceNormal); }

QLabel* make_label(const QString& words, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(words);
  label->setProperty("role", role);
  return label;
}

QLabel* make_paragraph(const QString& words, const char* role) {
  QLabel* label = make_label(words, role);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  if (words.isEmpty()) label->hide();
  return label;
}

OneLine::OneLine(const QString& name, const char* role) {
  setObjectName(name);
  setTextFormat(Qt::PlainText);
  setProperty("role", role);
  setContentsMargins(6, 0, 6, 0);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void OneLine::paintEvent(QPaintEvent* /*event*/) {
  const QString shown = fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width());
  setToolTip(shown == text() ? "" : tooltip(text()));
  constexpr int fewest_letters = 16;
  if (shown != text() && shown.size() < fewest_letters) return;
  QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()), shown);
}

QAction* make_action(QObject* owner, const QString& title, const QString& key, const QString& help,
                     const std::function<void()>& triggered) {
  auto* action = new QAction(title, owner);
  action->setShortcut(key);
  action->setToolTip(tooltip(key.isEmpty() ? help : help + " (" + key + ")"));
  QObject::connect(action, &QAction::triggered, owner, triggered);
  return action;
}

void show_text(QLabel* label, const QString& words) {
  label->setText(words);
  label->setVisible(!words.isEmpty());
}

QPushButton* make_button(const QString& title, const QString& help, const std::function<void()>& clicked) {
  auto* button = new QPushButton(title);
  button->setObjectName(title);
  button->setToolTip(tooltip(help));
  if (clicked) QObject::connect(button, &QPushButton::clicked, button, clicked);
  return button;
}

QCheckBox* make_check(const QString& title, const QString& help, const std::function<void(bool)>& clicked) {
  auto* box = new QCheckBox(title);
  box->setObjectName(title);
  box->setToolTip(tooltip(help));
  if (clicked) QObject::connect(box, &QCheckBox::clicked, box, clicked);
  return box;
}

QComboBox* make_choice(const QStringList& items, const QString& help, const std::function<void(int)>& chosen) {
  /// A panel that is being scrolled must not change the choices that pass under the pointer.
  struct Choice : QComboBox {
    void wheelEvent(QWheelEvent* event) override { hasFocus() ? QComboBox::wheelEvent(event) : event->ignore(); }
  };
  auto* box = new Choice;
  box->setFocusPolicy(Qt::StrongFocus);
  box->addItems(items);
  box->setToolTip(tooltip(help));
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(4);
  if (chosen) QObject::connect(box, &QComboBox::activated, box, chosen);
  return box;
}

QSlider* make_slider(int maximum, const QString& help, const std::function<void(int)>& moved) {
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setMaximum(maximum);
  slider->setToolTip(tooltip(help));
  QObject::connect(slider, &QSlider::valueChanged, slider, moved);
  return slider;
}

QLineEdit* make_line(const QString& name, const QString& example, const QString& help) {
  auto* line = new QLineEdit;
  line->setObjectName(name);
  line->setPlaceholderText(example);
  line->setToolTip(tooltip(help));
  return line;
}

QTreeWidget* make_list(const char* name, const QStringList& titles) {
  auto* list = new QTreeWidget;
  list->setObjectName(name);
  list->setRootIsDecorated(false);
  list->setHeaderLabels(titles);
  return list;
}

QWidget* make_row(std::initializer_list<QWidget*> widgets) {
  auto* row = new QWidget;
  auto* layout = flush_layout<QHBoxLayout>(row);
  layout->setSpacing(6);
  for (QWidget* widget : widgets) widget ? layout->addWidget(widget) : layout->addStretch();
  return row;
}

NumberBox::NumberBox(double low, double high, const QString& help, const std::function<void(double)>& changed) {
  setLocale(QLocale::c());
  setDecimals(12);
  setRange(std::max(low, -1e15), std::min(high, 1e15));
  setStepType(AdaptiveDecimalStepType);
  setKeyboardTracking(false);
  setFocusPolicy(Qt::StrongFocus);
  setToolTip(tooltip(help));
  if (changed) connect(this, &QDoubleSpinBox::valueChanged, this, changed);
}

QSize NumberBox::sizeHint() const {
  return {fontMetrics().horizontalAdvance("-8888.8") + (buttonSymbols() == NoButtons ? 18 : 42),
          QDoubleSpinBox::sizeHint().height()};
}

QSize NumberBox::minimumSizeHint() const { return sizeHint() - QSize(buttonSymbols() == NoButtons ? 4 : 12, 0); }

void NumberBox::make_compact() {
  setButtonSymbols(NoButtons);
  setProperty("role", "compact");
}

void NumberBox::set_blank(bool blank) {
  if (std::exchange(blank_, blank) != blank) setValue(value());
}

QString NumberBox::textFromValue(double number) const {
  return blank_ ? QString() : QString::number(number, 'f', QLocale::FloatingPointShortest);
}

void NumberBox::wheelEvent(QWheelEvent* event) { hasFocus() ? QDoubleSpinBox::wheelEvent(event) : event->ignore(); }

double rounded_within(double value, Interval range) {
  const double step = std::pow(10, std::floor(std::log10(std::max(range.high - range.low, 1e-8))) - 2);
  return std::round(value / step) * step;
}

QString figure_text(double value) {
  if (std::isnan(value)) return {};
  if (value != 0 && std::abs(value) < 1e-3 && std::abs(value) >= 1e-9)
    return QString::number(QString::number(value, 'g', 3).toDouble(), 'f', QLocale::FloatingPointShortest);
  return std::abs(value) >= 1000 && std::abs(value) < 1e18 ? qt(count_text(std::llround(value)))
                                                           : QString::number(value, 'g', 4);
}

QImage as_qimage(const Picture& picture) {
  return {reinterpret_cast<const uchar*>(picture.pixels.data()), picture.width, picture.height,
          QImage::Format_ARGB32_Premultiplied};
}

QWidget* button_for(QAction* action) {
  auto* button = new QToolButton;
  button->setObjectName(action->text());
  button->setProperty("role", "command");
  button->setDefaultAction(action);
  return button;
}

}  // namespace tessera::ui
