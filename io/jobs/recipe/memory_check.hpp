#pragma once

#include "io/jobs/recipe/plan.hpp"

namespace tessera::io {

/// Throws Error, naming the line, if a step is sure not to fit into memory beside the results of those before it, even
/// in strips. Of a large raster it reads the header; other inputs that steps start from go into the context's cache.
void check_memory(const RecipePlan& plan, DeviceChoice device, Context& context);

}  // namespace tessera::io
