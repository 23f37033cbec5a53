#pragma once

#include "core/methods/strokes/strokes.hpp"
#include "core/network/runtime.hpp"

namespace tessera::prompt {

/// The runtime must outlive it.
Task task(network::Runtime& networks, strokes::Segmenter gpu_walker);

}  // namespace tessera::prompt
