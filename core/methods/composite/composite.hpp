// Temporal compositing: each pixel's statistic over the dates on which it is clear.
#pragma once

#include "core/image/image.hpp"
#include "core/task/context.hpp"

namespace tessera::composite {

enum class Statistic : std::uint8_t { median, mean, min, max };

/// The frames that become one set of bands.
struct Season {
  std::vector<int> frames;
  int place = 0;       ///< In time, counted in seasons, whether or not the others have frames.
  std::string name{};  ///< Such as "jan_feb".
};

struct Plan {
  Statistic statistic = Statistic::median;
  std::vector<Season> seasons{};  ///< By rising place. None is empty.
  /// A season in which a pixel is never clear gets a value on the line between its nearest clear ones.
  bool fill = false;
  int cycle = 0;  ///< After how many places the first comes round again, or 0 if it never does.
};

struct Composite {
  Image values;  ///< Floats: all bands of the first season, then of the second. A gap is NaN, and its pixel invalid.
  Image count;   ///< uint16: the clear frames of each season.
  std::int64_t covered = 0;       ///< The pixels that have a value in every band.
  std::int64_t observations = 0;  ///< The sum of all counts.
};

/// Gives the same bits on either device. A median of an even number is the mean of the middle two.
using Compositor = Composite (*)(const Image& series, const Plan&, Context&);

Composite composite_on_cpu(const Image& series, const Plan& plan, Context& context);

}  // namespace tessera::composite
