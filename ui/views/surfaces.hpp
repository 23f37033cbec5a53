#pragma once

#include <vtkMatrix4x4.h>
#include <vtkPolyData.h>
#include <vtkSmartPointer.h>

#include "core/document/pick.hpp"

namespace tessera::ui {

/// A label's smooth surface in world coordinates.
struct Surface {
  vtkSmartPointer<vtkPolyData> mesh;
  Colour colour = 0;
};

vtkSmartPointer<vtkMatrix4x4> vtk_matrix(const Affine& affine);

/// Meshes labels, and remembers the meshes for as long as their labels stay as they are.
class SurfaceMaker {
 public:
  static constexpr std::size_t most_surfaces = 64;

  /// The surfaces of the visible labels of these layers, the largest first if there are too many.
  std::vector<Surface> surfaces_of(const std::vector<Layer>& layers, const std::stop_token& stop);

 private:
  struct Made {
    LabelSums sums;
    vtkSmartPointer<vtkPolyData> mesh;
  };

  std::map<Pick, Made> made_;
};

}  // namespace tessera::ui
