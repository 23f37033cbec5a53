#include "core/image/robust_range.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/compute/quantiles.hpp"
#include "core/image/summary.hpp"

namespace tessera {
namespace {

constexpr std::int64_t enough_values = 4096;
constexpr float outlier_widths = 5;

bool has_many_levels(const std::vector<float>& values) {
  constexpr std::size_t many = 16;
  std::vector<float> levels;
  for (std::size_t i = 0; i < values.size() && levels.size() < many; ++i) {
    if (std::ranges::count(levels, values[i]) == 0) levels.push_back(values[i]);
  }
  return levels.size() == many;
}

/// Takes `extreme` out of the values if it is a fill value.
bool remove_if_fill(std::vector<float>& values, float extreme) {
  // Tissue on a plain background, such as a phantom in air, leaves a gap too, but only within a scanner's range.
  const bool within_reason = extreme >= -1024 && extreme < 9999 && std::abs(extreme) != 999;
  if (within_reason || std::ranges::count(values, extreme) < std::ssize(values) / 200 + 2) return false;
  std::vector<float> rest = values;
  std::erase(rest, extreme);
  const auto [least, most] = std::ranges::minmax(rest);
  const auto [low, high] = compute::trimmed_range(rest, 100);
  if (std::max(least - extreme, extreme - most) <= (high - low) / 2) return false;
  values = std::move(rest);
  return true;
}

}  // namespace

RobustRange RobustRange::of(std::vector<float> values) {
  RobustRange typical;
  if (!has_many_levels(values)) return typical;
  const auto [least, most] = std::ranges::minmax(values);
  const bool filled_below = remove_if_fill(values, least);
  const bool filled_above = !filled_below && remove_if_fill(values, most);

  // Zeros are often a blank surround, which would make all the rest look extreme.
  const bool has_zeros = std::erase(values, 0.0F) > 0;
  auto [low, high] = compute::trimmed_range(values, 100);
  if (has_zeros) {
    low = std::min(low, 0.0F);
    high = std::max(high, 0.0F);
  }
  const float width = high - low;
  if (width == 0) return typical;
  typical = {low - outlier_widths * width, high + outlier_widths * width, low, high + width, low, high};
  if (filled_below) typical.low = std::max(typical.low, std::nextafter(least, FLT_MAX));
  if (filled_above) typical.high = std::min(typical.high, std::nextafter(most, -FLT_MAX));
  if (filled_above) typical.instead_high = high;
  if (filled_below || filled_above) typical.fill = filled_below ? least : most;
  return typical;
}

RobustRange RobustRange::of(const Image& image, int channel) {
  return of(scattered_values(image, enough_values, channel));
}

std::optional<std::string> fill_warning(const Image& image) {
  for (int channel = 0; channel < std::min(image.channels(), 16); ++channel) {
    const float fill = RobustRange::of(image, channel).fill;
    if (has_value(fill))
      return text(
          "Many voxels hold {0:g}, far from all other values. If that marks missing data, declare it: --nodata {0:g}, "
          "or Edit > Set the no-data value.",
          fill);
  }
  for (std::int64_t i = 0; i < enough_values && !is_integer(image.type()); ++i) {
    const Voxel at = image.size().voxel(static_cast<std::int64_t>(scramble(i) % image.size().count()));
    const double value = image.value(at);
    if (std::isfinite(value) && std::abs(value) > SampleView::largest)
      return text("The fill value {:g} is taken as no data.", value);
  }
  return {};
}

}  // namespace tessera
