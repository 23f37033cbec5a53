// Where a network's windows lie on an image.
#pragma once

#include "core/methods/predict/convention.hpp"
#include "core/network/sampling.hpp"

namespace tessera::predict {

/// What the one input of a segmentation network is like.
struct InputForm {
  network::Shape sides;  ///< Two or three, of which -1 is any.
  std::int64_t channels = -1;
  bool channels_last = false;  ///< As TensorFlow has them.
  int margin = 0;              ///< The cells at each end that it looks at, and gives no scores for.

  /// Throws Error if it takes anything but one batch of images.
  static InputForm of(const network::Signature& signature);
};

/// A 2D network has windows that are one cell thick: along the first axis in a volume, and else along the last.
struct Layout {
  network::Grid grid;
  network::Cells cells{}, window{};
  std::array<std::vector<int>, 3> starts{};  ///< Of the windows, which may reach past a small grid.
  network::Shape sides{};                    ///< Of the scores of a window, without its thin axis.
};

/// The grid follows the image's own axes, turned and scaled as the convention says. Of the image it needs no samples.
/// Throws Error if the network and the convention do not suit each other or the image.
Layout layout_for(const Image& image, const InputForm& form, const Convention& convention);

}  // namespace tessera::predict
