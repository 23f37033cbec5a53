#include "core/task/parameter.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera {
namespace {

[[noreturn]] void refuse(const Parameter& parameter, const std::string& wanted, const std::string& given) {
  throw UsageError(text("{} must be {}, not {}", parameter.name, wanted, given));
}

/// The separated numbers in `spelling`, or none if anything else is there.
std::vector<double> parse_numbers(const std::string& spelling, char separator = ',') {
  std::vector<double> numbers;
  const char* end = spelling.data() + spelling.size();
  for (const char* at = spelling.data();; ++at) {
    while (at != end && *at == ' ') ++at;
    const auto parsed = std::from_chars(at, end, numbers.emplace_back());
    if (parsed.ec != std::errc() || !std::isfinite(numbers.back())) return {};
    at = parsed.ptr;
    if (at == end) return numbers;
    if (*at != separator) return {};
  }
}

bool is_whole(double number) { return number == std::floor(number) && std::abs(number) < 2e9; }

Seed seed_of(const Parameter& parameter, const std::vector<double>& numbers, const std::string& quoted) {
  const auto count = std::ssize(numbers);
  if ((count != 3 && count != 4 && count != 6) ||
      !std::all_of(numbers.begin(), numbers.begin() + std::min<std::ptrdiff_t>(count, 4), is_whole)) {
    refuse(parameter, "I,J,K[,LABEL[,LOW,HIGH]] with whole I, J, K and LABEL", quoted);
  }
  Seed seed{nearest_voxel({numbers[0], numbers[1], numbers[2]}), {}, {}};
  if (count >= 4) seed.label = static_cast<int>(numbers[3]);
  if (count == 6) seed.range = Interval{numbers[4], numbers[5]};
  return seed;
}

Prompt prompt_of(const Parameter& parameter, const std::vector<double>& numbers, const std::string& quoted) {
  const bool is_box = parameter.type == ParameterType::boxes;
  if (const auto prompt = is_box ? box_prompt(numbers) : point_prompt(numbers)) return *prompt;
  refuse(parameter,
         is_box ? "X0,X1,Y0,Y1[,K] or X0,X1,Y0,Y1,Z0,Z1[,LABEL], each with its low end first" : "I,J[,K[,LABEL]]",
         quoted);
}

/// For FIRST:LAST:STEP.
std::vector<double> numbers_in_range(const Parameter& parameter, const std::vector<double>& range,
                                     const std::string& quoted) {
  const double steps = std::floor((range[1] - range[0]) / range[2] + 1e-9);
  if (!(steps >= 0 && steps < 10'000))
    refuse(parameter, "a range that reaches LAST from FIRST in under 10,000 steps", quoted);
  std::vector<double> numbers;
  for (int step = 0; step <= steps; ++step) numbers.push_back(range[0] + step * range[2]);
  return numbers;
}

std::vector<double> whole_tuples(const Parameter& parameter, std::vector<double> numbers, const std::string& quoted) {
  if (parameter.tuple.ends_with(']') && std::ssize(numbers) + 1 == parameter.tuple_size())
    numbers.push_back(numbers.back());
  if (std::ssize(numbers) % parameter.tuple_size() != 0) refuse(parameter, parameter.tuple, quoted);
  return numbers;
}

/// `quoted` is what the user gave, for messages.
Value value_from(const Parameter& parameter, const std::vector<double>& numbers, const std::string& quoted) {
  switch (parameter.type) {
    case ParameterType::integer:
      if (numbers.size() != 1 || !is_whole(numbers[0])) refuse(parameter, "a whole number", quoted);
      return static_cast<int>(numbers[0]);
    case ParameterType::number:
      if (numbers.size() != 1) refuse(parameter, "a number", quoted);
      return numbers[0];
    case ParameterType::intensities:
      if (numbers.size() != 2) refuse(parameter, "LOW,HIGH", quoted);
      return Interval{numbers[0], numbers[1]};
    case ParameterType::seeds:
      return std::vector{seed_of(parameter, numbers, quoted)};
    case ParameterType::points:
    case ParameterType::boxes:
      return std::vector{prompt_of(parameter, numbers, quoted)};
    case ParameterType::numbers:
      if (numbers.empty()) refuse(parameter, "numbers with commas between, or FIRST:LAST:STEP", quoted);
      return parameter.tuple.empty() ? numbers : whole_tuples(parameter, numbers, quoted);
    case ParameterType::rectangle:
      if (numbers.size() == 6)
        return Rectangle{{numbers[0], numbers[1]}, {numbers[2], numbers[3]}, Interval{numbers[4], numbers[5]}};
      if (numbers.size() != 4) refuse(parameter, "X0,X1,Y0,Y1 or X0,X1,Y0,Y1,Z0,Z1", quoted);
      return Rectangle{{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
    default:
      refuse(parameter, "text", quoted);
  }
}

void check_interval(const Parameter& parameter, Interval range) {
  if (range.low <= range.high) return;
  refuse(parameter, "given with its low bound first", text("{},{}", range.low, range.high));
}

void check_number(const Parameter& parameter, double number) {
  if (number >= parameter.minimum && number <= parameter.maximum) return;
  refuse(parameter, allowed_text(parameter), text("{}", number));
}

template <class T>
const T& expect(const Parameter& parameter, const Value& value) {
  if (!std::holds_alternative<T>(value)) throw UsageError(parameter.name + " was given a value of the wrong type");
  return std::get<T>(value);
}

void check(const Parameter& parameter, const Value& value) {
  switch (parameter.type) {
    case ParameterType::flag:
      expect<bool>(parameter, value);
      break;
    case ParameterType::integer:
      check_number(parameter, expect<int>(parameter, value));
      break;
    case ParameterType::number:
      check_number(parameter, expect<double>(parameter, value));
      break;
    case ParameterType::choice:
      if (const auto& choice = expect<std::string>(parameter, value); !std::ranges::count(parameter.choices, choice)) {
        refuse(parameter, "one of " + allowed_text(parameter), "'" + choice + "'");
      }
      break;
    case ParameterType::string:
      expect<std::string>(parameter, value);
      break;
    case ParameterType::intensities:
      check_interval(parameter, expect<Interval>(parameter, value));
      break;
    case ParameterType::seeds:
      for (const Seed& seed : expect<std::vector<Seed>>(parameter, value)) {
        if (seed.range) check_interval(parameter, *seed.range);
        if (const int label = seed.label.value_or(1); label < 1 || label > max_seed_label) {
          refuse(parameter, text("labelled 1 to {}", max_seed_label), text("{}", label));
        }
      }
      break;
    case ParameterType::points:
    case ParameterType::boxes:
      expect<std::vector<Prompt>>(parameter, value);
      break;
    case ParameterType::data:
      expect<NamedData>(parameter, value);
      break;
    case ParameterType::several:
      expect<std::vector<NamedData>>(parameter, value);
      break;
    case ParameterType::numbers:
      for (const double number : expect<std::vector<double>>(parameter, value)) check_number(parameter, number);
      if (const auto& all = std::get<std::vector<double>>(value); std::ssize(all) % parameter.tuple_size() != 0)
        refuse(parameter, parameter.tuple, list_text(all));
      break;
    case ParameterType::rectangle:
      check_interval(parameter, expect<Rectangle>(parameter, value).x);
      check_interval(parameter, std::get<Rectangle>(value).y);
      check_interval(parameter, std::get<Rectangle>(value).z.value_or(Interval()));
      break;
  }
}

void require_effect(const Parameter& parameter, const Value& value, const Arguments& given) {
  const auto is_given = [&](const std::string& name) { return given.has(name); };
  const auto is_default_as = [&]<class T>(T) {
    const T* own = std::get_if<T>(&value);
    const T* usual = std::get_if<T>(&parameter.default_value);
    return own && usual && *own == *usual;
  };
  if (parameter.needs.empty() || std::ranges::any_of(parameter.needs, is_given) || is_default_as(int()) ||
      is_default_as(bool()))
    return;
  throw UsageError(text("{} has no effect without {}", parameter.name, joined(parameter.needs, " or ")));
}

}  // namespace

std::span<NamedData> data_in(Value& value) {
  if (auto* one = std::get_if<NamedData>(&value)) return {one, 1};
  if (auto* several = std::get_if<std::vector<NamedData>>(&value)) return *several;
  return {};
}

std::span<const NamedData> data_in(const Value& value) { return data_in(const_cast<Value&>(value)); }

void check_seeds(const std::vector<Seed>& seeds, const Image& image) {
  const Extent size = image.size();
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const Voxel at = seeds[i].at;
    const std::string seed = text("seed {} at {},{},{}", i + 1, at.x, at.y, at.z);
    if (!size.contains(at)) {
      throw Error(text("{} is outside the image, whose voxels run from 0,0,0 to {},{},{}", seed, size.x - 1, size.y - 1,
                       size.z - 1));
    }
    if (!has_value(image.view().at(size.offset(at)))) throw Error(seed + " is on a voxel with no data");
  }
}

std::vector<Kind> Parameter::kinds() const {
  std::vector all{kind};
  if (takes_regions) all.push_back(Kind::regions);
  if (takes_table) all.push_back(Kind::table);
  return all;
}

int Parameter::tuple_size() const { return 1 + static_cast<int>(std::ranges::count(tuple, ',')); }

Parameter mask_parameter(std::string title, std::string help, bool advanced) {
  return {.name = "mask",
          .title = std::move(title),
          .help = std::move(help),
          .type = ParameterType::data,
          .advanced = advanced,
          .kind = Kind::image,
          .is_mask = true};
}

Parameter box_parameter() {
  return {.name = "roi",
          .title = "Only a box",
          .help = "Work only on columns X0 up to X1 and rows Y0 up to Y1, and in a volume on planes Z0 up to Z1.",
          .type = ParameterType::rectangle,
          .unit = "px",
          .selects = true};
}

bool Arguments::has(const std::string& name) const {
  const auto found = values_.find(name);
  return found != values_.end() && !std::holds_alternative<std::monostate>(found->second);
}

Arguments complete(const std::vector<Parameter>& parameters, const Arguments& given) {
  for (const auto& entry : given.values()) {
    if (!std::ranges::count(parameters, entry.first, &Parameter::name)) {
      throw UsageError("this task has no parameter called " + entry.first);
    }
  }
  Arguments result;
  std::map<std::string, std::string> set_in_group;
  for (const Parameter& parameter : parameters) {
    if (!given.has(parameter.name)) {
      result.set(parameter.name, parameter.default_value);
      continue;
    }
    if (!parameter.group.empty()) {
      const auto [other, is_first] = set_in_group.emplace(parameter.group, parameter.name);
      if (!is_first) throw UsageError(text("give either {} or {}, not both", other->second, parameter.name));
    }
    Value value = given.values().at(parameter.name);
    if (const int* whole = std::get_if<int>(&value); whole && parameter.type == ParameterType::number) {
      value = 1.0 * *whole;
    }
    if (const auto* one = std::get_if<NamedData>(&value); one && parameter.type == ParameterType::several)
      value = std::vector{*one};
    check(parameter, value);
    require_effect(parameter, value, given);
    result.set(parameter.name, std::move(value));
  }
  return result;
}

bool is_yes(const std::string& name, const std::string& spelling) {
  const std::string word = in_lower_case(spelling);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw UsageError(text("{} must be yes or no, not '{}'", name, spelling));
}

Value parse_value(const Parameter& parameter, const std::string& spelling) {
  if (parameter.type == ParameterType::flag) return is_yes(parameter.name, spelling);
  if (parameter.takes_text()) return parameter.synonyms.contains(spelling) ? parameter.synonyms.at(spelling) : spelling;
  const std::string quoted = "'" + spelling + "'";
  const std::vector<double> range = parse_numbers(spelling, ':');
  if (parameter.type == ParameterType::numbers && range.size() == 3) return numbers_in_range(parameter, range, quoted);
  return value_from(parameter, parse_numbers(spelling), quoted);
}

Value value_of(const Parameter& parameter, const std::vector<double>& numbers) {
  if (parameter.takes_text()) return list_text(numbers);
  const bool finite = std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
  return value_from(parameter, finite ? numbers : std::vector<double>(), "'" + list_text(numbers) + "'");
}

std::string list_text(const std::vector<double>& numbers, int digits) {
  const auto spell = [&](double number) { return text("{:.{}g}", number, digits); };
  const auto uneven = [&](double a, double b) { return b <= a || spell(b - a) != spell(numbers[1] - numbers[0]); };
  if (numbers.size() > 4 && std::ranges::adjacent_find(numbers, uneven) == numbers.end()) {
    return spell(numbers[0]) + ":" + spell(numbers.back()) + ":" + spell(numbers[1] - numbers[0]);
  }
  std::string list;
  for (const double number : numbers) list += (list.empty() ? "" : ",") + spell(number);
  return list;
}

std::string allowed_text(const Parameter& parameter) {
  if (parameter.type == ParameterType::integer || parameter.type == ParameterType::number ||
      parameter.type == ParameterType::numbers) {
    if (!std::isfinite(parameter.minimum) || !parameter.tuple.empty()) return "";
    return std::isfinite(parameter.maximum) ? text("{} to {}", parameter.minimum, parameter.maximum)
                                            : text("at least {}", parameter.minimum);
  }
  return parameter.type == ParameterType::string ? "" : listed(parameter.choices);
}

}  // namespace tessera
