#pragma once

#include <QPainter>

#include "ui/views/slice_view.hpp"

namespace tessera::ui {

/// The colour that stands for an orientation in every view.
QColor orientation_colour(Orientation orientation);

/// Text that can be read on any image.
void draw_caption(QPainter& painter, const QRectF& area, int alignment, const QString& words, QColor colour);

/// Draws what lies over a slice: crosshair, seeds, title, orientation letters and scale bar.
void annotate(QPainter& painter, const Model& model, const SliceView& view);

}  // namespace tessera::ui
