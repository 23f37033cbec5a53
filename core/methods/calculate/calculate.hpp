// An expression over bands, worked out for every voxel.
#pragma once

#include "core/base/expression.hpp"
#include "core/task/context.hpp"

namespace tessera::calculate {

/// What a variable of the expression stands for.
struct Operand {
  int image = 0, channel = 0;
};

struct Calculation {
  Expression expression;
  std::vector<Operand> operands;  ///< By the variables' numbers.
  std::vector<Image> images;      ///< All on one grid.
};

/// Gives floats, with no data where the result is not finite.
using Calculator = Image (*)(const Calculation&, Context&);

Image calculate_on_cpu(const Calculation& calculation, Context& context);

}  // namespace tessera::calculate
