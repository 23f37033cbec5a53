#pragma once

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

inline std::string cell(double value) { return std::isnan(value) ? "" : text("{:.10g}", value); }

}  // namespace tessera::io
