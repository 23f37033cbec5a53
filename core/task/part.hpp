#pragma once

#include "core/task/task.hpp"

// Wrappers that let a task work on a part of its input without knowing it.
namespace tessera {

/// Adds `roi`, and `mask` unless the task has its own. The task gets the cropped image, so time and memory follow the
/// part; its results are put back on the whole grid. What is on the GPU stays there.
Task on_any_part(Task task);

/// Adds `roi` to a task that has a `mask` and needs its whole input. The box becomes the mask, or a part of it.
Task with_box_as_mask(Task task);

/// Adds `band`, for a task that needs one value for each voxel. Unless a band is chosen, an image for which `takes_all`
/// is true is passed on whole.
Task on_one_band(Task task, bool (*takes_all)(const Image&) = nullptr);

}  // namespace tessera
