#pragma once

#include <memory>
#include <string>

#include "core/labels/label_sums.hpp"

namespace tessera {

/// 0 is no layer.
using LayerId = int;

/// The one frame of one image whose values a layer's statistics are of.
struct Measured {
  Image image;  ///< That frame, on the labels' grid.
  std::string name{};
  LayerId layer = 0;
  std::optional<int> frame{};  ///< Which it is, if the layer has several.
  Image series{};              ///< All of those, on their own grid.

  /// "scan", or "scan, frame 3".
  std::string title() const { return frame ? name + ", frame " + std::to_string(*frame + 1) : name; }
};

/// The sizes of a layer's stored labels, and the values under them. The table, exports and the report all read these.
struct Statistics {
  Measured of;
  SumsByLabel sums;
  std::vector<float> band_sums{};  ///< For segments only: by label and then by band.
};

/// With `every_band`, the labels must be uint32 and numbered without large gaps.
std::shared_ptr<const Statistics> measure_statistics(const Image& labels, Measured of, bool every_band,
                                                     const std::stop_token& stop = {});

}  // namespace tessera
