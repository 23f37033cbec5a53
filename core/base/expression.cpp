#include "core/base/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <optional>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera {
namespace {

struct Infix {
  std::string_view sign;
  Operation operation;
  int binding;  ///< A higher one is worked out first.
};

constexpr int not_binding = 3, power_binding = 7;

/// A sign stands before any that is its beginning.
constexpr std::array<Infix, 19> infixes{{{"or", Operation::either, 1},
                                         {"||", Operation::either, 1},
                                         {"|", Operation::either, 1},
                                         {"and", Operation::both, 2},
                                         {"&&", Operation::both, 2},
                                         {"&", Operation::both, 2},
                                         {"<=", Operation::at_most, 4},
                                         {">=", Operation::at_least, 4},
                                         {"==", Operation::equal, 4},
                                         {"!=", Operation::unequal, 4},
                                         {"<", Operation::below, 4},
                                         {">", Operation::above, 4},
                                         {"=", Operation::equal, 4},
                                         {"+", Operation::add, 5},
                                         {"-", Operation::subtract, 5},
                                         {"**", Operation::power, power_binding},
                                         {"^", Operation::power, power_binding},
                                         {"*", Operation::multiply, 6},
                                         {"/", Operation::divide, 6}}};

bool is_comparison(Operation operation) { return operation >= Operation::below && operation <= Operation::unequal; }

bool belongs_to_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter > 127;
}

int stack_needed(const Expression& expression) {
  int height = 0;
  int highest = 0;
  for (const ExpressionStep& step : expression) {
    height += 1 - operands_of(step.operation);
    highest = std::max(highest, height);
  }
  return highest;
}

void require_shallow(const Expression& expression) {
  if (stack_needed(expression) > deepest_stack) throw UsageError("the expression is nested too deeply");
}

// NOLINTBEGIN(misc-no-recursion): expressions nest, and `nesting_` bounds how far
class Parser {
 public:
  Parser(const std::string& words, const Vocabulary& vocabulary, const Reducers* reducers)
      : whole_(words), rest_(words), vocabulary_(vocabulary), reducers_(reducers) {}

  Expression read_all() {
    read_chain(0);
    skip_spaces();
    if (!rest_.empty()) refuse("an operator");
    return steps_;
  }

 private:
  [[noreturn]] void refuse(const std::string& wanted) const {
    const std::string place = rest_.empty() ? "at its end" : text("before '{}'", rest_.substr(0, 20));
    throw UsageError(text("the expression '{}' needs {} {}", whole_, wanted, place));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool comes_next(std::string_view sign) {
    skip_spaces();
    if (!rest_.starts_with(sign)) return false;
    return !belongs_to_name(sign[0]) || rest_.size() == sign.size() || !belongs_to_name(rest_[sign.size()]);
  }

  bool take(std::string_view sign) {
    if (!comes_next(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) refuse(text("'{}'", sign));
  }

  /// Operands with the signs between them that bind at least this tightly.
  void read_chain(int least_binding) {
    if (++nesting_ > 100) refuse("fewer brackets");
    read_operand();
    for (bool compared = false;;) {
      const auto* next = std::ranges::find_if(infixes, [&](const Infix& one) { return comes_next(one.sign); });
      if (next == infixes.end() || next->binding < least_binding) break;
      // 0 < a < 1 would compare a truth with 1.
      if (compared && is_comparison(next->operation)) refuse("'and' and a whole second comparison");
      compared = is_comparison(next->operation);
      take(next->sign);
      read_chain(next->binding == power_binding ? power_binding : next->binding + 1);
      steps_.push_back({next->operation});
    }
    --nesting_;
  }

  void read_operand() {
    const auto first = std::ssize(steps_);
    if (take("-")) {
      read_chain(power_binding);
      steps_.push_back({Operation::negate});
    } else if (take("not") || take("!")) {
      read_chain(not_binding);
      steps_.push_back({Operation::logical_not});
    } else if (take("(")) {
      read_chain(0);
      expect(")");
    } else if (!read_number()) {
      const std::string name = read_name();
      take("(") ? read_call(name) : add_meaning_of(name);
    }
    if (reducers_ && take("[")) read_frame_of(first);
  }

  /// The steps from `first` on are taken in one frame.
  void read_frame_of(std::ptrdiff_t first) {
    const Expression operand(steps_.begin() + first, steps_.end());
    require_shallow(operand);
    skip_spaces();
    int frame = 0;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), frame);
    if (failure != std::errc()) refuse("the number of a frame");
    rest_.remove_prefix(end - rest_.data());
    expect("]");
    steps_.resize(first);
    add_variable(reducers_->in_frame(operand, frame));
  }

  void add_variable(int variable) { steps_.push_back({Operation::variable, 0, variable}); }

  /// One that is worked out on its own.
  Expression read_argument() {
    const Expression before = std::exchange(steps_, {});
    read_chain(0);
    require_shallow(steps_);
    return std::exchange(steps_, before);
  }

  void read_reduction(FrameReduction reduction) {
    std::vector<Expression> arguments{read_argument()};
    if (reduction >= FrameReduction::slope) {
      expect(",");
      arguments.push_back(read_argument());
    }
    expect(")");
    add_variable(reducers_->over_frames(reduction, arguments));
  }

  bool read_number() {
    if (rest_.find_first_of("0123456789.") != 0) return false;
    float number = 0;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (failure != std::errc()) refuse("a number that a float can hold");
    rest_.remove_prefix(end - rest_.data());
    steps_.push_back({Operation::constant, number});
    return true;
  }

  std::string read_name() {
    const bool quoted = rest_.find_first_of("\"'") == 0;
    const std::size_t length =
        quoted ? rest_.find(rest_[0], 1) : std::ranges::find_if_not(rest_, belongs_to_name) - rest_.begin();
    if (length == 0) refuse("a number or a name");
    if (length == std::string_view::npos) refuse("a name in closed quotes");
    const std::string name(quoted ? rest_.substr(1, length - 1) : rest_.substr(0, length));
    rest_.remove_prefix(quoted ? length + 1 : length);
    return name;
  }

  void read_statistic(const std::string& name) {
    const Expression argument = read_argument();
    std::optional<double> percentile;
    if (name == "median") percentile = 50;
    if (name == "percentile") {
      expect(",");
      skip_spaces();
      if (!read_number() || steps_.back().constant > 100) refuse("a percentile from 0 to 100");
      percentile = steps_.back().constant;
      steps_.pop_back();
    }
    expect(")");
    add_variable(reducers_->over_cases(argument, percentile));
  }

  void read_call(const std::string& name) {
    using enum Operation;
    static const std::map<std::string, Operation> functions{
        {"abs", abs},     {"sqrt", sqrt}, {"log", log}, {"log10", log10}, {"exp", exp},     {"floor", floor},
        {"round", round}, {"min", min},   {"max", max}, {"pow", power},   {"where", where}, {"bit", bit}};
    static const std::map<std::string, FrameReduction> reductions{
        {"tmean", FrameReduction::mean},  {"tmedian", FrameReduction::median},    {"tmin", FrameReduction::min},
        {"tmax", FrameReduction::max},    {"tsum", FrameReduction::sum},          {"tstd", FrameReduction::deviation},
        {"slope", FrameReduction::slope}, {"integral", FrameReduction::integral}, {"at_peak", FrameReduction::at_peak}};
    const std::string lower = in_lower_case(name);
    if (reducers_ && reductions.contains(lower)) return read_reduction(reductions.at(lower));
    if (reducers_ && (lower == "mean" || lower == "median" || lower == "percentile")) return read_statistic(lower);
    const auto function = functions.find(lower);
    if (function == functions.end())
      throw UsageError(text(
          "the expression calls {}, but the functions are abs, sqrt, log, log10, exp, floor, round, min, max, bit, "
          "{}pow and where{}",
          name, reducers_ ? "mean, median, percentile, " : "",
          reducers_ ? "; and over frames tmean, tmedian, tmin, tmax, tsum, tstd, slope, integral and at_peak" : ""));
    for (int operand = 0; operand < operands_of(function->second); ++operand) {
      if (operand > 0) expect(",");
      read_chain(0);
    }
    expect(")");
    steps_.push_back({function->second});
  }

  void add_meaning_of(const std::string& name) {
    if (name == "nodata") return steps_.push_back({Operation::constant, no_value});
    const Meaning meaning = vocabulary_(name);
    if (const int* variable = std::get_if<int>(&meaning)) return add_variable(*variable);
    std::ranges::copy(Parser(std::get<std::string>(meaning), vocabulary_, reducers_).read_all(),
                      std::back_inserter(steps_));
  }

  const std::string& whole_;
  std::string_view rest_;
  const Vocabulary& vocabulary_;
  const Reducers* reducers_;
  Expression steps_;
  int nesting_ = 0;
};
// NOLINTEND(misc-no-recursion)

/// A loop of its own for each operation, which the compiler can vectorise. The operands' rows follow one another.
template <int Number>
void operate_on_rows(float* first, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    first[i] = operate(static_cast<Operation>(Number), first[i], first[count + i], first[2 * count + i]);
}

constexpr auto row_operations = []<int... Numbers>(std::integer_sequence<int, Numbers...>) {
  return std::array{operate_on_rows<Numbers>...};
}(std::make_integer_sequence<int, static_cast<int>(Operation::where) + 1>());

}  // namespace

Expression parse_expression(const std::string& words, const Vocabulary& vocabulary, const Reducers* reducers) {
  Expression expression = Parser(words, vocabulary, reducers).read_all();
  require_shallow(expression);
  return expression;
}

void evaluate(const Expression& expression, const std::function<void(int, std::span<float>)>& read,
              std::span<float> results) {
  const std::size_t count = results.size();
  // Every operation is handed three rows.
  std::vector<float> stack(count * (stack_needed(expression) + 2));
  int height = 0;
  for (const ExpressionStep& step : expression) {
    height -= operands_of(step.operation);
    const std::span<float> row = std::span(stack).subspan(height * count, count);
    if (step.operation == Operation::constant) {
      std::ranges::fill(row, step.constant);
    } else if (step.operation == Operation::variable) {
      read(step.variable, row);
    } else {
      row_operations.at(static_cast<int>(step.operation))(row.data(), count);
    }
    ++height;
  }
  std::copy_n(stack.begin(), count, results.begin());
}

}  // namespace tessera
