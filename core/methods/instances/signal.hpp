// The one value for each pixel in which an image shows its objects, and their size in it.
#pragma once

#include "core/methods/instances/instances.hpp"

namespace tessera::instances {

struct Signal {
  Image values;  ///< Floats, high on the objects, and NaN where there is no data.
  Scene scene = Scene::band;
  std::string doubt{};
};

/// NDVI where there is red and near infrared; excess green (Woebbecke et al. 1995) for a colour picture of plants; and
/// otherwise the mean of the bands. A lone band is a mask if it has two values at most, and a canopy height model if it
/// is a fine map of floats from about 0 to the height of trees. Throws Error if there is no data.
Signal signal_of(const Image& image, bool dark);

/// The diameter in pixels of the objects that stand out most, from the finest clear peak of the energy of differences
/// of Gaussians (Lindeberg 1998). Nothing if there is none within `range`. The values must have no gaps.
std::optional<double> usual_diameter(const Image& values, Interval range, const std::stop_token& stop);

}  // namespace tessera::instances
