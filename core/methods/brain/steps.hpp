#pragma once

#include "core/labels/labels.hpp"
#include "core/methods/watershed/watershed.hpp"

namespace tessera::brain {

enum class Contrast : std::uint8_t { t1, t2, other };

/// What a mask looks like on its scan. Intensities are in units of the white matter nearby.
struct MaskQcMetrics {
  bool has_head = false;  ///< Some even tissue lies deep in a body. Without that, the rest says nothing.
  bool stripped = false;  ///< Nothing but the brain is in the scan.
  double air_noise = 0;   ///< If the air is bright noise: its roughness over that of the smoothest tissue.
  double volume_ml = 0;
  double skin_ml = 0;                     ///< The part of it that lies within 5 mm of the air.
  double fat_ml = 0;                      ///< The part of its outer layer that is much brighter than white matter.
  double on_edge_cm2 = 0;                 ///< Where its tissue meets the edge of the scan or of its data.
  double roundness = 0;                   ///< The outer 6 mm of a ball as large, over its own.
  double cortex = 0;                      ///< The median of that layer.
  double surround = 0;                    ///< The median of the 4 mm around it.
  double deep_dark = 0, deep_bright = 0;  ///< The 1st and 99th percentiles under that layer.

  Contrast contrast() const;
};

struct Finding {
  Image mask;  ///< uint8, on the scan's grid.
  MaskQcMetrics qc;
};

constexpr int tissue_count = 3;

/// Fluid, grey and white matter in voxels, with those on borders shared out.
using TissueFractions = std::array<double, tissue_count>;

/// The result of fuzzy c-means, as tissues.
struct Classes {
  Image labels, corrected;
  std::vector<double> centres;
  std::vector<int> tissue_of;  ///< For each class from the darkest: 1 for fluid, 2 for grey and 3 for white matter.
};

struct Tissues {
  Image labels;                          ///< uint8.
  std::vector<TissueFractions> amounts;  ///< By region; with no regions, there is only one.
  std::int64_t vessels = 0;              ///< The voxels that count as fluid because they are too bright for tissue.
};

/// An atlas that has been registered to the scan.
struct Placed {
  Image labels;        ///< On the atlas's own grid.
  Image displacement;  ///< From the scan to the atlas.
  Image warped;        ///< Its image on the scan's grid.
  double white = 1;    ///< The intensity of white matter in that.
};

/// The method's own loops on one device.
struct Steps {
  /// Finds the brain, unless `given` is a mask of it already.
  Finding (*find)(const Image& scan, const Image& given, Context&, watershed::BackendFactory);
  /// Labels and measures the tissues: in all, or in each of `regions` from 0 to `largest`.
  Tissues (*measure)(const Classes&, const Image& regions, Label largest, Context&);
  /// The image as floats inside the mask, and 0 outside.
  Image (*cut_out)(const Image& image, const Image& mask, Context&);
  /// For each voxel of the brain, the label with most votes. An atlas counts for more where it looks like the brain.
  /// `white` is the intensity of white matter in `brain`. The labels are uint16.
  Image (*vote)(const Image& brain, double white, const std::vector<Placed>&, Context&);
};

Steps cpu_steps();

}  // namespace tessera::brain
