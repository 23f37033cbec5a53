#pragma once

#include <QWidget>

#include "ui/model.hpp"

namespace tessera::ui {

/// Moves the crosshair to a place that is typed: in degrees, in the image's coordinates, or as an index.
void ask_to_go_to(Model& model, QWidget* window);

}  // namespace tessera::ui
