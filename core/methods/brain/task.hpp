#pragma once

#include "core/methods/brain/brain.hpp"
#include "core/task/task.hpp"

namespace tessera::brain {

/// `gpu_engines` is null in a build without CUDA.
Task task(Engines (*gpu_engines)());

}  // namespace tessera::brain
