// Objects from clicks and boxes, by SAM 2.1 (Ravi et al. 2025).
//
// In a volume the network follows an object through the slices. It was trained on videos, and strays at faint borders,
// so its outlines only seed the random walker, which draws the border.
#pragma once

#include "core/methods/prompt/following.hpp"
#include "core/methods/strokes/strokes.hpp"

namespace tessera::prompt {

/// The code of one device.
struct Engines {
  network::Runtime& networks;
  Device device = Device::cpu;
  strokes::Segmenter walker = strokes::segment_on_cpu;
};

/// What a request's objects are followed through.
Through through_of(const Request& request);

/// Gives the outputs that the task declares. A preview of one object in one slice covers only the box around it.
TaskResult run(const Request& request, const Engines& engines, Context& context);

}  // namespace tessera::prompt
