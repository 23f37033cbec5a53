// How the loops' `add_up` makes a sum of floats that is the same on every device.
#pragma once

#include <cstdint>

#include "core/base/host_device.hpp"

namespace tessera::compute {

/// A block has this many lanes. Each adds its own elements, one from every turn, as floats.
constexpr int sum_lanes = 256, sum_turns = 8, sum_block = sum_lanes * sum_turns;

/// The lanes' sums are then added as whole numbers of this unit, which allows totals up to 2^27.
constexpr float fine_unit = 0x1p-36F;
TESSERA_HD std::int64_t as_fine_amount(float value) { return static_cast<std::int64_t>(value * (1 / fine_unit)); }
TESSERA_HD float from_fine_amount(std::int64_t amount) { return static_cast<float>(amount) * fine_unit; }

}  // namespace tessera::compute
