#pragma once

#include <stop_token>

#include "core/methods/registration/steps.hpp"

namespace tessera::registration {

/// Makes all outputs of a sweep, on all threads and in vectors. Each has the bits that `Sweep` itself would give it.
void sweep_on_cpu(const Sweep& sweep, const std::stop_token& stop);

}  // namespace tessera::registration
