#pragma once

#include <QPainter>

#include "ui/model.hpp"
#include "ui/views/slice_view_state.hpp"

namespace tessera::ui {

/// The colour that stands for an orientation in every view.
QColor orientation_colour(Orientation orientation);

/// The name of a map's coordinate system, with its EPSG code.
QString system_name(const Geometry& geometry);

/// The largest of 1, 2 and 5 times a power of ten that is no more than this.
double round_length(double most);

/// Text that can be read on any image.
void draw_caption(QPainter& painter, const QRectF& area, int alignment, const QString& words, QColor colour);

/// Where the slice of another view cuts this one, as a line of length 1 from the crosshair.
QLineF crosshair_line(const SliceViewState& sight, Orientation other);

/// What is drawn over a slice besides its measurements, colour bar and scale bar.
struct Dressing {
  bool crosshair = true;
  bool captions = true;   ///< The title, the directions' letters and the window.
  bool cursor = false;    ///< In 2D, where there is no crosshair: a small mark in its place.
  bool identity = false;  ///< The patient's name and the date.
  MarksInUse marks{};
};

void annotate(QPainter& painter, const SliceViewState& sight, const Dressing& dressing);

}  // namespace tessera::ui
