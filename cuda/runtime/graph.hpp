#pragma once

#include <functional>
#include "cuda/runtime/device.hpp"

namespace tessera::gpu {

/// The stream that this thread's launches go to: the GPU's, unless they are being recorded.
cudaStream_t launch_stream();

/// Records the launches of `work` without running them. The result runs them all on the GPU's stream, for the cost of
/// one launch. `work` may neither take memory nor wait.
std::function<void()> recorded(const std::function<void()>& work);

}  // namespace tessera::gpu
