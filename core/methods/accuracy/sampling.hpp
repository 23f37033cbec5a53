#pragma once

#include "core/labels/class_map.hpp"

namespace tessera::accuracy {

/// A stratified random sample without replacement: `per_class` pixels of each class, or all that it has. They are
/// numbered in random order, so that the order tells nothing of the class and any first part is a random sample too.
/// A pixel's chance follows its area. The draw depends on the seed and on places, not on the order of storage.
Labels draw_sample(const ClassMap& map, int per_class, int seed, const std::stop_token& stop);

}  // namespace tessera::accuracy
