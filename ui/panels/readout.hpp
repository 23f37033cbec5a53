#pragma once

#include <QLabel>

#include "io/formats/raster/degrees.hpp"
#include "ui/model.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

/// Position, values and labels under the pointer, or at the crosshair while the pointer is elsewhere.
class Readout : public OneLine {
 public:
  explicit Readout(Model& model);

 private:
  void refresh();

  Model& model_;
  std::optional<Vec3> pointer_;
  std::string system_;  ///< That of the next.
  io::Degrees degrees_{Geometry()};
};

}  // namespace tessera::ui
