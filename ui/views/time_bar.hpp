#pragma once

#include <QTimer>
#include <QWidget>

#include "core/base/stopwatch.hpp"
#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

class FrameSlider;

/// The recorded time between frames in ms, unless that is unknown, or too quick or too slow to watch.
double playing_interval(const Image& image);

/// Chooses and plays the frames of the model's cine; hidden while there is none.
class TimeBar : public QWidget {
 public:
  explicit TimeBar(Model& model);

 private:
  const Layer* cine() const { return model_.cine(); }
  void separate_labels(bool on);
  void play(bool on);
  void refresh();

  Model& model_;
  QPushButton* play_;
  FrameSlider* slider_;
  QCheckBox* own_labels_;
  QLabel* count_;
  QTimer ticks_;
  Stopwatch playing_;
  int first_played_ = 0;
};

}  // namespace tessera::ui
