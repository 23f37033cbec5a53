// The steps that an expression is made of, for host and device.
#pragma once

#include "core/base/scalar.hpp"

namespace tessera {

/// In the order of how many operands they take.
enum class Operation : std::uint8_t {
  constant,
  variable,
  negate,
  logical_not,
  abs,
  sqrt,
  log,
  log10,
  exp,
  floor,
  round,
  add,
  subtract,
  multiply,
  divide,
  power,
  min,
  max,
  bit,
  below,
  at_most,
  above,
  at_least,
  equal,
  unequal,
  both,
  either,
  where,
};

TESSERA_HD int operands_of(Operation operation) {
  if (operation <= Operation::variable) return 0;
  if (operation <= Operation::round) return 1;
  return operation <= Operation::either ? 2 : 3;
}

/// It takes its operands from a stack, and puts its result there.
struct ExpressionStep {
  Operation operation = Operation::constant;
  float constant = 0;
  int variable = 0;
};

constexpr int deepest_stack = 24;

/// Truth is 1 or 0. An operand with no value gives no value, except in the branch that `where` does not take.
TESSERA_HD float operate(Operation operation, float a, float b, float c) {
  const auto unless_missing = [&](float result) { return has_value(a) && has_value(b) ? result : no_value; };
  const auto truth = [&](bool holds) { return unless_missing(holds ? 1 : 0); };
  switch (operation) {
    case Operation::negate:
      return -a;
    case Operation::logical_not:
      return has_value(a) ? choose(a == 0, 1, 0) : no_value;
    case Operation::abs:
      return fabsf(a);
    case Operation::sqrt:
      return sqrtf(a);
    case Operation::log:
      return logf(a);
    case Operation::log10:
      return log10f(a);
    case Operation::exp:
      return expf(a);
    case Operation::floor:
      return floorf(a);
    case Operation::round:
      return roundf(a);
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a - b;
    case Operation::multiply:
      return a * b;
    case Operation::divide:
      return a / b;
    case Operation::power:
      return unless_missing(powf(a, b));
    case Operation::min:
      return unless_missing(smaller(a, b));
    case Operation::max:
      return unless_missing(larger(a, b));
    case Operation::bit:
      return a >= 0 && a < 0x1p24F && b >= 0 && b < 24
                 ? static_cast<float>(static_cast<int>(a) >> static_cast<int>(b) & 1)
                 : no_value;
    case Operation::below:
      return truth(a < b);
    case Operation::at_most:
      return truth(a <= b);
    case Operation::above:
      return truth(a > b);
    case Operation::at_least:
      return truth(a >= b);
    case Operation::equal:
      return truth(a == b);
    case Operation::unequal:
      return truth(a != b);
    case Operation::both:
      return truth(a != 0 && b != 0);
    case Operation::either:
      return truth(a != 0 || b != 0);
    default:
      return has_value(a) ? choose(a != 0, b, c) : no_value;
  }
}

}  // namespace tessera
