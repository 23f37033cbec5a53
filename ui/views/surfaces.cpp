#include "ui/views/surfaces.hpp"

#include <vtkCellArray.h>
#include <vtkFloatArray.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkTriangleMeshPointNormals.h>
#include <vtkTypeInt32Array.h>
#include <algorithm>

#include "core/labels/mesh.hpp"

namespace tessera::ui {
namespace {

/// A copy for VTK, with normals to shade it by.
vtkSmartPointer<vtkPolyData> shaded(const Mesh& mesh) {
  const vtkNew<vtkFloatArray> coordinates;
  coordinates->SetNumberOfComponents(3);
  coordinates->SetNumberOfTuples(std::ssize(mesh.points));
  std::memcpy(coordinates->GetPointer(0), mesh.points.data(), mesh.points.size() * sizeof mesh.points[0]);
  const vtkNew<vtkPoints> points;
  points->SetData(coordinates);

  const vtkNew<vtkTypeInt32Array> corners;
  corners->SetNumberOfValues(3 * std::ssize(mesh.triangles));
  std::memcpy(corners->GetPointer(0), mesh.triangles.data(), mesh.triangles.size() * sizeof mesh.triangles[0]);
  const vtkNew<vtkCellArray> triangles;
  triangles->SetData(3, corners);

  const vtkNew<vtkPolyData> plain;
  plain->SetPoints(points);
  plain->SetPolys(triangles);
  const vtkNew<vtkTriangleMeshPointNormals> normals;
  normals->SetInputData(plain);
  normals->Update();
  return normals->GetOutput();
}

}  // namespace

vtkSmartPointer<vtkMatrix4x4> vtk_matrix(const Affine& affine) {
  auto matrix = vtkSmartPointer<vtkMatrix4x4>::New();
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) matrix->SetElement(row, column, affine.axes[column][row]);
    matrix->SetElement(row, 3, affine.origin[row]);
  }
  return matrix;
}

std::vector<Surface> SurfaceMaker::surfaces_of(const std::vector<Layer>& layers, const std::stop_token& stop) {
  std::vector<Surface> surfaces;
  Selection wanted;
  for (const Layer& layer : layers) {
    const SumsByLabel sums = layer_sums(layer);
    std::vector<Label> labels = labels_present(sums);
    std::ranges::stable_sort(labels, std::greater(), [&](Label label) { return sums.of(label).voxels; });
    labels.resize(std::min(labels.size(), most_surfaces));
    for (const Label label : labels) {
      wanted.insert({layer.id, label});
      if (!layer.style(label).visible) continue;
      Made& made = made_[{layer.id, label}];
      if (made.sums != sums.of(label)) {
        const auto inside = [label, shown = layer.shown()](Label stored) { return shown(stored) == label; };
        made = {sums.of(label), shaded(mesh_of(layer.image, inside, sums.of(label), stop))};
      }
      surfaces.push_back({made.mesh, layer.style(label).colour});
    }
  }
  std::erase_if(made_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  return surfaces;
}

}  // namespace tessera::ui
