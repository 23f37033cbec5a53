#pragma once

// The GPU as the programs see it. Nothing here needs a CUDA header, a card or a driver.

#include "core/base/meter.hpp"
#include "core/task/runner.hpp"

namespace tessera::gpu {

/// Begins the GPU's start-up in the background, and makes images take pinned memory if it succeeds.
/// Call it before other threads start, because it sets an environment variable for the driver.
void start();

/// Starts the GPU if need be, and waits for that.
const GpuStatus& status();

/// Pins enough memory for an ordinary scan and its results, which takes a few tenths of a second that the first run
/// would otherwise pay. Waits for start-up, and does nothing without a GPU.
void reserve_pinned_memory();

/// Frees the copies of images kept on the card, so that the next run uploads its input again.
void forget_images();

/// Counts what runs hold on the card. One that would pass its limit fails with GpuOutOfMemory.
Meter& device_memory();

}  // namespace tessera::gpu
