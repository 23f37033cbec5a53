#pragma once

#include <QTimer>
#include <QWidget>

#include "core/base/stopwatch.hpp"
#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// Chooses and plays the frames of the topmost image that has several; hidden while there is none.
class TimeBar : public QWidget {
 public:
  explicit TimeBar(Model& model);

 private:
  const Layer* cine() const;
  void show_frame(int frame);
  void play(bool on);
  void refresh();

  Model& model_;
  QPushButton* play_;
  QSlider* slider_;
  QLabel* count_;
  QTimer ticks_;
  Stopwatch playing_;
  int first_played_ = 0;
};

}  // namespace tessera::ui
