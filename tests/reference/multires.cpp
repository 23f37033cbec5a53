#include "tests/reference/multires.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "core/base/hash.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

using Pixels = std::vector<int>;

std::vector<int> pixels_beside(Extent size, int pixel) {
  std::vector<int> beside;
  for (int face = 1; face < 5; ++face) {
    if (const Voxel next = across_face(size.voxel(pixel), face); size.contains(next))
      beside.push_back(static_cast<int>(size.offset(next)));
  }
  return beside;
}

double covariance(const Pixels& pixels, const auto& a, const auto& b) {
  double sum_a = 0;
  double sum_b = 0;
  double sum = 0;
  for (const int pixel : pixels) {
    sum_a += a(pixel);
    sum_b += b(pixel);
    sum += a(pixel) * b(pixel);
  }
  const auto count = static_cast<double>(pixels.size());
  return sum / count - sum_a * sum_b / count / count;
}

/// `pixels` are ascending.
double heterogeneity(const Image& image, const Pixels& pixels, bool ellipse) {
  const int width = image.size().x;
  const auto area = static_cast<double>(pixels.size());
  const auto x = [&](int pixel) { return 1.0 * (pixel % width); };
  const auto y = [&](int pixel) { return std::floor(1.0 * pixel / width); };
  double colour = 0;
  double perimeter = 4 * area;
  for (int band = 0; band < image.channels(); ++band) {
    const auto value = [&, view = image.view()](int pixel) { return 1.0 * view.at(pixel, band); };
    colour += std::sqrt(std::max(0.0, covariance(pixels, value, value)));
  }
  for (const int pixel : pixels) {
    if (x(pixel) + 1 < width && std::ranges::binary_search(pixels, pixel + 1)) perimeter -= 2;
    if (std::ranges::binary_search(pixels, pixel + width)) perimeter -= 2;
  }
  const auto [left, right] = std::ranges::minmax(pixels, {}, x);
  const double across = x(right) - x(left) + 1;
  const double down = y(pixels.back()) - y(pixels[0]) + 1;
  double form = perimeter / std::sqrt(area) + perimeter / (2 * (across + down));
  if (ellipse) {
    const double xx = covariance(pixels, x, x) + 1.0 / 12;
    const double yy = covariance(pixels, y, y) + 1.0 / 12;
    const double axis = 4 * std::sqrt((xx + yy) / 2 + std::hypot((xx - yy) / 2, covariance(pixels, x, y)));
    form = axis / std::sqrt(4 * area / std::numbers::pi) + across * down / area;
  }
  return area * (0.9 * colour + 0.05 * form);
}

Pixels joined(const Pixels& first, const Pixels& second) {
  Pixels both;
  std::ranges::merge(first, second, std::back_inserter(both));
  return both;
}

}  // namespace

double cost_from_pixels(const Image& image, const Pixels& first, const Pixels& second, bool ellipse) {
  return heterogeneity(image, joined(first, second), ellipse) - heterogeneity(image, first, ellipse) -
         heterogeneity(image, second, ellipse);
}

Image sequential_multires(const Image& image, double scale, bool mutual) {
  const Extent size = image.size();
  std::vector<int> owner(size.count());
  std::vector<int> busy_in(size.count());
  std::iota(owner.begin(), owner.end(), 0);
  std::vector<Pixels> segments;
  for (const int pixel : owner) segments.push_back({pixel});
  std::vector<int> order = owner;
  std::ranges::sort(order, {}, shuffle);
  const auto cheapest = [&](int segment) {
    std::set<int> neighbours;
    for (const int pixel : segments[segment]) {
      for (const int next : pixels_beside(size, pixel)) neighbours.insert(owner[next]);
    }
    neighbours.erase(segment);
    std::pair best(scale * scale, -1);
    for (const int other : neighbours) {
      const auto [low, high] = std::minmax(segment, other);
      best = std::min(best, {cost_from_pixels(image, segments[low], segments[high]), other});
    }
    return best.second;
  };
  for (int round = 1, merges = 1; std::exchange(merges, 0) > 0; ++round) {
    for (int a : order) {
      int b = busy_in[a] == round ? -1 : cheapest(a);
      while (mutual && b >= 0 && cheapest(b) != a) a = std::exchange(b, cheapest(b));
      if (b < 0 || busy_in[a] == round || busy_in[b] == round) continue;
      for (const int pixel : segments[b]) owner[pixel] = a;
      segments[a] = joined(segments[a], std::exchange(segments[b], {}));
      busy_in[a] = round;
      ++merges;
    }
  }
  return image_of(SampleType::uint32, size, [&](Voxel at) { return owner[size.offset(at)] + 1; }, image.geometry());
}

}  // namespace tessera::test
