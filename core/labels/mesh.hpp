#pragma once

#include <stop_token>

#include "core/labels/label_image.hpp"

namespace tessera {

struct Mesh {
  std::vector<Vec3> points;                   ///< In the world.
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise from outside.
};

/// A closed, smoothed surface around each label: a surface net whose points stay within their cells.
Mesh mesh_of(const Image& labels, const std::stop_token& stop = {});

}  // namespace tessera
