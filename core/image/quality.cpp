#include "core/image/quality.hpp"

#include <algorithm>
#include <cmath>

#include "core/image/crop.hpp"

namespace tessera {
namespace {

/// Reads a picture as linear amplitudes. What has no value, or lies outside, is NaN.
class Amplitudes {
 public:
  explicit Amplitudes(const Image& picture)
      : picture_(in_decibels(picture.frame(0))),
        view_(picture_.view()),
        is_logarithmic_(picture_.metadata().unit == "dB") {}

  double operator()(Voxel at) const {
    if (!picture_.size().contains(at)) return NAN;
    const double value = view_.at(picture_.size().offset(at));
    return is_logarithmic_ ? std::pow(10, value / 20) : value;
  }

 private:
  Image picture_;
  SampleView view_;
  bool is_logarithmic_;
};

Voxel stepped(Voxel at, int axis, int steps) {
  at[axis] += steps;
  return at;
}

bool is_peak(const Amplitudes& amplitude, Voxel at) {
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      if (!(amplitude({at.x + x, at.y + y, 0}) <= amplitude(at))) return false;
    }
  }
  return amplitude(at) > 0;
}

/// Whether the amplitude falls to half of the weaker one's on the way between two peaks.
bool are_resolved(const Amplitudes& amplitude, Voxel a, Voxel b) {
  const int steps = std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), 1});
  for (int step = 1; step < steps; ++step) {
    const Voxel between = nearest_voxel(centre_of(a) + (centre_of(b) - centre_of(a)) * (1.0 * step / steps));
    if (amplitude(between) < std::min(amplitude(a), amplitude(b)) / 2) return true;
  }
  return false;
}

/// Along one axis through a peak, in pixels.
struct Section {
  double shift, width;
};

Section section_through(const Amplitudes& amplitude, Voxel peak, int axis) {
  const auto at = [&](int steps) { return amplitude(stepped(peak, axis, steps)); };
  // The top of the parabola through three samples.
  const double bend = 2 * at(0) - at(-1) - at(1);
  const double shift = bend > 0 ? (at(1) - at(-1)) / (2 * bend) : 0;
  const double half = (at(0) + bend * shift * shift / 2) / 2;
  double width = 0;
  for (const int way : {-1, 1}) {
    int steps = 1;
    while (at(way * steps) > half) ++steps;
    width += steps - (half - at(way * steps)) / (at(way * (steps - 1)) - at(way * steps));
  }
  return {shift, width};
}

/// Sorted.
std::vector<double> amplitudes_inside(const Measurement& ellipse, const Image& picture) {
  const Amplitudes amplitude(picture);
  std::vector<double> values;
  for (const Voxel at : voxels_inside(ellipse, picture)) {
    if (!std::isnan(amplitude(at))) values.push_back(amplitude(at));
  }
  std::ranges::sort(values);
  return values;
}

std::pair<double, double> mean_and_variance(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double variance = 0;
  for (const double value : values) mean += value / count;
  for (const double value : values) variance += (value - mean) * (value - mean) / count;
  return {mean, variance};
}

/// The share of some sorted values that are no greater than a threshold.
double share_up_to(double threshold, const std::vector<double>& values) {
  return static_cast<double>(std::ranges::upper_bound(values, threshold) - values.begin()) /
         static_cast<double>(values.size());
}

}  // namespace

Image in_decibels(const Image& image) {
  const double range = image.metadata().dynamic_range;
  if (range == 0 || image.type() != SampleType::uint8) return image;
  Image levels(SampleType::float32, image.size(), image.geometry(), image.channels(), image.frames());
  std::ranges::transform(image.samples<std::uint8_t>(), levels.writable<float>().begin(),
                         [&](std::uint8_t grey) { return static_cast<float>((grey - 255) * range / 255); });
  levels.metadata() = image.metadata();
  levels.metadata().dynamic_range = 0;
  levels.metadata().unit = "dB";
  levels.metadata().window = {-range, 0};
  return levels;
}

std::optional<TargetWidths> widths_near(const Image& picture, Vec3 place, double reach) {
  const Amplitudes amplitude(picture);
  const Affine& to_world = picture.geometry().to_world;
  const Vec3 pixel = picture.geometry().spacing();
  const auto gap = [&](Voxel at) { return length(to_world(centre_of(at)) - place); };
  const auto pixels = [&](double side) { return static_cast<int>(std::min(std::ceil(reach / side), 500.0)); };
  const Voxel middle = nearest_voxel(to_world.inverse()(place));
  if (!picture.size().contains(middle)) return {};
  const Box near = widened({middle, {1, 1, 1}}, {pixels(pixel.x), pixels(pixel.y), 0}, picture.size());
  std::vector<Voxel> peaks;
  std::vector<double> around;
  for (std::int64_t i = 0; i < near.size.count(); ++i) {
    const Voxel at{near.corner.x + near.size.voxel(i).x, near.corner.y + near.size.voxel(i).y, 0};
    if (!std::isnan(amplitude(at))) around.push_back(amplitude(at));
    if (gap(at) <= reach && is_peak(amplitude, at)) peaks.push_back(at);
  }
  if (peaks.empty()) return {};
  const double strongest = amplitude(std::ranges::max(peaks, {}, std::cref(amplitude)));
  std::erase_if(peaks, [&](Voxel at) { return amplitude(at) < strongest / 2; });
  // A wire's echo may have several lobes.
  std::erase_if(peaks, [&, nearest = std::ranges::min(peaks, {}, gap)](Voxel at) {
    return are_resolved(amplitude, nearest, at);
  });
  const Voxel peak = std::ranges::max(peaks, {}, std::cref(amplitude));
  const Section across = section_through(amplitude, peak, 0);
  const Section down = section_through(amplitude, peak, 1);
  std::ranges::sort(around);
  return TargetWidths{to_world(centre_of(peak) + Vec3{across.shift, down.shift, 0}), across.width * pixel.x,
                      down.width * pixel.y,
                      20 * std::log10(amplitude(peak) / std::max(around[around.size() / 2], 1e-6 * amplitude(peak)))};
}

std::optional<Contrast> contrast_between(const Image& picture, const Measurement& inside, const Measurement& outside) {
  const std::vector<double> first = amplitudes_inside(inside, picture);
  const std::vector<double> second = amplitudes_inside(outside, picture);
  if (first.size() < 5 || second.size() < 5) return {};
  const auto [first_mean, first_variance] = mean_and_variance(first);
  const auto [second_mean, second_variance] = mean_and_variance(second);
  Contrast contrast{20 * std::log10(first_mean / second_mean),
                    std::abs(first_mean - second_mean) / std::sqrt(first_variance + second_variance)};
  for (const auto* values : {&first, &second}) {
    for (const double threshold : *values)
      contrast.gcnr = std::max(contrast.gcnr, std::abs(share_up_to(threshold, first) - share_up_to(threshold, second)));
  }
  return contrast;
}

Measurement ellipse_at(Vec3 centre, double half_width, double half_height) {
  return {Measurement::Kind::ellipse, {centre, centre + Vec3{half_width, 0, 0}, centre + Vec3{0, half_height, 0}}};
}

}  // namespace tessera
