// What is checked of saved work before anything relies on it.
#pragma once

#include <span>

#include "io/formats/workspace/stored_layer.hpp"

namespace tessera::io {

inline constexpr const char* damaged_work = "the file is damaged or cut short";

/// Throws Error unless the bytes are one value of CBOR as Tessera writes it: with every length given, and nested no
/// more than `deepest_nesting`. The parser recurses, and trusts the lengths.
void require_plain_cbor(std::span<const std::uint8_t> bytes);

/// Throws Error unless every number that counts or points at something in a layer stays within it.
void require_sound(const StoredWorkspace& workspace);

}  // namespace tessera::io
