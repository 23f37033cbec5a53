#include "ui/panels/readout.hpp"

#include "core/base/text.hpp"
#include "core/document/placement.hpp"
#include "core/image/resample.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

std::string degrees_text(io::LatLon place) {
  return text("     {:.5f}° {}, {:.5f}° {}", std::abs(place.latitude), place.latitude < 0 ? 'S' : 'N',
              std::abs(place.longitude), place.longitude < 0 ? 'W' : 'E');
}

std::string place_text(const Image& image, Voxel at) {
  const Vec3 world = image.geometry().to_world(centre_of(at));
  std::string place =
      image.size().z > 1 ? text("Voxel {}, {}, {}", at.x, at.y, at.z) : text("Pixel {}, {}", at.x, at.y);
  // Its pixels are not the scene's.
  if (const auto& scene = image.metadata().window_in; scene && scene->reduced) place = "Overview";
  if (image.geometry().space == Space::map) {
    const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(image.geometry().spacing().x))), 0, 9);
    return place + text("     X {:.{}f}  Y {:.{}f}", world.x, decimals, world.y, decimals);
  }
  if (image.geometry().space != Space::patient) return place;
  if (!image.geometry().oriented) return place + text("     {:.1f}, {:.1f} mm", world.x, world.y);
  place += "     ";
  for (int axis = 0; axis < 3; ++axis)
    place += text("{} {:.1f}  ", (world[axis] < 0 ? "RAI" : "LPS")[axis], std::abs(world[axis]));
  return place + "mm";
}

std::string value_text(const Layer& layer, Vec3 world) {
  const Image image = layer.shown_frame();
  const std::optional<Voxel> inside = voxel_at(image, world);
  if (!inside) return "no data";
  const Voxel at = *inside;
  if (!has_value(image.view().at(image.size().offset(at)))) return "no data";
  std::string values;
  for (int channel = 0; channel < std::min(image.channels(), 6); ++channel) {
    const double value = image.value(at, channel);
    values += (channel > 0 ? ", " : "") + (is_integer(image.type()) ? text("{:.0f}", value) : text("{:.5g}", value));
  }
  if (image.channels() > 6) return values + ", ...";
  const std::string unit = image.metadata().value_unit();
  return unit.empty() ? values : values + " " + unit;
}

}  // namespace

Readout::Readout(Model& model) : OneLine("readout"), model_(model) {
  model.redraw.listen(this, [this] { refresh(); });
  model.pointed.listen(this, [this](std::optional<Vec3> world) {
    pointer_ = world;
    refresh();
  });
}

void Readout::refresh() {
  const Layer* source = model_.source();
  if (!source) return clear();
  const Vec3 world = pointer_.value_or(model_.navigation.cursor_world());
  const Voxel at = nearest_voxel(source->image.geometry().to_world.inverse()(world));
  if (!source->image.size().contains(at)) return setText("Outside the image");
  std::string line = place_text(source->image, at);
  const Geometry& geometry = source->image.geometry();
  if (std::exchange(system_, geometry.crs) != geometry.crs) degrees_ = io::Degrees(geometry);
  if (const auto place = degrees_.at(geometry.to_world(centre_of(at)))) line += degrees_text(*place);
  for (const Layer* layer : model_.shown()) {
    if (layer == source) {
      line += "      Value " + value_text(*layer, world);
    } else if (layer->display.visible && !layer->is_labels()) {
      line += tessera::text("      {} {}", layer->name,
                            value_text(*layer, placement_of(*layer, model_.navigation.cursor_world())(world)));
    } else if (const Label label = layer->display.visible ? label_at(*layer, world) : 0; label != 0) {
      line += "      " + layer->style(label).name;
    }
  }
  setText(qt(line));
}

}  // namespace tessera::ui
