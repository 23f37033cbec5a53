#pragma once

#include <cstdint>
#include <string>
#include "core/base/meter.hpp"

namespace tessera {

/// Counts images and the methods' working arrays.
Meter& host_memory();

/// The bytes that this process can still take without swapping, being killed or passing the meter's limit.
std::int64_t available_memory();

/// Throws an Error that gives both amounts and the remedy, unless this much is available.
void require_memory(std::int64_t bytes, const std::string& remedy);

}  // namespace tessera
