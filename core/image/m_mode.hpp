#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// The values along a line through time, as ultrasound's M-mode shows them: a column for each frame, and rows from one
/// world position to the other, a voxel apart and interpolated linearly. Its pixels have no scale, since its axes have
/// different units. Throws Error if the line is shorter than a voxel.
Image m_mode(const Image& series, Vec3 from, Vec3 to);

}  // namespace tessera
