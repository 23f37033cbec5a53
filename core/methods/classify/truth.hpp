// Which class lies where, as samples or a reference say.
#pragma once

#include "core/labels/runs.hpp"
#include "core/task/data.hpp"

namespace tessera::classify {

struct Truth {
  Runs runs;                        ///< With the labels as they were given, which for a vector file are its features.
  std::map<Label, Label> class_of;  ///< For each of those.
  LabelStyles legend;
  bool by_feature = false;
  bool numbered = false, named = false;  ///< Whether the classes' numbers, and their names, are the user's own.
};

/// Labels are their own classes, and features have theirs in a field: `field`, or else one called `class`.
///
/// A field of whole numbers from 1 up gives the classes' numbers, and any other their names. Another field that goes
/// with it one for one gives the other half, as `class_id` does for `class`.
/// Throws Error if the field is missing or nothing lies on the image.
Truth truth_on(const Image& image, const NamedData& given, const std::optional<std::string>& field,
               std::vector<std::string>& warnings);

/// Gives a reference's classes the numbers that they have in `legend`, by their names if any match and else by their
/// numbers. Those that it lacks are added. `numbered` is as in `Truth`, for the legend.
void match_to_legend(Truth& reference, LabelStyles& legend, bool numbered, std::vector<std::string>& warnings);

/// The class of this name in any case, which is added if there is none.
Label class_named(LabelStyles& legend, const std::string& name);

}  // namespace tessera::classify
