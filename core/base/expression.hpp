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

/// Gives the mean of an expression over all cases, or else a percentile from 0 to 100.
using Reducer = std::function<float(const Expression&, std::optional<double> percentile)>;

/// Reads numbers, names (in quotes if need be), + - * / ^, comparisons, `and`, `or`, `not`, brackets, `nodata`, and the
/// functions abs, sqrt, log, log10, exp, floor, round, min, max, pow and where. With a reducer also mean, median and
/// percentile, which become constants. Throws UsageError, saying where it is wrong.
Expression parse_expression(const std::string& words, const Vocabulary& vocabulary, const Reducer& reducer = {});

/// Works it out for as many cases as there are `results`. `read` fills a span with a variable's values for them.
void evaluate(const Expression& expression, const std::function<void(int variable, std::span<float>)>& read,
              std::span<float> results);

}  // namespace tessera
