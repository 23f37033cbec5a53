#include "core/image/parts.hpp"
#include "core/task/part_steps.hpp"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {
namespace {

Image crop_on_gpu(const Image& image, Box box, Context& context) {
  GpuLoops loops(context);
  return compute::cropped(loops, image, box);
}

Image pad_on_gpu(const Image& part, Voxel corner, const Image& whole, Context& context) {
  GpuLoops loops(context);
  return compute::padded(loops, part, corner, whole);
}

Image channel_on_gpu(const Image& image, int channel, Context& context) {
  GpuLoops loops(context);
  return compute::channel_of(loops, image, channel);
}

Masked mask_on_gpu(const Image& image, const Image& mask, Context& context) {
  GpuLoops loops(context);
  return compute::masked(loops, image, mask);
}

Image binarise_on_gpu(const Image& mask, Context& context) {
  GpuLoops loops(context);
  return compute::binarised(loops, mask);
}

Image join_frames_on_gpu(const std::vector<Image>& frames, Context& context) {
  GpuLoops loops(context);
  return compute::as_frames(loops, frames);
}

}  // namespace

const PartSteps* CudaDevice::part_steps() const {
  static const PartSteps steps{crop_on_gpu, pad_on_gpu,      channel_on_gpu,
                               mask_on_gpu, binarise_on_gpu, join_frames_on_gpu};
  return &steps;
}

}  // namespace tessera::gpu
