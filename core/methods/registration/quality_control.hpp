#pragma once

#include <string>

#include "core/methods/registration/fluid.hpp"

namespace tessera::registration {

/// The matches of one registration.
struct Matches {
  MetricValue before, after;  ///< At full size.
  MetricValue coarse;         ///< Of the linear map, on a level where noise has averaged out.

  /// Whether the result is worse than the start, as far as the two can be compared.
  bool fell() const;
};

/// Why a finished registration should not be trusted, and what to do; or nothing.
std::string qc_failure(const Result& result, const Side& fixed, const Side& moving, const Matches& matches);

}  // namespace tessera::registration
