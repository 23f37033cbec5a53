#include "io/formats/pictures/layer_picture.hpp"

#include "core/document/new_layers.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/formats/pictures/png.hpp"

namespace tessera::io {

void save_picture(const std::vector<const Layer*>& layers, const Destination& to) {
  const Image& image = layers.at(0)->image;
  if (image.size().z > 1) return write_png(render_overview(layers), to);
  const SlicePlane plane(image, Orientation::axial);
  const double pixel = image.geometry().finest_spacing(image.size());
  const auto pixels = [&](int axis) { return std::max(1, static_cast<int>(std::lround(plane.span()[axis] / pixel))); };
  write_png(render_slice(layers, plane.fit(0, pixels(0), pixels(1))), to);
}

void save_picture(const Image& image, const Labels* labels, const Destination& to) {
  const Layer layer = labels ? Layer{{}, image, Labelling{labels->styles}} : intensity_layer({}, image);
  save_picture({&layer}, to);
}

}  // namespace tessera::io
