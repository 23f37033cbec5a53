#pragma once

#include "ui/workflows/checking.hpp"
#include "ui/workflows/exports.hpp"

namespace tessera::ui {

/// A button for each class, by which the points of a sample are labelled one after another.
QWidget* make_point_panel(Model& model, Checking& checking, Exports& exports);

}  // namespace tessera::ui
