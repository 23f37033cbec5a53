#pragma once

#include "core/methods/visits/visits.hpp"

namespace tessera::visits {

/// The task `change` for two volumes.
TaskResult run(const Request& request, Engines (*engines)(), Context& context);

}  // namespace tessera::visits
