#pragma once

// The operations that shared mathematics uses on one float. core/cpu/floats-inl.hpp has the same for vectors.

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/base/host_device.hpp"

namespace tessera {

/// Marks a voxel that has no value.
constexpr float no_value = __builtin_nanf("");

TESSERA_HD bool has_value(float value) { return value == value; }  // NOLINT(misc-redundant-expression)
TESSERA_HD float choose(bool condition, float yes, float no) { return condition ? yes : no; }
TESSERA_HD float smaller(float a, float b) { return b < a ? b : a; }
TESSERA_HD float larger(float a, float b) { return a < b ? b : a; }
TESSERA_HD float square_root(float value) { return sqrtf(value); }

/// Bits that sort as the floats do.
TESSERA_HD std::uint32_t sortable_bits(float value) {
  std::uint32_t bits = 0;
  value += 0.0F;  // Turns -0 into +0.
  std::memcpy(&bits, &value, sizeof bits);
  return bits >> 31 != 0 ? ~bits : bits | 0x80000000U;
}

TESSERA_HD float from_sortable_bits(std::uint32_t bits) {
  float value = 0;
  bits = bits >> 31 != 0 ? bits & 0x7FFFFFFFU : ~bits;
  std::memcpy(&value, &bits, sizeof bits);
  return value;
}

// These four trade the last bits for speed, so they differ slightly between devices.
#ifdef __CUDA_ARCH__
TESSERA_HD float reciprocal(float value) { return __fdividef(1.0F, value); }
TESSERA_HD float exponential(float value) { return __expf(value); }
TESSERA_HD float logarithm(float value) { return __logf(value); }
TESSERA_HD float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
#else
TESSERA_HD float reciprocal(float value) { return 1.0F / value; }
TESSERA_HD float exponential(float value) { return std::exp(value); }
TESSERA_HD float logarithm(float value) { return std::log(value); }
TESSERA_HD float multiply_add(float a, float b, float c) { return a * b + c; }
#endif

}  // namespace tessera
