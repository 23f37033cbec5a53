#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tessera::network {

/// Lengths along the axes, the slowest first. In a declaration -1 stands for any length.
using Shape = std::vector<std::int64_t>;

std::int64_t element_count(const Shape& shape);

/// An array that goes into a network or comes out of one. Copies share its values, which never change.
struct Tensor {
  Shape shape;
  std::span<const float> floats{};           ///< Empty for integers, and for what has stayed on the GPU.
  std::span<const std::int64_t> integers{};  ///< Only inputs have these.
  std::shared_ptr<const void> owner{};       ///< Of the values.
  bool resident = false;                     ///< The owner is the runtime's own handle, on any device.

  static Tensor of(Shape shape, std::vector<float> values);
  static Tensor of_integers(Shape shape, std::vector<std::int64_t> values);
};

using Tensors = std::map<std::string, Tensor>;

}  // namespace tessera::network
