// Series whose motion is known.
#pragma once

#include "core/samples/phantom.hpp"

namespace tessera {

/// One beat of a left ventricle in a short-axis MR cine, 120 mm wide, starting at end-diastole. The truth has every
/// frame, with 1 for the cavity and 2 for the wall, and an ejection fraction of 51%.
Phantom heart_phantom(int frames = 20, Vec3 spacing_mm = {1.5, 1.5, 10});

struct MovingHead {
  Image series;
  std::vector<Affine> poses;  ///< From the head at rest to its place in each frame.
};

/// The head of `head_phantom` as it wanders by up to 3 mm and 3 degrees, with fresh noise in each frame.
MovingHead moving_head(int frames = 20, double spacing_mm = 3);

}  // namespace tessera
