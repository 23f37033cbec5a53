#pragma once

#include "core/methods/strokes/drawing.hpp"

namespace tessera::strokes {

/// The cells that the walk is worked out on. Each is a block of voxels.
struct Grid {
  Box box;                ///< The voxels that it covers.
  Voxel factor{1, 1, 1};  ///< How many of them a cell has along each axis.
  Extent size;

  /// For a voxel of the image. The cell lies outside the grid if the voxel does.
  TESSERA_HD Voxel cell_of(Voxel at) const {
    Voxel cell = box.inner(at);
    for (int axis = 0; axis < 3; ++axis) cell[axis] = cell[axis] < 0 ? -1 : cell[axis] / factor[axis];
    return cell;
  }
  TESSERA_HD Voxel first_voxel(Voxel cell) const {
    return box.outer({cell.x * factor.x, cell.y * factor.y, cell.z * factor.z});
  }
  bool operator==(const Grid&) const = default;
};

/// Where objects are looked for, given the box of their strokes, the image's size and the sides of a voxel.
Box search_box(Box strokes, Extent size, Vec3 sides);

/// A grid around the strokes, or with no background over the whole image. It is as fine as its size allows: a small
/// lesion is worked on voxel by voxel, and an abdomen at about 3 mm.
Grid grid_for(const Drawing& drawing, const Image& image);

/// One that reaches further by half of this one's longest side, for an object that it has cut off.
Grid widened(const Grid& grid, const Image& image);

/// The objects are numbered from 1 in the order of their labels, and the background is 0.
using Object = std::uint8_t;
constexpr Object unmarked = 255;

/// The label of each object, with 0 for the background. Throws Error if there are too many.
std::vector<Label> labels_by_object(const Drawing& drawing);

struct Mark {
  int cell;
  Object object;

  bool operator==(const Mark&) const = default;
};

/// The cells that strokes touch, each with the object that has most voxels in it.
std::vector<Mark> marks_on(const Grid& grid, const Drawing& drawing, Extent image_size);

}  // namespace tessera::strokes
