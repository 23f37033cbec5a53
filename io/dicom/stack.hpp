#pragma once

#include <vector>

#include "core/task/context.hpp"
#include "io/dicom/slice.hpp"

namespace tessera::io {

/// Slices that form one image: of one series, size, orientation and echo.
using Stack = std::vector<Slice>;

/// Sorts slices into stacks. A slice with no position is a stack of its own, and copies of a slice are dropped in
/// favour of the one that comes first.
std::vector<Stack> group_into_stacks(std::vector<Slice> slices);

/// The stack's slices at each distinct position along their normal, each list in time order.
std::vector<std::vector<const Slice*>> by_position(const Stack& stack);

/// Reads a stack as a volume. Steps come from the positions, so gantry tilt is kept as shear; repeated positions become
/// frames; and uneven slices are interpolated onto even ones, with a warning.
Image read_stack(const Stack& stack, Context& context);

}  // namespace tessera::io
