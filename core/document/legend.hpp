// What a printed map says of its classes.
#pragma once

#include "core/document/layer.hpp"
#include "core/labels/class_map.hpp"

namespace tessera {

struct Legend {
  struct Entry {
    std::string name;
    Colour colour = 0;
    double area = 0;                    ///< In the map, as `class_areas` has it.
    double estimate = NAN, ci95 = NAN;  ///< From a random sample, in the same unit.
  };
  std::vector<Entry> entries;  ///< Those on show, by number; or one for all the objects of a layer that has no classes.
  AreaUnit unit;
  std::string accuracy{};  ///< Where the estimates come from, if there are any.
};

/// The estimates are those of the newest reliable run whose map had just these classes with just these areas.
Legend legend_of(const Layer& labels, std::span<const PastRun> runs);

}  // namespace tessera
