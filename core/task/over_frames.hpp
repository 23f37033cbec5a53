// Running a task that takes one frame over all frames of a series.
#pragma once

#include "core/task/task.hpp"

namespace tessera {

/// How many frames data has; 1 for a table or a text.
int frames_in(const Data& data);
/// One of them. Data with a single frame stands for all.
Data frame_of(Data data, int frame);

/// How often a task has to run for a request: once, or once for each frame of the inputs that it takes singly.
int runs_needed(const Task& task, const Request& request);
/// What it gets for one of those.
Request request_for_frame(const Task& task, Request request, int frame);

/// Runs a checked request as often as is needed, and checks what each run gives.
///
/// Of several runs, images, labels and transforms are joined as frames, on the GPU if they are there. Regions become
/// labels, with any further levels numbered from 2. Tables gain a column of frames. A figure that is a number becomes a
/// list, and one that is true or false tells whether it holds in all frames.
TaskResult run_over_frames(const Task& task, const Request& request, Device device, Context& context);

}  // namespace tessera
