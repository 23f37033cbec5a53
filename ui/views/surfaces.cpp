#include "ui/views/surfaces.hpp"

#include <vtkImageData.h>
#include <vtkSurfaceNets3D.h>
#include <vtkTransform.h>
#include <vtkTransformFilter.h>
#include <vtkTriangleMeshPointNormals.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace tessera::ui {
namespace {

/// Calls `body(voxel)` for each voxel that shows `label`.
template <class Body>
void for_each_voxel_of(const Layer& layer, Label label, const LabelSums& sums, const std::stop_token& stop, Body body) {
  const Extent size = layer.image.size();
  std::vector<Label> stored(size.x);
  for (std::int64_t row = sums.begin / size.x; row * size.x < sums.end; ++row) {
    if (stop.stop_requested()) throw Cancelled();
    read_labels(layer.image, row * size.x, size.x, stored.data());
    for (Voxel at = size.row_start(row); at.x < size.x; ++at.x) {
      if (layer.shown(stored[at.x]) == label) body(at);
    }
  }
}

/// The label as ones in its bounding box, with a margin of zeros so that its surface closes.
vtkSmartPointer<vtkImageData> cropped_mask(const Layer& layer, Label label, const LabelSums& sums,
                                           const std::stop_token& stop) {
  Voxel low{INT_MAX, INT_MAX, INT_MAX}, high;
  for_each_voxel_of(layer, label, sums, stop, [&](Voxel at) {
    low = {std::min(low.x, at.x - 1), std::min(low.y, at.y - 1), std::min(low.z, at.z - 1)};
    high = {std::max(high.x, at.x + 1), std::max(high.y, at.y + 1), std::max(high.z, at.z + 1)};
  });
  const Extent box{high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1};
  auto mask = vtkSmartPointer<vtkImageData>::New();
  mask->SetDimensions(box.x, box.y, box.z);
  mask->SetOrigin(low.x, low.y, low.z);
  mask->AllocateScalars(VTK_UNSIGNED_CHAR, 1);
  auto* voxels = static_cast<std::uint8_t*>(mask->GetScalarPointer());
  std::fill_n(voxels, box.count(), 0);
  for_each_voxel_of(layer, label, sums, stop,
                    [&](Voxel at) { voxels[box.offset({at.x - low.x, at.y - low.y, at.z - low.z})] = 1; });
  return mask;
}

vtkSmartPointer<vtkPolyData> mesh_of(vtkImageData* mask, const Affine& to_world) {
  const vtkNew<vtkSurfaceNets3D> net;
  net->SetInputData(mask);
  net->SetValue(0, 1);
  net->SetOutputMeshTypeToTriangles();
  net->SetNumberOfIterations(10);
  const vtkNew<vtkTransform> placement;
  placement->SetMatrix(vtk_matrix(to_world));
  const vtkNew<vtkTransformFilter> placed;
  placed->SetInputConnection(net->GetOutputPort());
  placed->SetTransform(placement);
  const vtkNew<vtkTriangleMeshPointNormals> shaded;
  shaded->SetInputConnection(placed->GetOutputPort());
  shaded->Update();
  auto mesh = vtkSmartPointer<vtkPolyData>::New();
  mesh->ShallowCopy(shaded->GetOutput());
  return mesh;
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
    const std::vector<LabelSums> sums = layer_sums(layer);
    std::vector<Label> labels;
    for (Label label = 1; label < sums.size(); ++label) {
      if (sums[label].voxels > 0) labels.push_back(label);
    }
    std::ranges::stable_sort(labels, std::greater(), [&](Label label) { return sums[label].voxels; });
    labels.resize(std::min(labels.size(), most_surfaces));
    for (const Label label : labels) {
      wanted.insert({layer.id, label});
      if (!layer.style(label).visible) continue;
      Made& made = made_[{layer.id, label}];
      if (made.sums != sums[label]) {
        made = {sums[label], mesh_of(cropped_mask(layer, label, sums[label], stop), layer.image.geometry().to_world)};
      }
      surfaces.push_back({made.mesh, layer.style(label).colour});
    }
  }
  std::erase_if(made_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  return surfaces;
}

}  // namespace tessera::ui
