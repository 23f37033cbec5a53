// From an image to what a network takes: on a grid of its own, and in its own range of values.
#pragma once

#include "core/image/image.hpp"
#include "core/network/tensor.hpp"

namespace tessera::network {

/// How one axis of a network's grid runs along an axis of an image. Places on both count from the outer edge of the
/// first cell, whose middle is at 0.5.
struct GridAxis {
  int along = 0;
  double origin = 0;
  double step = 1;  ///< The voxels in a cell; negative if the image runs the other way.

  double in_image(double place) const { return origin + step * place; }
  double in_grid(double place) const { return (place - origin) / step; }
  bool operator==(const GridAxis&) const = default;
};

/// The slowest axis comes first, as in a tensor.
using Grid = std::array<GridAxis, 3>;
using Cells = std::array<int, 3>;

/// The axis that starts at one end of an image's.
GridAxis grid_axis(Extent image, int along, bool reversed, double voxels_in_cell = 1);

/// The voxels of an image as cells: across one of its axes, and then down and to the right as a radiologist or a map
/// would show such a slice. So a network sees the same, in whatever order a file stores them.
Grid upright_slices(const Image& image, int across);

/// One channel of a network's input. The band's `range` becomes 0 to 1, and is then standardised.
struct Channel {
  int band = 0;
  Interval range{0, 1};
  bool clipped = false;
  double mean = 0, deviation = 1;
  bool skips_zero = false;  ///< A 0 in the image counts as no data.
};

/// Red, green and blue as networks that were trained on photographs take them. Unless a `range` is given, bytes stay as
/// they are, a CT has the window for soft tissue, and anything else is stretched between two percentiles.
std::vector<Channel> photograph_channels(const Image& image, std::optional<Interval> range = {});

/// The cells from `first` on of the first frame, in the shape channels x `size`. They are interpolated linearly, over
/// all the voxels in a cell if there are several. Where there is no data, and outside, it is the range's low end.
Tensor sampled(const Image& image, const Grid& grid, Cells first, Cells size, const std::vector<Channel>& channels);

}  // namespace tessera::network
