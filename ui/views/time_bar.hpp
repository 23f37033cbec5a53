#pragma once

#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// Chooses the frame of an image that has several; hidden otherwise.
class TimeBar : public QWidget {
 public:
  explicit TimeBar(Model& model);
};

}  // namespace tessera::ui
