#include "core/base/text.hpp"
#include <algorithm>
#include <utility>

namespace tessera {

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::string in_lower_case(std::string words) {
  std::ranges::transform(words, words.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return words;
}

std::string_view without_byte_order_mark(std::string_view words) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return words.substr(words.starts_with(mark) ? mark.size() : 0);
}

bool is_nested_too_deeply(std::string_view json) {
  std::int64_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < json.size() && depth <= deepest_nesting; ++i) {
    const char letter = json[i];
    if (letter == '\\') ++i;
    if (letter == '"') in_string = !in_string;
    if (!in_string && (letter == '[' || letter == '{')) ++depth;
    if (!in_string && (letter == ']' || letter == '}')) --depth;
  }
  return depth > deepest_nesting;
}

std::string joined(const std::vector<std::string>& words, std::string_view between) {
  std::string all;
  for (std::string_view gap; const std::string& word : words) all.append(std::exchange(gap, between)).append(word);
  return all;
}

std::string listed(const std::vector<std::string>& words, std::size_t most) {
  if (words.size() <= most) return joined(words);
  return text("{} and {} more", joined({words.begin(), words.begin() + static_cast<std::ptrdiff_t>(most)}),
              words.size() - most);
}

std::string count_text(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string duration_text(double milliseconds) {
  if (milliseconds >= 1000) return text("{:.2f} s", milliseconds / 1000);
  return text("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : milliseconds < 100 ? 1 : 0);
}

std::string bytes_text(std::int64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 999.5 ? text("{:.3g} MB", megabytes) : text("{:.1f} GB", megabytes / 1000);
}

}  // namespace tessera
