// Arithmetic that a user has typed.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/base/operations.hpp"

namespace tessera {

using Expression = std::vector<ExpressionStep>;

/// What a name stands for: the number of a variable, or another expression. It throws Error for one that it does not
/// know.
using Meaning = std::variant<int, std::string>;
using Vocabulary = std::function<Meaning(const std::string& name)>;

/// What is made of the values of one case over all frames. The last three take a second expression, such as the time.
enum class FrameReduction : std::uint8_t { mean, median, min, max, sum, deviation, slope, integral, at_peak };

/// What works out the parts of an expression that go beyond one case. Each gives the variable that holds its result.
struct Reducers {
  /// The mean over all cases, or else a percentile from 0 to 100.
  std::function<int(const Expression&, std::optional<double> percentile)> over_cases{};
  std::function<int(FrameReduction, const std::vector<Expression>&)> over_frames{};
  /// A negative frame counts from the end.
  std::function<int(const Expression&, int frame)> in_frame{};
};

/// Reads numbers, names (in quotes if need be), + - * / ^, comparisons, `and`, `or`, `not`, brackets, `nodata`, and the
/// functions abs, sqrt, log, log10, exp, floor, round, min, max, bit, pow and where. With reducers also mean, median
/// and percentile; tmean, tmedian, tmin, tmax, tsum, tstd, slope, integral and at_peak; and a frame in square brackets.
/// Throws UsageError, saying where it is wrong.
Expression parse_expression(const std::string& words, const Vocabulary& vocabulary, const Reducers* reducers = nullptr);

/// Works it out for as many cases as there are `results`. `read` fills a span with a variable's values for them.
void evaluate(const Expression& expression, const std::function<void(int variable, std::span<float>)>& read,
              std::span<float> results);

}  // namespace tessera
