#pragma once

#include <cstdint>
#include <string>

namespace tessera {

/// The bytes that this process can still take without swapping or being killed, and at most the limit below.
std::int64_t available_memory();

/// Makes `available_memory` give no more than this. 0 lifts the limit.
void limit_host_memory(std::int64_t bytes);

/// Throws an Error that gives both amounts and the remedy, unless this much is available.
void require_memory(std::int64_t bytes, const std::string& remedy);

}  // namespace tessera
