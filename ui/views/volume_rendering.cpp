#include "ui/views/volume_rendering.hpp"
#include <vtkAutoInit.h>
#include <vtkColorTransferFunction.h>
#include <vtkDataArray.h>
#include <vtkGPUVolumeRayCastMapper.h>
#include <vtkImageData.h>
#include <vtkMatrix4x4.h>
#include <vtkPiecewiseFunction.h>
#include <vtkPointData.h>
#include <vtkVolumeProperty.h>
#include <QColor>
#include "ui/views/surfaces.hpp"

VTK_MODULE_INIT(vtkRenderingVolumeOpenGL2)

namespace tessera::ui {
namespace {

struct Stop {
  double value, opacity;
  Colour colour;
};

std::vector<Stop> stops_for(Rendering rendering, Interval window) {
  const auto at = [&](double share) { return std::lerp(window.low, window.high, share); };
  switch (rendering) {
    case Rendering::bone:
      return {{140, 0, 0x8C3A28}, {260, 0.25, 0xD98A66}, {450, 0.7, 0xF2E2C4}, {1500, 0.9, 0xFFFFFF}};
    case Rendering::soft_tissue:
      return {
          {-160, 0, 0x5A2014}, {-20, 0.02, 0xC8825A}, {70, 0.15, 0xB43C32}, {250, 0.5, 0xF0C8A0}, {700, 0.9, 0xFFFFFF}};
    case Rendering::lungs:
      return {{-900, 0, 0x4678B4}, {-760, 0.03, 0x78AADC}, {-450, 0.1, 0xE6C8BE}, {-300, 0, 0xE6C8BE}};
    case Rendering::largest_value:
      return {{at(0), 0, 0x000000}, {at(1), 1, 0xFFFFFF}};
    default:
      return {{at(0.2), 0, 0x64463C}, {at(0.5), 0.15, 0xD2AF96}, {at(1), 0.8, 0xFFFFFF}};
  }
}

}  // namespace

VolumeRendering::VolumeRendering(Image frame) : frame_(std::move(frame)), volume_(vtkSmartPointer<vtkVolume>::New()) {
  constexpr std::array types{VTK_UNSIGNED_CHAR, VTK_SIGNED_CHAR, VTK_UNSIGNED_SHORT, VTK_SHORT,
                             VTK_UNSIGNED_INT,  VTK_INT,         VTK_FLOAT,          VTK_DOUBLE};
  const auto samples =
      vtkSmartPointer<vtkDataArray>::Take(vtkDataArray::CreateDataArray(types.at(static_cast<int>(frame_.type()))));
  samples->SetVoidArray(const_cast<std::byte*>(frame_.bytes().data()), frame_.size().count(), 1);
  const Vec3 spacing = frame_.geometry().spacing();
  const vtkNew<vtkImageData> data;
  data->SetDimensions(frame_.size().x, frame_.size().y, frame_.size().z);
  data->SetSpacing(spacing.x, spacing.y, spacing.z);
  data->GetPointData()->SetScalars(samples);
  const vtkNew<vtkGPUVolumeRayCastMapper> mapper;
  mapper->SetInputData(data);
  mapper->UseJitteringOn();
  mapper->CroppingOn();
  Affine placed = frame_.geometry().to_world;
  for (Vec3& axis : placed.axes) axis = unit(axis);
  volume_->SetMapper(mapper);
  volume_->SetUserMatrix(vtk_matrix(placed));
}

void VolumeRendering::set_up(Rendering rendering, Interval window, Box crop) const {
  const vtkNew<vtkColorTransferFunction> colours;
  const vtkNew<vtkPiecewiseFunction> opacities;
  for (const auto& [value, opacity, colour] : stops_for(rendering, window)) {
    colours->AddRGBPoint(value, QColor(colour).redF(), QColor(colour).greenF(), QColor(colour).blueF());
    opacities->AddPoint(value, opacity);
  }
  const bool projected = rendering == Rendering::largest_value;
  vtkVolumeProperty& look = *volume_->GetProperty();
  look.SetColor(colours);
  look.SetScalarOpacity(opacities);
  look.SetInterpolationTypeToLinear();
  look.SetShade(projected ? 0 : 1);
  look.SetAmbient(0.25);
  vtkVolumeMapper& mapper = *vtkVolumeMapper::SafeDownCast(volume_->GetMapper());
  mapper.SetBlendMode(projected ? vtkVolumeMapper::MAXIMUM_INTENSITY_BLEND : vtkVolumeMapper::COMPOSITE_BLEND);
  const auto edge = [&](int axis, int end) {
    return (crop.corner[axis] + end * (crop.size[axis] - 1)) * frame_.geometry().spacing()[axis];
  };
  mapper.SetCroppingRegionPlanes(edge(0, 0), edge(0, 1), edge(1, 0), edge(1, 1), edge(2, 0), edge(2, 1));
}

}  // namespace tessera::ui
