// What a DICOM header says that its values mean.
#pragma once

#include "core/image/metadata.hpp"
#include "io/formats/dicom/groups.hpp"

namespace tessera::io {

/// From a grey frame's stored values to what they measure.
struct ValueMapping {
  double slope = 1, intercept = 0;
  std::string unit{};
};

/// The rescaling, a dose grid's scaling, or, where the rescaling does nothing, the real-world value mapping.
ValueMapping value_mapping(Groups groups);

/// The stored values, both ends included, that only pad the picture.
std::optional<Interval> padding_of(Tags tags);

/// The window and its shape, from the VOI table or else from the window's centre, width and function.
void describe_window(Groups groups, Appearance& appearance);

}  // namespace tessera::io
