#pragma once

// Small controls in the window's manner. Every one takes a tooltip, and no text is ever read as markup.

#include <QBoxLayout>
#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <functional>
#include <string>
#include <vector>

#include <QComboBox>
#include <QLineEdit>
#include <QTreeWidget>
#include "core/image/image.hpp"
#include "core/view/picture.hpp"

namespace tessera::ui {

inline QString qt(const std::string& utf8) { return QString::fromStdString(utf8); }
QStringList qt_list(const std::vector<std::string>& utf8);

/// Plain text as a tooltip that wraps.
QString tooltip(const QString& plain);

/// `role` is one of those in resources/theme.qss.
QLabel* make_label(const QString& words = {}, const char* role = "");
/// A label that wraps, and hides itself while it is empty if it is set through `show_text`.
QLabel* make_paragraph(const QString& words = {}, const char* role = "note");
void show_text(QLabel* label, const QString& words);

QPushButton* make_button(const QString& title, const QString& help, const std::function<void()>& clicked = {});
/// `key` may be empty.
QAction* make_action(QObject* owner, const QString& title, const QString& key, const QString& help,
                     const std::function<void()>& triggered);
/// A button of the tool bar that does what an action does.
QWidget* button_for(QAction* action);
/// `clicked` and `moved` are called only for the user's changes, as long as code uses `set_quietly`.
QCheckBox* make_check(const QString& title, const QString& help, const std::function<void(bool)>& clicked = {});
QComboBox* make_choice(const QStringList& items, const QString& help, const std::function<void(int)>& chosen = {});
QSlider* make_slider(int maximum, const QString& help, const std::function<void(int)>& moved);

/// A line to type in, which shows `example` while it is empty.
QLineEdit* make_line(const QString& name, const QString& example, const QString& help);

/// A flat list with a column for each title.
QTreeWidget* make_list(const char* name, const QStringList& titles);

template <class Control, class Value>
void set_quietly(Control* control, Value value) {
  const QSignalBlocker quiet(control);
  control->setValue(value);
}

/// Gives a widget a layout without margins.
template <class Layout>
Layout* flush_layout(QWidget* widget) {
  auto* layout = new Layout(widget);
  layout->setContentsMargins({});
  return layout;
}

/// Widgets side by side; a null one is a stretch.
QWidget* make_row(std::initializer_list<QWidget*> widgets);

/// A label of one line that takes what room is left, ends in dots if that is too little, and then has a tooltip.
/// With room for only a word or two it stays blank.
class OneLine : public QLabel {
 public:
  explicit OneLine(const QString& name = {}, const char* role = "");

  QSize minimumSizeHint() const override { return {0, fontMetrics().height()}; }

 protected:
  void paintEvent(QPaintEvent* event) override;
};

/// A spin box for numbers of any size, shown without trailing zeros.
class NumberBox : public QDoubleSpinBox {
 public:
  NumberBox(double low, double high, const QString& help, const std::function<void(double)>& changed = {});

  /// A blank box hides its value, which is not in use.
  void set_blank(bool blank);
  bool is_blank() const { return blank_; }

  /// Narrower, and without its arrows.
  void make_compact();
  QString textFromValue(double number) const override;
  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 protected:
  /// Only once it has the focus, so that scrolling a panel changes nothing.
  void wheelEvent(QWheelEvent* event) override;

 private:
  bool blank_ = false;
};

/// A value without the digits that are finer than a thousandth of the range, which nobody sets by eye.
double rounded_within(double value, Interval range);

/// Four digits, or all that are before the point. Nothing for NaN.
QString figure_text(double value);

/// Shares the picture's pixels.
QImage as_qimage(const Picture& picture);

}  // namespace tessera::ui
