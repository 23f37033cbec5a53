#pragma once

#include <QPainter>

#include "ui/views/slice_view_state.hpp"

namespace tessera::ui {

/// Ticks in mm along the top and the left of an upright picture, or along the view's edges where it passes them.
void draw_axes(QPainter& painter, const SliceViewState& sight);

}  // namespace tessera::ui
