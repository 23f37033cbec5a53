// The line where a wiped image ends, and the handle by which it is dragged.
#pragma once

#include <QPainter>

#include "ui/views/slice_view_state.hpp"

namespace tessera::ui {

void draw_wipe(QPainter& painter, const SliceViewState& sight);

/// The layer whose wipe a press there takes hold of, or null: by its handle, or with `whole_line` anywhere on it.
const Layer* wipe_at(const SliceViewState& sight, QPointF position, bool whole_line);

}  // namespace tessera::ui
