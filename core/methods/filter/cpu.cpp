#include "core/cpu/vectorised.hpp"
#include "core/methods/filter/steps.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::filter {
namespace {

TESSERA_VECTORISED void search_row(const MedianSearch<host_lanes> search, Voxel at) {
  for (; at.x < search.values.size.x; at.x += host_lanes) search(at);
}

}  // namespace

void search_rows(const compute::HostLoops& loops, const MedianSearch<host_lanes>& search) {
  loops.each_row(search.values.size, [&](Voxel start) { search_row(search, start); }, 16);
}

Filtered filter_on_cpu(const Image& image, const Params& params, Context& context) {
  return filter_on<compute::CpuLoops>(image, params, context);
}

}  // namespace tessera::filter
