#include "core/image/measure.hpp"
#include <algorithm>
#include <numbers>
#include "core/base/text.hpp"
#include "core/image/uptake.hpp"

namespace tessera {
namespace {

std::vector<Quantity> statistics_inside(const Measurement& ellipse, const Image& image) {
  const std::vector<Voxel> inside = voxels_inside(ellipse, image);
  const SampleView view = image.view();
  double count = 0;
  double mean = 0;
  double squares = 0;
  double least = INFINITY;
  double most = -least;
  for (const Voxel at : inside) {
    const float value = view.at(image.size().offset(at));
    if (!has_value(value)) continue;
    const double step = value - mean;
    ++count;
    mean += step / count;
    squares += step * (value - mean);
    least = std::min<double>(least, value);
    most = std::max<double>(most, value);
  }
  if (count == 0) return {};
  const std::string unit = image.metadata().value_unit();
  std::vector<Quantity> all{
      {"mean", mean, unit}, {"deviation", std::sqrt(squares / count), unit}, {"min", least, unit}, {"max", most, unit}};
  const double peak = is_pet(image) ? peak_among(inside, image) : NAN;
  if (!std::isnan(peak)) all.push_back({"peak", peak, unit});
  return all;
}

Quantity area_inside(const Measurement& ellipse, const Image& image) {
  const auto& [centre, a, b] = ellipse.points;
  const Distance first = distance_in(image, centre, a);
  const Distance second = distance_in(image, centre, b);
  if (first.unit == second.unit) return {"area", std::numbers::pi * first.amount * second.amount, first.unit + "²"};
  const Affine to_index = image.geometry().to_world.inverse();
  const double in_pixels = length(cross(to_index.direction(a - centre), to_index.direction(b - centre)));
  return {"area", std::numbers::pi * in_pixels, "px²"};
}

std::vector<Quantity> diameters_of(const Measurement& lesion, const Image& image) {
  Distance longer = distance_in(image, lesion.points[0], lesion.points[1]);
  Distance shorter = distance_in(image, lesion.points[2], lesion.far_end);
  if (shorter.amount == 0) return {{"length", longer.amount, longer.unit}};
  if (shorter.amount > longer.amount) std::swap(shorter, longer);
  return {{"long", longer.amount, longer.unit}, {"short", shorter.amount, shorter.unit}};
}

}  // namespace

std::vector<Vec3> Measurement::defining_points() const {
  std::vector<Vec3> all{points[0], points[1], points[2], far_end};
  all.resize(std::array{2, 3, 3, 4, 2, 1, 1}.at(static_cast<int>(kind)));
  return all;
}

std::vector<Voxel> voxels_inside(const Measurement& ellipse, const Image& image) {
  const auto& [centre, first, second] = ellipse.points;
  const Affine& to_world = image.geometry().to_world;
  const Vec3 a = first - centre;
  const Vec3 b = second - centre;
  const Vec3 normal = cross(a, b);
  if (length(normal) == 0) return {};
  const Affine to_index = to_world.inverse();
  const Affine to_disc = Affine{{a, b, unit(normal)}, centre}.inverse() * to_world;
  Voxel low;
  Voxel high;
  double half_layer = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double middle = to_index(centre)[axis];
    const double reach = std::hypot(to_index.direction(a)[axis], to_index.direction(b)[axis]) + 0.501;
    low[axis] = static_cast<int>(std::clamp(std::ceil(middle - reach), 0.0, 1.0 * image.size()[axis]));
    high[axis] = static_cast<int>(std::clamp(std::floor(middle + reach), -1.0, image.size()[axis] - 1.0));
    half_layer = std::max(half_layer, std::abs(to_disc.axes[axis].z) / 2);
  }
  const Extent box{high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1};
  std::vector<Voxel> inside;
  for (std::int64_t i = 0; i < box.count(); ++i) {
    const Vec3 index = centre_of(low) + centre_of(box.voxel(i));
    const Vec3 place = to_disc(index);
    // The nudge gives a plane that lies exactly between two slices to one of them.
    const bool in_layer = std::abs(place.z / half_layer + 1e-4) < 1;
    if (in_layer && place.x * place.x + place.y * place.y <= 1) inside.push_back(nearest_voxel(index));
  }
  return inside;
}

Distance distance_in(const Image& image, Vec3 from, Vec3 to) {
  const Geometry& geometry = image.geometry();
  const Affine to_index = geometry.to_world.inverse();
  const Vec3 step = to_index.direction(to - from);
  if (geometry.ground) {
    const PixelSize metres = geometry.ground->at((from + to) * 0.5);
    return {std::hypot(step.x * metres.width, step.y * metres.height), "m"};
  }
  for (const auto& [pixels, across, down] : image.metadata().calibrations) {
    const auto inside = [&](Vec3 index) {
      return index.x + 0.5 >= pixels.x.low && index.x + 0.5 <= pixels.x.high && index.y + 0.5 >= pixels.y.low &&
             index.y + 0.5 <= pixels.y.high;
    };
    if (inside(to_index(from)) && inside(to_index(to))) return {std::hypot(step.x * across, step.y * down), "mm"};
  }
  if (geometry.space == Space::patient && image.metadata().calibrations.empty()) return {length(to - from), "mm"};
  return {length(step), "px"};
}

std::vector<Quantity> quantities_of(const Measurement& measurement, const Image& image) {
  return quantities_of(measurement, image, image);
}

std::vector<Quantity> quantities_of(const Measurement& measurement, const Image& image, const Image& values) {
  using enum Measurement::Kind;
  const auto& [a, b, c] = measurement.points;
  if (measurement.kind == ruler) {
    const Distance distance = distance_in(image, a, b);
    return {{"length", distance.amount, distance.unit}};
  }
  if (measurement.kind == angle)
    return {{"angle", std::atan2(length(cross(a - b, c - b)), dot(a - b, c - b)) * 180 / std::numbers::pi, "°"}};
  if (measurement.kind == diameters) return diameters_of(measurement, image);
  if (measurement.kind != ellipse) return {};
  std::vector<Quantity> all{area_inside(measurement, image)};
  if (values.empty()) return all;
  const Image frame = values.frame(std::min(measurement.frame.value_or(0), values.frames() - 1));
  std::ranges::move(statistics_inside(measurement, frame), std::back_inserter(all));
  return all;
}

std::string quantities_text(const std::vector<Quantity>& quantities, const char* between) {
  std::string words;
  for (const auto& [name, amount, unit] : quantities) {
    if (!words.empty()) words += between + name + " ";
    words += std::abs(amount) < 1 ? text("{:.3g}", amount) : text("{:.{}f}", amount, std::abs(amount) < 10 ? 2 : 1);
    words += (unit.empty() || unit == "°" ? "" : " ") + unit;
  }
  return words;
}

const char* kind_name(Measurement::Kind kind) {
  return std::array{"Ruler", "Angle", "Ellipse", "Diameters", "Arrow", "Text", "Target"}.at(static_cast<int>(kind));
}

}  // namespace tessera
