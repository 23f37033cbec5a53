#include "ui/views/time_bar.hpp"

#include <QHBoxLayout>
#include <QPainter>
#include <QShortcut>
#include <QStyleOptionSlider>
#include <ranges>

#include "core/document/frame_edits.hpp"
#include "core/document/frames.hpp"
#include "core/image/dates.hpp"
#include "ui/theme.hpp"

namespace tessera::ui {

/// A slider with a dot over each key frame.
class FrameSlider : public QSlider {
 public:
  FrameSlider() : QSlider(Qt::Horizontal) {
    setMinimumHeight(26);
    setPageStep(1);
    setFocusPolicy(Qt::TabFocus);
  }

  void mark(std::vector<int> frames) {
    marked_ = std::move(frames);
    update();
  }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QSlider::paintEvent(event);
    QStyleOptionSlider option;
    initStyleOption(&option);
    const int handle = style()->subControlRect(QStyle::CC_Slider, &option, QStyle::SC_SliderHandle, this).width();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours::amber);
    for (const int frame : marked_)
      painter.drawEllipse(
          QPointF(handle / 2.0 + QStyle::sliderPositionFromValue(0, maximum(), frame, width() - handle), 3), 2.5, 2.5);
  }

 private:
  std::vector<int> marked_;
};

double playing_interval(const Image& image) {
  const double recorded = image.metadata().frame_ms;
  if (has_dates(image)) return 300;
  return recorded >= 4 && recorded <= 1000 ? recorded : 100;
}

TimeBar::TimeBar(Model& model)
    : model_(model),
      play_(make_button("Play", "Play the frames in a loop, at the recorded rate if that can be watched (Space).",
                        [this] { play(!ticks_.isActive()); })),
      slider_(new FrameSlider),
      own_labels_(make_check("Labels per frame",
                             "Whether the labels by hand have their own shape in each frame, or the same in all.",
                             [this](bool on) { separate_labels(on); })),
      count_(make_label()) {
  play_->setCheckable(true);
  play_->setShortcut(Qt::Key_Space);
  slider_->setObjectName("frame");
  slider_->setToolTip(
      tooltip("The frame that is shown, edited and run on. Left and Right step through them. Key frames are marked."));
  connect(slider_, &QSlider::valueChanged, this, [this](int frame) { model_.show_frame(frame); });
  count_->setObjectName("frame count");
  count_->setMinimumWidth(70);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(9, 5, 9, 5);
  layout->addWidget(play_);
  layout->addWidget(slider_, 1);
  layout->addWidget(count_);
  layout->addWidget(own_labels_);
  hide();
  for (const auto& [key, step] : {std::pair(Qt::Key_Left, -1), {Qt::Key_Right, 1}})
    new QShortcut(key, this, [this, by = step] { model_.show_frame(slider_->value() + by); });
  // The frame follows the clock, so slow drawing skips frames and keeps the rate.
  connect(&ticks_, &QTimer::timeout, this, [this] {
    if (cine())
      model_.show_frame(static_cast<int>(first_played_ + playing_.milliseconds() / playing_interval(cine()->image)));
  });
  connect(slider_, &QSlider::sliderPressed, this, [this] { play(false); });
  model.follow(Change::display | Change::current | Change::labels, this, [this] { refresh(); });
}

void TimeBar::separate_labels(bool on) {
  const Layer& labels = *model_.assigned();
  const int shown = model_.source()->display.frame;
  on ? separate_frames(model_.document, labels.id, home_frame(labels, shown))
     : unite_frames(model_.document, labels.id);
  model_.said(Severity::hint, on ? "The tools now change only the frame on show."
                                 : "This frame's labels now hold for all frames. Undo brings the others back.");
}

void TimeBar::play(bool on) {
  play_->setChecked(on);
  if (!on) return ticks_.stop();
  playing_ = {};
  first_played_ = slider_->value();
  ticks_.start(5);
}

void TimeBar::refresh() {
  const Layer* layer = cine();
  setVisible(layer != nullptr);
  if (!layer) return play(false);
  const int frame = layer->display.frame;
  const QSignalBlocker quiet(slider_);
  slider_->setMaximum(layer->image.frames() - 1);
  slider_->setValue(frame);
  const Layer* labels = model_.labels();
  const LabelFrames* frames = labels ? labels->label_frames() : nullptr;
  std::vector<int> keys;
  if (frames && frames->count() == layer->image.frames())
    std::ranges::copy(std::views::keys(frames->keys), std::back_inserter(keys));
  slider_->mark(keys);
  own_labels_->setVisible(model_.assigned() && model_.source()->image.frames() > 1);
  own_labels_->setChecked(model_.assigned() && model_.assigned()->label_frames());
  const std::vector<double>& speeds = layer->image.metadata().frame_speeds;
  const QString date =
      has_dates(layer->image) ? qt(date_text(layer->image.metadata().frame_dates[frame])) + "    " : "";
  count_->setText(speeds.size() < 2 ? date + QString("%1 / %2").arg(frame + 1).arg(layer->image.frames())
                                    : QString("%1 m/s").arg(speeds[frame]));
}

}  // namespace tessera::ui
