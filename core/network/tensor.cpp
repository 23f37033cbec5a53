#include "core/network/tensor.hpp"

#include <numeric>

namespace tessera::network {

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

Tensor Tensor::of(Shape shape, std::vector<float> values) {
  const auto held = std::make_shared<const std::vector<float>>(std::move(values));
  return {.shape = std::move(shape), .floats = *held, .owner = held};
}

Tensor Tensor::of_integers(Shape shape, std::vector<std::int64_t> values) {
  const auto held = std::make_shared<const std::vector<std::int64_t>>(std::move(values));
  return {.shape = std::move(shape), .integers = *held, .owner = held};
}

}  // namespace tessera::network
