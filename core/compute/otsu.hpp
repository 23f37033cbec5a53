#pragma once

#include <optional>
#include <span>
#include <vector>

namespace tessera::compute {

/// Otsu's (1979) threshold for values in rising order, each with a weight: the index of the last that belongs to the
/// lower class. Nothing if they cannot be parted.
std::optional<std::size_t> otsu_split(std::span<const double> values, std::span<const double> weights);

/// The same for values in any order that count alike: halfway between the two classes, or else the highest value.
/// There must be some.
float otsu_threshold(std::vector<float> values);

}  // namespace tessera::compute
