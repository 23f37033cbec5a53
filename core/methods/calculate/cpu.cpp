#include <algorithm>

#include "core/compute/host_loops.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/calculate/calculate.hpp"
#include "core/methods/calculate/figures.hpp"
#include "core/methods/calculate/reductions.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::calculate {

Calculated calculate_on_cpu(const Calculation& calculation, Context& context) {
  const Image& grid = calculation.images.at(0);
  require_memory(4 * grid.size().count(), "work on a part of the image");
  Image result(SampleType::float32, grid.size(), grid.geometry());
  const std::span<float> values = result.writable<float>();
  const auto calculate_piece = [&](std::int64_t begin, std::int64_t end) {
    const auto read = [&](int variable, std::span<float> row) {
      const Operand operand = calculation.operands[variable];
      calculation.images[operand.image].view().read(begin, end - begin, row.data(), operand.channel);
    };
    const std::span<float> piece = values.subspan(begin, end - begin);
    evaluate(calculation.expression, read, piece);
    std::ranges::transform(piece, piece.begin(), SampleView::finite);
  };
  parallel_for(std::ssize(values), 4096, calculate_piece, context.stop);
  compute::HostLoops loops(context.stop);
  return {result, figures_of(loops, values.data(), grid.size())};
}

Engines cpu_engines() { return {calculate_on_cpu, reduce_frames<compute::CpuLoops>}; }

}  // namespace tessera::calculate
