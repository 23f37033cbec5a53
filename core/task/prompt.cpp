#include "core/task/prompt.hpp"

#include <algorithm>

#include "core/task/parameter.hpp"

namespace tessera {
namespace {

bool is_object_number(double number) { return number == std::floor(number) && number >= 1 && number <= max_seed_label; }

}  // namespace

std::optional<Prompt> point_prompt(const std::vector<double>& numbers) {
  const std::size_t count = numbers.size();
  if (count < 2 || count > 4 || (count == 4 && !is_object_number(std::abs(numbers[3])))) return {};
  const int label = count == 4 ? static_cast<int>(numbers[3]) : 0;
  return Prompt{.low = {numbers[0], numbers[1], count > 2 ? numbers[2] : 0},
                .names_slice = count > 2,
                .label = std::abs(label),
                .excludes = label < 0};
}

std::optional<Prompt> box_prompt(const std::vector<double>& numbers) {
  const std::size_t count = numbers.size();
  if (count < 4 || count > 7 || (count == 7 && !is_object_number(numbers[6]))) return {};
  const Vec3 low{numbers[0], numbers[2], count > 4 ? numbers[4] : 0};
  const Vec3 high{numbers[1], numbers[3], count > 5 ? numbers[5] : low.z + 1};
  if (low.x >= high.x || low.y >= high.y || low.z >= high.z) return {};
  return Prompt{low, high, count > 4, count == 7 ? static_cast<int>(numbers[6]) : 0};
}

std::vector<double> numbers_of(const Prompt& prompt) {
  const Vec3 low = prompt.low;
  const Vec3 high = prompt.high.value_or(low);
  std::vector<double> numbers =
      prompt.high ? std::vector{low.x, high.x, low.y, high.y, low.z, high.z} : std::vector{low.x, low.y, low.z};
  if (prompt.label != 0) numbers.push_back(prompt.excludes ? -prompt.label : prompt.label);
  return numbers;
}

int last_label(const std::vector<Prompt>& prompts) {
  return prompts.empty() ? 0 : std::ranges::max(prompts, {}, &Prompt::label).label;
}

}  // namespace tessera
