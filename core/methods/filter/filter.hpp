// Everyday filters of an image's values. Each band is treated alone, and voxels without data count for nothing.
#pragma once

#include <optional>

#include "core/image/image.hpp"
#include "core/task/context.hpp"

namespace tessera::filter {

/// The steps, in the order in which they are made. Lengths are in voxels along each axis.
struct Params {
  Image mask{};          ///< On the input's grid. Where it is 0, neither the input nor the result has data.
  bool fill = false;     ///< No-data is interpolated from the values around it.
  Voxel median{};        ///< The radius of the box that the median is taken over.
  Vec3 gaussian{};       ///< The standard deviation.
  Image grid{};          ///< To resample onto; its axes run along the input's. Its samples are not read.
  bool nearest = false;  ///< Resampling and the median mix no values, as labels need.
};

struct Filtered {
  Image result;           ///< Floats, with NaN where there is no data.
  std::int64_t gaps = 0;  ///< With `fill`: the voxels within the mask that lacked any band.
};

/// Gives the same bits on either device. Throws Error if a band has no data at all.
using Filterer = Filtered (*)(const Image&, const Params&, Context&);

Filtered filter_on_cpu(const Image& image, const Params& params, Context& context);

}  // namespace tessera::filter
