// The user's own segmentation network, in blended windows.
#pragma once

#include "core/network/runtime.hpp"

namespace tessera::predict {

/// The runtime must outlive it.
Task task(network::Runtime& networks);

}  // namespace tessera::predict
