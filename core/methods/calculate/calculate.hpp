// An expression over bands, worked out for every voxel.
#pragma once

#include "core/base/expression.hpp"
#include "core/task/context.hpp"

namespace tessera::calculate {

/// What a variable of the expression stands for.
struct Operand {
  int image = 0, channel = 0;
};

/// For one frame.
struct Calculation {
  Expression expression;
  std::vector<Operand> operands;  ///< By the variables' numbers.
  std::vector<Image> images;      ///< All on one grid.
};

/// Of the voxels that have a value.
struct Figures {
  std::int64_t count = 0;
  double sum = 0;
  float min = INFINITY, max = -INFINITY;

  TESSERA_HD void add(const Figures& other) {
    *this = {count + other.count, sum + other.sum, smaller(min, other.min), larger(max, other.max)};
  }
};

struct Calculated {
  Image result;  ///< Floats, with no data where it is not finite.
  Figures figures;
};

using Calculator = Calculated (*)(const Calculation&, Context&);

/// Reduces the frames of each voxel to one float, leaving out those with no data. `against` is the second argument of a
/// reduction that has one. Both hold floats.
using FrameReducer = Image (*)(FrameReduction, const Image& values, const Image& against, Context&);

struct Engines {
  Calculator calculate;
  FrameReducer reduce;
};

Calculated calculate_on_cpu(const Calculation& calculation, Context& context);
Engines cpu_engines();

}  // namespace tessera::calculate
