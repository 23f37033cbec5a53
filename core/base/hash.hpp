#pragma once

#include <cstdint>

#include "core/base/host_device.hpp"

namespace tessera {

/// Scrambles a number (the SplitMix64 finaliser). Unlike <random>'s distributions it is the same everywhere.
TESSERA_HD std::uint64_t scramble(std::uint64_t value) {
  value += 0x9E3779B97F4A7C15ULL;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL;
  return value ^ (value >> 31);
}

/// Scrambles 32 bits so that no two numbers give the same (the MurmurHash3 finaliser).
TESSERA_HD std::uint32_t shuffle(std::uint32_t value) {
  value = (value ^ (value >> 16)) * 0x85EBCA6BU;
  value = (value ^ (value >> 13)) * 0xC2B2AE35U;
  return value ^ (value >> 16);
}

}  // namespace tessera
