#include "core/image/measure.hpp"
#include <algorithm>
#include <numbers>
#include "core/base/text.hpp"

namespace tessera {
namespace {

std::vector<Quantity> statistics_inside(const std::array<Vec3, 3>& ellipse, const Image& image) {
  const auto& [centre, first, second] = ellipse;
  const Affine& to_world = image.geometry().to_world;
  const Vec3 a = first - centre, b = second - centre, normal = cross(a, b);
  if (length(normal) == 0) return {};
  const Affine to_index = to_world.inverse(), to_disc = Affine{{a, b, unit(normal)}, centre}.inverse() * to_world;
  Voxel low, high;
  double slab = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double middle = to_index(centre)[axis],
                 reach = std::hypot(to_index.direction(a)[axis], to_index.direction(b)[axis]) + 0.5;
    low[axis] = static_cast<int>(std::clamp(std::ceil(middle - reach), 0.0, 1.0 * image.size()[axis]));
    high[axis] = static_cast<int>(std::clamp(std::floor(middle + reach), -1.0, image.size()[axis] - 1.0));
    slab = std::max(slab, std::abs(to_disc.axes[axis].z) / 2);
  }
  const Extent box{high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1};
  const SampleView view = image.view();
  double count = 0, mean = 0, squares = 0, least = INFINITY, most = -least;
  for (std::int64_t i = 0; i < box.count(); ++i) {
    const Vec3 index = centre_of(low) + centre_of(box.voxel(i)), place = to_disc(index);
    const float value = view.at(image.size().offset(nearest_voxel(index)));
    if (place.x * place.x + place.y * place.y > 1 || std::abs(place.z) >= slab || !has_value(value)) continue;
    const double step = value - mean;
    ++count;
    mean += step / count;
    squares += step * (value - mean);
    least = std::min<double>(least, value);
    most = std::max<double>(most, value);
  }
  if (count == 0) return {};
  const std::string unit = image.metadata().value_unit();
  return {
      {"mean", mean, unit}, {"deviation", std::sqrt(squares / count), unit}, {"min", least, unit}, {"max", most, unit}};
}

}  // namespace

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
  const auto& [a, b, c] = measurement.points;
  const Distance first = distance_in(image, a, b), second = distance_in(image, a, c);
  if (measurement.kind == Measurement::Kind::ruler) return {{"length", first.amount, first.unit}};
  if (measurement.kind == Measurement::Kind::angle)
    return {{"angle", std::atan2(length(cross(a - b, c - b)), dot(a - b, c - b)) * 180 / std::numbers::pi, "°"}};
  std::vector<Quantity> all =
      statistics_inside(measurement.points, image.frame(std::min(measurement.frame.value_or(0), image.frames() - 1)));
  const Affine to_index = image.geometry().to_world.inverse();
  const bool scaled = first.unit == second.unit;
  const double product =
      scaled ? first.amount * second.amount : length(cross(to_index.direction(b - a), to_index.direction(c - a)));
  all.insert(all.begin(), {"area", std::numbers::pi * product, (scaled ? first.unit : "px") + "²"});
  return all;
}

std::string measurement_text(const Measurement& measurement, const Image& image, const char* between) {
  std::string words;
  for (const auto& [name, amount, unit] : quantities_of(measurement, image)) {
    if (!words.empty()) words += between + name + " ";
    words += std::abs(amount) < 1 ? text("{:.3g}", amount) : text("{:.{}f}", amount, std::abs(amount) < 10 ? 2 : 1);
    words += (unit.empty() || unit == "°" ? "" : " ") + unit;
  }
  return words;
}

const char* kind_name(Measurement::Kind kind) {
  return std::array{"Ruler", "Angle", "Ellipse"}.at(static_cast<int>(kind));
}

}  // namespace tessera
