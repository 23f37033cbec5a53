#pragma once

#include <QPainter>

#include "ui/views/slice_view_state.hpp"

namespace tessera::ui {

/// Draws the measurements that lie in a view. Each caption goes where it covers neither what is measured nor another.
void draw_measurements(QPainter& painter, const SliceViewState& sight);

}  // namespace tessera::ui
