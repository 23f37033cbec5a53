// How a measurement follows the pointer. All positions lie in the plane of `view`.
#pragma once

#include "core/image/measure.hpp"

namespace tessera {

/// Shapes a new measurement, all of whose points began where the button was pressed.
void draw_out(Measurement& measurement, Vec3 to, const ViewAxes& view);

/// Whether it is a pair of diameters that has only its first so far.
bool lacks_second_diameter(const Measurement& measurement);

/// Moves one of the `defining_points`. An ellipse keeps its axes' directions, and diameters stay at right angles.
void move_point(Measurement& measurement, int point, Vec3 to, const ViewAxes& view);

}  // namespace tessera
