#pragma once

// Seeded region growing (Pan et al. 2008).
//
// The paper sweeps the whole volume a fixed number of times and leaves the growth test open. Here a seed takes the
// voxels in its range that it can reach over faces, to completion. All fronts advance one voxel in each step, and of
// those that reach a voxel in the same step the lowest label wins, then the earliest seed.
//
// With an erosion of N there are three stages:
// 1. Fronts grow through their range eroded N times. A seed in the rim that was eroded starts from the nearest voxel
//    that is left.
// 2. They advance N more steps through their whole range, which gives the rim back.
// 3. Seeds in thin parts, those that dilation would not bring back, grow through the thin parts.

#include <memory>

#include "core/task/context.hpp"
#include "core/task/parameter.hpp"

namespace tessera::grow {

constexpr int max_erosion = 10;

struct Params {
  std::vector<Seed> seeds;          ///< Their label is 1 unless given.
  std::optional<Interval> range{};  ///< For seeds without their own. Both bounds count, compared as 32-bit floats.
  double tolerance = 0;             ///< With no range at all: how far values may lie from the seed's own.
  int erosion = 0;
  std::optional<int> steps{};  ///< The most that a front may take, in stages 1 and 3.
};

struct Result {
  Image labels;  ///< uint8, or uint16 for labels above 255.
  std::int64_t voxels = 0;
};

class Backend;
using BackendFactory = std::unique_ptr<Backend> (*)(Context&);

std::unique_ptr<Backend> cpu_backend(Context& context);

/// Grows through the first channel. Throws Error for a seed outside the image or its range.
/// The labels are the same on every device and for any number of threads.
Result grow(const Image& image, const Params& params, Context& context, BackendFactory backend = cpu_backend);

}  // namespace tessera::grow
