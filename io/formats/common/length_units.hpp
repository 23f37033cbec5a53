#pragma once

#include <map>
#include <string>

#include "core/base/text.hpp"

namespace tessera::io {

/// The millimetres in a unit as files spell it, or 0 for one that is no known length.
inline double millimetres_in(const std::string& unit) {
  static const std::map<std::string, double> lengths{
      {"nm", 1e-6},
      {"nanometer", 1e-6},
      {"nanometre", 1e-6},
      // With the micro sign, with the Greek letter, and as ImageJ escapes the first.
      {"µm", 1e-3},
      {"μm", 1e-3},
      {R"(\u00b5m)", 1e-3},
      {"um", 1e-3},
      {"micron", 1e-3},
      {"micrometer", 1e-3},
      {"micrometre", 1e-3},
      {"mm", 1},
      {"millimeter", 1},
      {"millimetre", 1},
      {"cm", 10},
      {"centimeter", 10},
      {"centimetre", 10},
      {"m", 1000},
      {"meter", 1000},
      {"metre", 1000}};
  std::string name = in_lower_case(unit);
  if (name.size() > 3 && name.ends_with('s')) name.pop_back();
  return lengths.contains(name) ? lengths.at(name) : 0;
}

}  // namespace tessera::io
