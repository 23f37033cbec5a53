#include "core/methods/instances/task.hpp"

#include <numbers>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/quantiles.hpp"
#include "core/labels/class_map.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/points.hpp"
#include "core/task/part.hpp"

namespace tessera::instances {
namespace {

std::vector<Parameter> parameters() {
  return {{.name = "size",
           .title = "Size",
           .help = "A usual object's diameter, on a map in metres. Larger gives fewer objects. Unless given it is "
                   "found in the image, and in a canopy height model it follows each tree's height.",
           .unit = "mm",
           .minimum = 0.001,
           .follows_scale = true},
          {.name = "min-value",
           .title = "Least value",
           .help = "Lower values are ground. Unless given it is 2 m in a canopy height model, and otherwise Otsu's "
                   "threshold of the band, the NDVI or the excess green 2G - R - B.",
           .minimum = -std::numeric_limits<double>::infinity()},
          {.name = "dark",
           .title = "Dark objects",
           .help = "The objects are darker than their ground, and the least value is their highest.",
           .type = ParameterType::flag,
           .default_value = false}};
}

std::string found_in(const Result& found) {
  switch (found.scene) {
    case Scene::canopy_heights:
      return text("in a canopy height model, above {:.3g} m", found.min_value);
    case Scene::greenness:
      return text("where the excess green is over {:.3g}", found.min_value);
    case Scene::ndvi:
      return text("where the NDVI is over {:.3g}", found.min_value);
    case Scene::mask:
      return "in a mask";
    default:
      return text("beyond the value {:.4g}", found.min_value);
  }
}

/// The diameter of a disc of its area, the value at its top, and where that lies.
Table fields_of(const Result& found, const Image& grid) {
  const VoxelSides sides = voxel_sides(grid);
  Table fields{{{"diameter_" + sides.unit, {}},
                {found.scene == Scene::canopy_heights ? "height_m" : "top_value", {}},
                {"top_x", {}},
                {"top_y", {}}}};
  for (const Instance& one : found.instances) {
    const double area = static_cast<double>(one.pixels) * sides.lengths.x * sides.lengths.y;
    const Vec3 top = grid.geometry().to_world(centre_of(one.top));
    for (int column = 0; const double value : {std::sqrt(4 * area / std::numbers::pi), 1.0 * one.value, top.x, top.y})
      fields.columns[column++].values.push_back(value);
  }
  return fields;
}

TaskResult run(const Request& request, Engines engines, Context& context) {
  const Image& image = request.inputs[0].image();
  const Arguments& arguments = request.arguments;
  const VoxelSides sides = voxel_sides(image);
  const double widest = sides.lengths.x * std::max(image.size().x, image.size().y);
  if (arguments.find<double>("size") > widest)
    throw Error(text("the size is more than the image's {:.4g} {}", widest, sides.unit));
  const Result found = separate(
      image, {arguments.find<double>("size"), arguments.find<double>("min-value"), arguments.get<bool>("dark")},
      engines, context);
  const Table fields = fields_of(found, image);
  Labels labels{.image = found.labels, .noun = "Object"};
  if (!found.instances.empty()) labels.image.metadata().attributes = std::make_shared<const AttributeTable>(fields);
  std::vector<Voxel> tops;
  for (const Instance& one : found.instances) tops.push_back(one.top);

  TaskResult out;
  out.products = {{"labels", labels}};
  if (request.purpose.wants("tops")) out.products.push_back({"tops", point_labels(image, tops, fields)});
  std::vector<float> diameters(fields.columns[0].values.begin(), fields.columns[0].values.end());
  const double median = diameters.empty() ? NAN : compute::quantile(diameters, 0.5);
  out.figures = {{"count", std::ssize(tops)},
                 {"median_diameter", median},
                 {"reliable", found.doubt.empty()},
                 {"reason", found.doubt}};
  out.summary =
      text("{} {}{} {}", count_text(std::ssize(tops)), found.scene == Scene::canopy_heights ? "tree" : "object",
           tops.size() == 1 ? "" : "s", found_in(found));
  if (!tops.empty()) out.summary += text(", about {} {} across", AreaUnit().number(median), sides.unit);
  if (!found.doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", found.doubt));
  out.chosen = {{"min-value", found.min_value}};
  if (found.size) out.chosen.set("size", *found.size);
  return out;
}

}  // namespace

Task task(Engines on_gpu) {
  const Task whole{
      .name = "instances",
      .title = "Separate and count objects",
      .help =
          "Instance segmentation by a marker-controlled watershed: single tree crowns from a canopy height model or "
          "from an aerial picture, or any touching blobs in a band or a mask, with their count and their tops.",
      .inputs = {{"input"}},
      .parameters = parameters(),
      .outputs = {{.name = "labels",
                   .title = "Instances",
                   .kind = Kind::labels,
                   .table = "statistics",
                   .polygons = "instances",
                   .noun = "Object"},
                  {.name = "tops",
                   .title = "Tops",
                   .kind = Kind::labels,
                   .role = Role::detail,
                   .ending = ".gpkg",
                   .noun = "Point"}},
      .objection =
          [](const Data& input) {
            return grid_of(input).size().z > 1 ? "it needs a 2D image, and this is a volume" : "";
          },
      .run = on_either_device(run, Engines(), on_gpu),
      .one_thread_ms = for_each_voxel_ns(60),
      .listed_for = [](const Data& input) { return grid_of(input).metadata().raster; },
      .footprint = {20, 2}};
  return on_one_band(whole, [](const Image&) { return true; });
}

}  // namespace tessera::instances
