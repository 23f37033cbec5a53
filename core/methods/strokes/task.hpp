#pragma once

#include "core/methods/strokes/strokes.hpp"
#include "core/task/task.hpp"

namespace tessera::strokes {

Task task(Segmenter gpu_segmenter);

}  // namespace tessera::strokes
