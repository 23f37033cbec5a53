// What every way to find change in 2D reports.
#pragma once

#include "core/task/result.hpp"

namespace tessera::change {

constexpr Label unchanged = 1, changed = 2;

/// Areas are in the square of the unit of `voxel_sides`.
struct Findings {
  Image map;  ///< Of `unchanged` and `changed`.
  double changed_area = 0, compared_area = 0;
  std::int64_t objects = 0;            ///< How many were compared, each by itself.
  std::vector<double> correlations{};  ///< Between the dates, on the ground that stayed the same.
  std::string doubt{};
};

/// A result with the map, the figures and the summary.
TaskResult result_of(const Findings& findings);

}  // namespace tessera::change
