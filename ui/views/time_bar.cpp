#include "ui/views/time_bar.hpp"

namespace tessera::ui {

TimeBar::TimeBar(Model& model) {
  QSlider* slider = make_slider(0, "The frame that is shown, and that tasks run on.", [&model](int frame) {
    model.change_display(model.source_id(), [&](Display& display) { display.frame = frame; });
  });
  slider->setObjectName("frame");
  QLabel* count = make_label();
  count->setMinimumWidth(70);
  auto* layout = new QHBoxLayout(this);
  layout->addWidget(make_label("Frame", "note"));
  layout->addWidget(slider, 1);
  layout->addWidget(count);
  hide();
  model.changed.listen(this, [=, this, &model] {
    const Layer* source = model.source();
    setVisible(source && source->image.frames() > 1);
    if (isHidden()) return;
    const QSignalBlocker quiet(slider);
    slider->setMaximum(source->image.frames() - 1);
    slider->setValue(source->display.frame);
    count->setText(QString("%1 / %2").arg(source->display.frame + 1).arg(source->image.frames()));
  });
}

}  // namespace tessera::ui
