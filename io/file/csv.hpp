#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "core/base/text.hpp"

namespace tessera::io {

/// Text that a spreadsheet would take for a formula gets a leading apostrophe.
inline std::string cell(std::string value) {
  if (value.find_first_of("=+-@\t\r") == 0) value.insert(0, "'");
  if (value.find_first_of("\",;\t\r\n") == std::string::npos) return value;
  std::string quoted = "\"";
  for (const char letter : value) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// Adds a number to ten digits, or nothing for NaN.
inline void append_cell(std::string& line, double value) {
  if (std::isnan(value)) return;
  // The id of a parcel may well be longer.
  if (std::abs(value) >= 1e10 && std::abs(value) < 9e15 && value == std::floor(value)) {
    line += text("{:.0f}", value);
    return;
  }
  std::array<char, 32> digits{};
  // Whole numbers are common, and come out the same several times as quickly.
  const bool is_count = value > 0 && value < 1e10 && value == static_cast<double>(static_cast<std::int64_t>(value));
  line.append(digits.data(),
              is_count ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(value)).ptr
                       : std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 10).ptr);
}

inline std::string cell(double value) {
  std::string digits;
  append_cell(digits, value);
  return digits;
}

}  // namespace tessera::io
