#pragma once

#include <cfloat>
#include <cstdint>

#include "core/base/scalar.hpp"

// What is known of a segment, and what it costs to merge two.
namespace tessera::multires {

/// The mean of a quantity over a segment, and the sum of its squared differences from that mean.
/// Unlike plain sums of squares, these keep their digits in 32 bits.
struct alignas(8) Moments {
  float mean, squares;
};

/// In memory it is followed by the moments of each band, and for the ellipse features by those of x and y.
struct alignas(8) Segment {
  std::int32_t pixels, perimeter;
  std::uint16_t left, top, right, bottom;
  float heterogeneity;  ///< Colour and form, weighted and multiplied by the area.
  float xy;             ///< The mixed second moment.

  TESSERA_HD Moments* moments() { return reinterpret_cast<Moments*>(this + 1); }
};

constexpr int longest_side = 65536;

/// Band values enter already multiplied by their weight and by the share of colour.
struct CostModel {
  int bands = 1;
  bool ellipse = false;
  float compact_weight = 0, smooth_weight = 0;

  TESSERA_HD int segment_bytes() const {
    return static_cast<int>(sizeof(Segment) + (bands + (ellipse ? 2 : 0)) * sizeof(Moments));
  }
};

/// `x` and `y` are read only for the ellipse features.
TESSERA_HD float form_term(const CostModel& model, const Segment& segment, Moments x, Moments y) {
  const auto area = static_cast<float>(segment.pixels);
  const auto perimeter = static_cast<float>(segment.perimeter);
  const auto width = static_cast<float>(segment.right - segment.left + 1);
  const auto height = static_cast<float>(segment.bottom - segment.top + 1);
  if (!model.ellipse)
    return model.compact_weight * perimeter * sqrtf(area) +
           model.smooth_weight * area * perimeter / (2 * (width + height));
  const float half_gap = (x.squares - y.squares) / 2;
  const float along_axis =
      (x.squares + y.squares) / 2 + sqrtf(half_gap * half_gap + segment.xy * segment.xy) + area / 12;
  return model.compact_weight * sqrtf(4 * 3.14159265F * along_axis) + model.smooth_weight * width * height;
}

/// All but the bands of a one-pixel segment.
TESSERA_HD void start_segment(const CostModel& model, Segment& segment, int x, int y) {
  const auto column = static_cast<std::uint16_t>(x);
  const auto row = static_cast<std::uint16_t>(y);
  segment = {1, 4, column, row, column, row, 0, 0};
  segment.heterogeneity = form_term(model, segment, {}, {});
  if (!model.ellipse) return;
  segment.moments()[model.bands] = {static_cast<float>(x), 0};
  segment.moments()[model.bands + 1] = {static_cast<float>(y), 0};
}

/// The rise in heterogeneity if two segments that share this many pixel edges were one.
/// With `Keep`, `first` becomes their union.
template <bool Keep>
TESSERA_HD float unite(const CostModel& model, Segment& first, Segment& second, std::uint32_t shared) {
  const Segment a = first;
  const Segment b = second;
  Segment both{a.pixels + b.pixels,
               a.perimeter + b.perimeter - 2 * static_cast<std::int32_t>(shared),
               a.left < b.left ? a.left : b.left,
               a.top < b.top ? a.top : b.top,
               a.right > b.right ? a.right : b.right,
               a.bottom > b.bottom ? a.bottom : b.bottom,
               0,
               0};
  const auto area = static_cast<float>(both.pixels);
  const float share = static_cast<float>(b.pixels) / area;
  const float spread = share * static_cast<float>(a.pixels);
  const auto step = [&](int i) { return second.moments()[i].mean - first.moments()[i].mean; };
  const auto pooled = [&](int i) {
    const Moments own = first.moments()[i];
    const Moments result{own.mean + step(i) * share,
                         own.squares + second.moments()[i].squares + step(i) * step(i) * spread};
    if constexpr (Keep) first.moments()[i] = result;
    return result;
  };
  float colour = 0;
  for (int band = 0; band < model.bands; ++band) colour += sqrtf(area * pooled(band).squares);
  Moments x{};
  Moments y{};
  if (model.ellipse) {
    both.xy = a.xy + b.xy + step(model.bands) * step(model.bands + 1) * spread;
    x = pooled(model.bands);
    y = pooled(model.bands + 1);
  }
  both.heterogeneity = colour + form_term(model, both, x, y);
  if constexpr (Keep) first = both;
  const float cost = both.heterogeneity - (a.heterogeneity + b.heterogeneity);
  return cost < FLT_MAX ? cost : FLT_MAX;
}

}  // namespace tessera::multires
