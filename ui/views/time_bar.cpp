#include "ui/views/time_bar.hpp"

#include <QHBoxLayout>

namespace tessera::ui {

double playing_interval(const Image& image) {
  const double recorded = image.metadata().frame_ms;
  return recorded >= 4 && recorded <= 1000 ? recorded : 100;
}

TimeBar::TimeBar(Model& model)
    : model_(model),
      play_(make_button("Play", "Play the frames in a loop, at the recorded rate if that can be watched (Space).",
                        [this] { play(!ticks_.isActive()); })),
      slider_(
          make_slider(0, "The frame that is shown, and that tasks run on.", [this](int frame) { show_frame(frame); })),
      count_(make_label()) {
  play_->setCheckable(true);
  play_->setShortcut(Qt::Key_Space);
  slider_->setObjectName("frame");
  count_->setObjectName("frame count");
  count_->setMinimumWidth(70);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(9, 5, 9, 5);
  layout->addWidget(play_);
  layout->addWidget(slider_, 1);
  layout->addWidget(count_);
  hide();
  // The frame follows the clock, so slow drawing skips frames and keeps the rate.
  connect(&ticks_, &QTimer::timeout, this, [this] {
    if (cine())
      show_frame(static_cast<int>(first_played_ + playing_.milliseconds() / playing_interval(cine()->image)) %
                 cine()->image.frames());
  });
  connect(slider_, &QSlider::sliderPressed, this, [this] { play(false); });
  model.follow(Change::display | Change::current, this, [this] { refresh(); });
}

void TimeBar::show_frame(int frame) {
  if (cine()) model_.change_display(cine()->id, [&](Display& display) { display.frame = frame; });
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
  const std::vector<double>& speeds = layer->image.metadata().frame_speeds;
  count_->setText(speeds.empty() ? QString("%1 / %2").arg(frame + 1).arg(layer->image.frames())
                                 : QString("%1 m/s").arg(speeds[frame]));
}

}  // namespace tessera::ui
