#pragma once

#include <string>

#include "core/methods/fluid/fluid.hpp"

namespace tessera::fluid {

/// The matches of one registration.
struct Matches {
  Match before, after;  ///< At full size.
  Match coarse;         ///< Of the linear map, on a level where noise has averaged out.

  /// Whether the result is worse than the start, as far as the two can be compared.
  bool fell() const;
};

/// Why a finished registration should not be trusted, and what to do; or nothing.
std::string doubt_about(const Result& result, const Side& fixed, const Side& moving, const Matches& matches);

}  // namespace tessera::fluid
