#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// All frames of an image as the methods read them, on the host or on a device.
struct SeriesView {
  SampleView samples;  ///< Without the validity.
  const std::uint8_t* validity = nullptr;
  std::int64_t voxels = 0, valid_voxels = 0;  ///< How far each of those two goes on from frame to frame; 0 if it stays.

  /// `view` is that of `image` on the device.
  static SeriesView of(const Image& image, SampleView view) {
    const std::int64_t count = image.size().count();
    return {{view.data, nullptr, view.type, view.channels},
            view.validity,
            image.frames() > 1 ? count : 0,
            image.validity() && image.validity()->frames() > 1 ? count : 0};
  }

  TESSERA_HD float at(int frame, std::int64_t voxel, int channel) const {
    if (validity && validity[frame * valid_voxels + voxel] == 0) return no_value;
    return samples.at(frame * voxels + voxel, channel);
  }
  /// The mean of the channels.
  TESSERA_HD float grey(int frame, std::int64_t voxel) const {
    if (samples.channels == 1) return at(frame, voxel, 0);
    float sum = 0;
    for (int channel = 0; channel < samples.channels; ++channel) sum += at(frame, voxel, channel);
    return sum / static_cast<float>(samples.channels);
  }
};

}  // namespace tessera
