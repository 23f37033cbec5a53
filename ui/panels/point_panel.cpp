#include "ui/panels/point_panel.hpp"

#include <QGridLayout>
#include <QScrollArea>

#include "core/labels/points.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

class PointPanel : public QWidget {
 public:
  PointPanel(Model& model, Checking& checking, Exports& exports)
      : model_(model),
        checking_(checking),
        progress_(make_paragraph({}, "")),
        classes_(new QScrollArea),
        start_(button("Label the points", "Go to the first point that has no class, with the map out of sight.",
                      [this] { checking_.step(0); })),
        steps_(
            make_row({button("Back", "Go to the point before.", [this] { checking_.step(-1); }),
                      button("Skip", "Go to the next point. One that is left without a class may bias the estimates.",
                             [this] { checking_.step(1); }),
                      button("Other...", "Give the point a class that is not listed.", [this] { ask_for_class(); })})),
        estimate_(button("Estimate",
                         "Show the map again, and estimate its accuracy and areas from the labelled points.", [this] {
                           checking_.finish();
                           checking_.estimate_wanted();
                         })) {
    progress_->setObjectName("points labelled");
    start_->setProperty("role", "primary");
    classes_->setWidgetResizable(true);
    classes_->setFrameShape(QFrame::NoFrame);
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(4);
    layout->addWidget(progress_);
    layout->addWidget(start_);
    layout->addWidget(classes_, 1);
    layout->addWidget(steps_);
    layout->addWidget(make_row({estimate_, button("Export...", "Save the points with their classes.",
                                                  [this, &exports] { exports.ask(checking_.sample()); })}));
    model.follow(Change::current | Change::display | Change::history | Change::selection | Change::labels, this,
                 [this] { refresh(); });
  }

 private:
  static QPushButton* button(const QString& title, const QString& help, const std::function<void()>& clicked) {
    QPushButton* made = make_button(title, help, clicked);
    made->setProperty("role", "narrow");
    made->setFocusPolicy(Qt::TabFocus);
    return made;
  }

  void ask_for_class() {
    ask_for_text(window(), "The point's class", {}, [this](const QString& name) {
      if (!name.trimmed().isEmpty() && checking_.current()) checking_.label(name.trimmed().toStdString());
    });
  }

  void list_classes(const std::vector<LabelStyle>& classes) {
    auto* page = new QWidget;
    auto* grid = flush_layout<QGridLayout>(page);
    grid->setSpacing(3);
    for (int place = 0; const LabelStyle& style : classes) {
      const QString key = place < 9 ? QString("Alt+%1").arg(place + 1) : "";
      QPushButton* choice =
          button(qt(style.name).replace("&", "&&"), QString("The point is truly %1. %2").arg(qt(style.name), key),
                 [this, name = style.name] { checking_.label(name); });
      choice->setObjectName("truly " + qt(style.name));
      choice->setIcon(swatch(QColor(style.colour)));
      choice->setShortcut(key);
      choice->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
      const int columns = classes.size() > 4 ? 2 : 1;
      grid->addWidget(choice, place / columns, place % columns);
      ++place;
    }
    grid->setRowStretch(grid->rowCount(), 1);
    if (QWidget* old = classes_->takeWidget()) old->deleteLater();
    classes_->setWidget(page);
  }

  void refresh() {
    const Layer* sample = checking_.sample();
    if (!sample) return;
    const std::vector<LabelStyle> classes = classes_to_choose(model_.document, *sample);
    if (std::exchange(listed_, classes) != classes) list_classes(classes);
    const std::vector<std::string> labels = sample_labels(*sample->attributes());
    const auto labelled = std::ssize(labels) - std::ranges::count(labels, "");
    const auto point = checking_.current();
    QString words = QString("%1 of %2 points have their class.").arg(labelled).arg(labels.size());
    if (point)
      words += labels[*point].empty() ? QString(" What is point %1?").arg(*point + 1)
                                      : QString(" Point %1 is %2.").arg(*point + 1).arg(qt(labels[*point]));
    show_text(progress_, words);
    start_->setVisible(!point);
    steps_->setVisible(point.has_value());
    if (classes_->widget()) classes_->widget()->setVisible(point.has_value());
    estimate_->setEnabled(labelled > 0);
  }

  Model& model_;
  Checking& checking_;
  QLabel* progress_;
  QScrollArea* classes_;
  QPushButton* start_;
  QWidget* steps_;
  QPushButton* estimate_;
  std::vector<LabelStyle> listed_;
};

}  // namespace

QWidget* make_point_panel(Model& model, Checking& checking, Exports& exports) {
  return new PointPanel(model, checking, exports);
}

}  // namespace tessera::ui
