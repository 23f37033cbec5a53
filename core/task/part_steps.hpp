#pragma once

#include "core/image/frames.hpp"
#include "core/image/mask.hpp"
#include "core/task/context.hpp"

namespace tessera {

/// The functions of crop.hpp, mask.hpp and frames.hpp on a context's GPU. What they give stays there.
struct PartSteps {
  Image (*cropped)(const Image&, Box, Context&);
  Image (*padded)(const Image& part, Voxel corner, const Image& whole, Context&);
  Image (*channel_of)(const Image&, int channel, Context&);
  Masked (*masked)(const Image&, const Image& mask, Context&);
  Image (*binarised)(const Image& mask, Context&);
  Image (*as_frames)(const std::vector<Image>& of_one_type, Context&);
};

/// Those of the context's GPU if the image is there and not on the host, so that it need not cross. Otherwise null.
inline const PartSteps* gpu_steps_for(const Image& image, const Context& context) {
  const bool is_there = !image.empty() && !image.buffer()->on_host() && image.buffer()->on_gpu();
  return is_there && context.resources.gpu_status().available ? context.resources.gpu->part_steps() : nullptr;
}

/// `as_frames`, on the GPU if all of them are there.
inline Image as_frames(const std::vector<Image>& frames, Context& context) {
  const auto is_with_first = [&](const Image& frame) {
    return frame.type() == frames[0].type() && gpu_steps_for(frame, context) != nullptr;
  };
  if (frames.size() == 1 || !std::ranges::all_of(frames, is_with_first)) return as_frames(frames);
  return gpu_steps_for(frames[0], context)->as_frames(frames, context);
}

}  // namespace tessera
