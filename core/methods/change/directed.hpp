// Directed change by image differencing: where an index rose or fell between two dates.
#pragma once

#include "core/methods/change/task.hpp"

namespace tessera::change {

/// Works out the argument `index` on each date, blurs the difference by a pixel, and cuts its size at `threshold`, or
/// else at Otsu's, but never within the noise.
TaskResult directed_change(const Request& request, Engines engines, Context& context);

}  // namespace tessera::change
