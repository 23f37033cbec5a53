#include "core/methods/calculate/figures.hpp"
#include "core/methods/calculate/reductions.hpp"
#include "cuda/backends.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/loops.cuh"

namespace tessera::gpu {
namespace {

struct Band {
  SampleView image;
  int channel;
};

__global__ void calculate_kernel(const ExpressionStep* steps, int step_count, const Band* bands, std::int64_t count,
                                 float* results) {
  const std::int64_t voxel = thread_index();
  if (voxel >= count) return;
  // Every operation is handed three operands.
  float stack[deepest_stack + 2] = {};
  int height = 0;
  for (int i = 0; i < step_count; ++i) {
    const ExpressionStep step = steps[i];
    height -= operands_of(step.operation);
    if (step.operation == Operation::constant) {
      stack[height] = step.constant;
    } else if (step.operation == Operation::variable) {
      stack[height] = bands[step.variable].image.at(voxel, bands[step.variable].channel);
    } else {
      stack[height] = operate(step.operation, stack[height], stack[height + 1], stack[height + 2]);
    }
    ++height;
  }
  results[voxel] = SampleView::finite(stack[0]);
}

calculate::Calculated calculator(const calculate::Calculation& calculation, Context& context) {
  GpuLoops loops(context);
  const Image& grid = calculation.images.at(0);
  std::int64_t bytes = 4 * grid.size().count();
  for (const Image& image : calculation.images) bytes += stored_bytes(image);
  require_room(bytes);
  std::vector<SampleView> views;
  for (const Image& image : calculation.images) views.push_back(loops.upload(image));
  std::vector<Band> bands;
  for (const auto [image, channel] : calculation.operands) bands.push_back({views[image], channel});
  const DeviceArray<Band> bands_on_gpu(bands);
  const DeviceArray<ExpressionStep> steps(calculation.expression);
  DeviceArray<float> results(grid.size().count());
  launch(calculate_kernel, blocks_for(results.size()), block_size, steps.data(), static_cast<int>(steps.size()),
         bands_on_gpu.data(), results.size(), results.data());
  Image result = Image::deferred(SampleType::float32, grid.size(), grid.geometry());
  const calculate::Figures figures = calculate::figures_of(loops, results.data(), grid.size());
  loops.hand_over(std::move(results), result);
  return {result, figures};
}

}  // namespace

calculate::Engines calculate_engines() { return {calculator, calculate::reduce_frames<GpuLoops>}; }

}  // namespace tessera::gpu
