// The classes that the user has given to objects, which hold whatever the forest and the rules say.
#pragma once

#include "core/methods/classify/learning.hpp"

namespace tessera::classify {

/// A sample for each object that is marked: at least half of it, or the middle of a mark. Their classes are those of
/// `legend` with the same names, or without names the same numbers; any other is added to it.
std::vector<Sample> corrections_of(const Truth& marks, const objects::Measured& measured, LabelStyles& legend);

/// `samples` with the corrections in place of what they say of the same objects.
std::vector<Sample> with_corrections(std::vector<Sample> samples, const std::vector<Sample>& corrections);

}  // namespace tessera::classify
