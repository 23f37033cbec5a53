#pragma once

#include <QLabel>

#include "ui/model.hpp"

namespace tessera::ui {

/// Position, values and labels under the pointer, or at the crosshair while the pointer is elsewhere.
class Readout : public QLabel {
 public:
  explicit Readout(Model& model);

 private:
  void refresh();

  Model& model_;
  std::optional<Vec3> pointer_;
};

}  // namespace tessera::ui
