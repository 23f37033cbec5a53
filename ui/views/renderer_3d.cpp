#include "ui/views/renderer_3d.hpp"

#include <vtkActor.h>
#include <vtkAutoInit.h>
#include <vtkCamera.h>
#include <vtkImageData.h>
#include <vtkLightKit.h>
#include <vtkMatrix4x4.h>
#include <vtkOutlineSource.h>
#include <vtkPlaneSource.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkTexture.h>
#include <vtkUnsignedCharArray.h>

#include <QRegularExpression>
#include <numbers>

#include "core/base/error.hpp"
#include "core/view/slice_renderer.hpp"
#include "ui/theme.hpp"

VTK_MODULE_INIT(vtkRenderingOpenGL2)

namespace tessera::ui {
namespace {

using Actor = vtkSmartPointer<vtkActor>;

Actor actor_of(vtkPolyData* shape) {
  const vtkNew<vtkPolyDataMapper> mapper;
  mapper->SetInputData(shape);
  mapper->ScalarVisibilityOff();
  auto actor = Actor::New();
  actor->SetMapper(mapper);
  return actor;
}

Actor box_actor(const Image& image) {
  const vtkNew<vtkOutlineSource> box;
  box->SetBounds(-0.5, image.size().x - 0.5, -0.5, image.size().y - 0.5, -0.5, image.size().z - 0.5);
  box->Update();
  Actor actor = actor_of(box->GetOutput());
  actor->SetUserMatrix(vtk_matrix(image.geometry().to_world));
  actor->GetProperty()->SetColor(0.24, 0.27, 0.32);
  actor->GetProperty()->LightingOff();
  return actor;
}

/// Near-black pixels are left out, so that the air around the subject hides nothing.
vtkSmartPointer<vtkImageData> texture_of(const Picture& picture) {
  auto texture = vtkSmartPointer<vtkImageData>::New();
  texture->SetDimensions(picture.width, picture.height, 1);
  texture->AllocateScalars(VTK_UNSIGNED_CHAR, 4);
  auto* bytes = static_cast<std::uint8_t*>(texture->GetScalarPointer());
  for (const std::uint32_t pixel : picture.pixels) {
    for (const int shift : {16, 8, 0}) *bytes++ = pixel >> shift & 0xFF;
    *bytes++ = (pixel & 0xF0F0F0) != 0 ? 255 : 0;
  }
  return texture;
}

Actor slice_actor(const std::vector<const Layer*>& layers, Orientation orientation, Vec3 through,
                  const std::optional<ObliqueAxes>& turn) {
  constexpr int side = 512;
  const Viewport view = SlicePlane(layers.front()->image, orientation, turn).fit_through(through, side, side);
  const Vec3 origin = view.world_at(0, 0);
  const Vec3 right = view.world_at(side, 0);
  const Vec3 down = view.world_at(0, side);
  const vtkNew<vtkPlaneSource> square;
  square->SetOrigin(origin.x, origin.y, origin.z);
  square->SetPoint1(right.x, right.y, right.z);
  square->SetPoint2(down.x, down.y, down.z);
  square->Update();
  const vtkNew<vtkTexture> texture;
  texture->SetInputData(texture_of(render_slice(layers, view)));
  Actor actor = actor_of(square->GetOutput());
  actor->SetTexture(texture);
  actor->ForceOpaqueOn();  // Clear pixels are discarded, so the slices need no sorting.
  // Each slice has its own shade, which tells them apart where they meet.
  const double shade = 1 - 0.14 * static_cast<int>(orientation);
  actor->GetProperty()->SetColor(shade, shade, shade);
  actor->GetProperty()->LightingOff();
  return actor;
}

constexpr double view_angle = 20;

double tangent_of_half(double degrees) { return std::tan(degrees * std::numbers::pi / 360); }

Vec3 middle_of(const Image& image) {
  return image.geometry().to_world(centre_of({image.size().x - 1, image.size().y - 1, image.size().z - 1}) * 0.5);
}

/// From where a sphere of this diameter about fills the picture.
Vec3 eye_for(const Orbit& orbit, Vec3 middle, double diameter, QSize size) {
  const double narrowness = std::max(1.0, 1.0 * size.height() / size.width());
  return middle + orbit.pan + orbit.towards_eye() * (0.4 * diameter * narrowness / tangent_of_half(view_angle));
}

}  // namespace

double diameter_of(const Image& image) {
  return length(image.geometry().to_world.direction(centre_of({image.size().x, image.size().y, image.size().z})));
}

Affine projection_of(const Image& image, const Orbit& orbit, QSize size) {
  const double focal_length = size.height() / 2.0 / tangent_of_half(view_angle / orbit.zoom);
  const Vec3 depth = orbit.towards_eye() * -1;
  const Vec3 across = orbit.right() * focal_length + depth * (size.width() / 2.0);
  const Vec3 down = orbit.up() * -focal_length + depth * (size.height() / 2.0);
  Affine projection;
  for (int axis = 0; axis < 3; ++axis) projection.axes[axis] = {across[axis], down[axis], depth[axis]};
  projection.origin = projection.direction(eye_for(orbit, middle_of(image), diameter_of(image), size)) * -1;
  return projection;
}

struct Renderer3D::Parts {
  vtkSmartPointer<vtkRenderWindow> window;
  vtkNew<vtkRenderer> renderer;
  vtkNew<vtkLightKit> lights;
  std::vector<Actor> volume;
  std::optional<VolumeRendering> rendering;
  std::map<vtkPolyData*, Actor> surfaces;
  Vec3 centre;
  double diameter = 1;
};

Renderer3D::Renderer3D() : parts_(std::make_unique<Parts>()) {
  vtkObject::GlobalWarningDisplayOff();
  parts_->window = vtkSmartPointer<vtkRenderWindow>::New();
  parts_->window->SetOffScreenRendering(1);
  parts_->window->SetMultiSamples(0);
  // Where every kind of context fails, VTK still claims to support OpenGL.
  parts_->window->Initialize();
  if (!parts_->window->GetInitialized() || !parts_->window->SupportsOpenGL())
    throw Error("The 3D view needs OpenGL 3.2, which this display does not offer.");
  parts_->window->AddRenderer(parts_->renderer);
  parts_->renderer->SetBackground(colours::canvas.redF(), colours::canvas.greenF(), colours::canvas.blueF());
  parts_->lights->AddLightsToRenderer(parts_->renderer);
}

Renderer3D::~Renderer3D() = default;

std::string Renderer3D::renderer() const {
  parts_->window->Render();
  const QString report = parts_->window->ReportCapabilities();
  const auto entry = [&](const QString& name) {
    return QRegularExpression("OpenGL " + name + " string: *(.*)").match(report).captured(1);
  };
  return (entry("renderer") + ", version " + entry("version")).toStdString();
}

void Renderer3D::show_volume(const std::vector<const Layer*>& layers, std::optional<Vec3> slices_through,
                             const std::optional<ObliqueAxes>& turn) {
  const Image& image = layers.front()->image;
  parts_->centre = middle_of(image);
  parts_->diameter = diameter_of(image);
  for (const Actor& actor : parts_->volume) parts_->renderer->RemoveActor(actor);
  parts_->volume = {box_actor(image)};
  for (const Orientation orientation : orientations) {
    if (slices_through) parts_->volume.push_back(slice_actor(layers, orientation, *slices_through, turn));
  }
  for (const Actor& actor : parts_->volume) parts_->renderer->AddActor(actor);
}

void Renderer3D::render_volume(const Layer& layer, Rendering rendering, Box crop) {
  auto& shown = parts_->rendering;
  const bool wanted = rendering != Rendering::none && layer.image.channels() == 1;
  if (shown && !(wanted && shown->shows(layer.shown_frame()))) {
    parts_->renderer->RemoveVolume(shown->volume());
    shown.reset();
  }
  if (!wanted) return;
  if (!shown) parts_->renderer->AddVolume(shown.emplace(layer.shown_frame()).volume());
  shown->set_up(rendering, layer.display.window, crop);
}

void Renderer3D::show_surfaces(const std::vector<Surface>& surfaces) {
  // An actor whose mesh is still wanted is kept, and with it the mesh's copy on the graphics GPU.
  std::map<vtkPolyData*, Actor> wanted;
  for (const Surface& surface : surfaces) {
    auto kept = parts_->surfaces.extract(surface.mesh.Get());
    const Actor actor = kept ? kept.mapped() : actor_of(surface.mesh.Get());
    wanted[surface.mesh.Get()] = actor;
    const QColor colour(surface.colour);
    actor->GetProperty()->SetColor(colour.redF(), colour.greenF(), colour.blueF());
    actor->GetProperty()->SetAmbient(0.12);
    actor->GetProperty()->SetSpecular(0.2);
    actor->GetProperty()->SetSpecularPower(30);
    parts_->renderer->AddActor(actor);
  }
  for (const auto& unwanted : parts_->surfaces) parts_->renderer->RemoveActor(unwanted.second);
  parts_->surfaces = std::move(wanted);
}

void Renderer3D::clear() {
  parts_->renderer->RemoveAllViewProps();
  parts_->volume.clear();
  parts_->rendering.reset();
  parts_->surfaces.clear();
}

QImage Renderer3D::render(const Orbit& orbit, QSize size) {
  const Vec3 focus = parts_->centre + orbit.pan;
  const Vec3 eye = eye_for(orbit, parts_->centre, parts_->diameter, size);
  const Vec3 up = orbit.up();
  vtkCamera& camera = *parts_->renderer->GetActiveCamera();
  camera.SetViewAngle(view_angle / orbit.zoom);
  camera.SetFocalPoint(focus.x, focus.y, focus.z);
  camera.SetPosition(eye.x, eye.y, eye.z);
  camera.SetViewUp(up.x, up.y, up.z);
  parts_->renderer->ResetCameraClippingRange();
  parts_->window->SetSize(size.width(), size.height());
  parts_->window->Render();

  const vtkNew<vtkUnsignedCharArray> pixels;
  parts_->window->GetPixelData(0, 0, size.width() - 1, size.height() - 1, 1, pixels);
  const QImage upside_down(pixels->GetPointer(0), size.width(), size.height(), qsizetype{3} * size.width(),
                           QImage::Format_RGB888);
  return upside_down.convertToFormat(QImage::Format_RGB32).flipped();
}

}  // namespace tessera::ui
