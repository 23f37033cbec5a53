// What a user's network expects of an image, and what its outputs mean. ONNX itself has no way to say that.
#pragma once

#include <optional>

#include "core/network/runtime.hpp"

namespace tessera::predict {

/// docs/networks.md has the keys that these come from. Lists by axis are in the order of the network's tensor.
struct Convention {
  std::vector<std::string> classes, bands;
  std::vector<double> spacing;  ///< In mm, or metres on a map. With none, the image's own.
  std::string orientation;
  std::vector<int> window;
  double overlap = 0.25;

  // At most one of these four says how the values are scaled.
  std::optional<Interval> range, percentiles, clip;
  bool z_score = false;
  bool nonzero = false;                 ///< The percentiles and the z-score leave out zeros.
  std::vector<double> mean, deviation;  ///< For all channels, or for each.

  std::optional<double> threshold;
  bool keep_largest = false;
  bool is_for_bytes = false;  ///< Its range is that of pictures, by a rule and not by the user's word.

  bool says_scaling() const { return range || percentiles || clip || z_score || !mean.empty() || !deviation.empty(); }
};

/// The ONNX file that a network's description names. Throws Error if it is no description.
std::string network_file(const std::string& description);

/// From Deepness's metadata in the network, overruled key by key by each of the descriptions, which are JSON. Throws
/// an Error that names the key for any that is unknown or makes no sense.
Convention convention_of(const network::Signature& signature, const std::vector<std::string>& descriptions);

}  // namespace tessera::predict
