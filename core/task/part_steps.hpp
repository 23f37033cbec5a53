#pragma once

#include "core/image/mask.hpp"
#include "core/task/context.hpp"

namespace tessera {

/// The functions of crop.hpp and mask.hpp on a context's GPU. What they give stays there.
struct PartSteps {
  Image (*cropped)(const Image&, Box, Context&);
  Image (*padded)(const Image& part, Voxel corner, const Image& whole, Context&);
  Image (*channel_of)(const Image&, int channel, Context&);
  Masked (*masked)(const Image&, const Image& mask, Context&);
  Image (*binarised)(const Image& mask, Context&);
};

/// Those of the context's GPU if the image is there and not on the host, so that it need not cross. Otherwise null.
inline const PartSteps* gpu_steps_for(const Image& image, const Context& context) {
  const bool is_there = !image.empty() && !image.buffer()->on_host() && image.buffer()->on_gpu();
  return is_there && context.resources.gpu_status().available ? context.resources.gpu->part_steps() : nullptr;
}

}  // namespace tessera
