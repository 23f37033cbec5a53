// The GPU as the programs see it. Nothing here needs a CUDA header, a GPU or a driver.
#pragma once

#include "core/compute/buffer.hpp"
#include "core/labels/labels.hpp"
#include "core/task/context.hpp"
#include "core/task/resources.hpp"

namespace tessera::gpu {

/// A new hold on the GPU of this number, not yet started. One that cannot be used says why in its status.
std::shared_ptr<Gpu> open(int number = 0);

/// The program's own hold on the first GPU.
const std::shared_ptr<Gpu>& usual();

/// Samples that somebody else keeps on a GPU, for `Image::over`. `owner` is held for as long as they are in use, and
/// work that writes them must have finished before a task starts.
std::shared_ptr<Buffer> borrow(const std::shared_ptr<Gpu>& gpu, const void* address, std::size_t size,
                               std::shared_ptr<const void> owner = {});

/// An image's samples on the context's GPU, for somebody else to read for as long as they hold them. They are uploaded
/// only if they are not there already.
std::shared_ptr<const GpuBytes> lend(const Image& image, Context& context);

/// Waits for all that this process has given the GPU, on whichever stream: another library may still be writing what
/// is borrowed, or reading a result that has been let go.
void wait_for_others(const std::shared_ptr<Gpu>& gpu);

/// `region_labels` without lines, made and kept on the context's GPU.
Image region_labels(const Image& basins, const Cut& cut, Context& context);

/// For a program that will run many tasks: starts the usual GPU in the background, loads all kernels with it, and
/// makes images take pinned memory. Call it before other threads start, because it sets an environment variable.
void start();

/// For a program whose own time counts: has the driver set up no more than one stream needs. It sets an environment
/// variable too.
void prefer_quick_start();

/// Pins enough memory for an ordinary scan and its results, which takes a few tenths of a second that the first run
/// would otherwise pay. Waits for start-up, and does nothing without a GPU.
void reserve_pinned_memory();

}  // namespace tessera::gpu
