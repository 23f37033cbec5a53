// A map's accuracies and areas, with their intervals.
#pragma once

#include "core/labels/class_map.hpp"
#include "core/methods/accuracy/estimator.hpp"
#include "core/task/result.hpp"

namespace tessera::accuracy {

/// The map in labels or in an image.
ClassMap class_map_in(const Data& data);

/// Whether it holds points that `sample` has drawn.
bool is_drawn_sample(const NamedData& reference);

/// Of `Assessment::areas`.
constexpr int mapped_area_column = 4;

struct Assessment {
  Table accuracy;  ///< For each class its accuracies, and its row of the confusion matrix in points.
  Table areas;     ///< For each class its estimated area with its interval, and the area in the map.
  Estimate overall;
  double macro_f1 = 0;
  std::int64_t points = 0;
  double sampled_area = 0;          ///< That of the strata with points.
  std::vector<std::string> doubts;  ///< Why the intervals may not hold.

  /// "87.5% ± 3.1 right, from 200 points".
  std::string summary() const;
};

/// The strata are those that drawn points name, and for any other reference the map's classes. `field` has the true
/// classes, as for `classify::truth_on`. Throws Error if no labelled point lies on the map.
Assessment assess(const ClassMap& map, const NamedData& reference, const std::optional<std::string>& field,
                  std::vector<std::string>& warnings);

}  // namespace tessera::accuracy
