#pragma once

// Delay-and-sum at one speed, with the echoes at their true places.

#include "core/methods/soundspeed/plan.hpp"

namespace tessera::soundspeed {

/// Upright pixels, in mm across and in depth.
struct PixelGrid {
  Extent size;
  Geometry geometry;
};

/// Where a recording's echoes come from in a medium of this speed, in mm.
Rectangle field_of_view(const Recording& recording, double speed);

/// Pixels of these sides, the first centred on an area's corner, up to its far edges. Throws Error if they are too
/// many.
PixelGrid grid_over(const Rectangle& area, double width, double height);

/// How a picture is to be formed.
struct Imaging {
  double speed = nominal_speed;
  Focusing focusing{};
  PixelGrid grid{};
  bool along_lines = false;  ///< A sector is formed as in a sweep, and interpolated, which is quicker.
  bool envelope = false, iq = false, decibels = false, grey = false;  ///< The pictures that are wanted.
};

/// Of every frame. Only the stretch of the record that holds the grid's echoes is read.
Pictures form_pictures(const Recording& recording, const Imaging& imaging, Backend& backend, const Context& context);

/// Of the one frame whose `signal` the back end has loaded.
Pictures form_pictures(const Recording& recording, const Imaging& imaging, const Signal& signal, Backend& backend);

/// Every frame at the recording's own speed, on the grid of its scan: in 8 bits, or else in dB.
Image picture_of(const Recording& recording, Context& context, bool in_decibels = false);

/// Where the echo that a picture at one speed and lag shows at `place` lies in a picture at another, in mm.
Vec3 same_echo(const Recording& recording, Vec3 place, const Imaging& from, const Imaging& to);

}  // namespace tessera::soundspeed
