#pragma once

#include <cstdint>
#include <format>
#include <string>
#include <string_view>
#include <vector>

namespace tessera {

std::string format_arguments(std::string_view pattern, std::format_args arguments);

/// std::format, compiled once instead of in every file, which saves a second or two for each.
template <class... Arguments>
std::string text(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return format_arguments(pattern.get(), std::make_format_args(arguments...));
}

/// With the letters A to Z in lower case.
std::string in_lower_case(std::string words);

/// Without the mark that some editors put before UTF-8.
std::string_view without_byte_order_mark(std::string_view words);

/// How many levels of arrays and objects a JSON or CBOR file may have. Parsers recurse, and would run out of stack.
constexpr int deepest_nesting = 64;

/// Whether JSON text has more levels than that.
bool is_nested_too_deeply(std::string_view json);

/// The words with `between` between them.
std::string joined(const std::vector<std::string>& words, std::string_view between = ", ");

/// "a, b, c". Beyond `most` of them it says how many more there are.
std::string listed(const std::vector<std::string>& words, std::size_t most = 20);

/// "1,234,567".
std::string count_text(std::int64_t count);

/// "0.42 ms", "18.3 ms" or "2.41 s".
std::string duration_text(double milliseconds);

/// "310 MB" or "1.4 GB".
std::string bytes_text(std::int64_t bytes);

}  // namespace tessera
