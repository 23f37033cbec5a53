// The clicks and boxes that tell a network which object is meant.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compute/vec3.hpp"

namespace tessera {

/// A point, as the index of its voxel, or a box, by its outer edges as `Rectangle` counts them.
struct Prompt {
  Vec3 low;
  std::optional<Vec3> high{};  ///< Only a box has one.
  bool names_slice = true;     ///< Otherwise it was given in two dimensions.
  int label = 0;               ///< Of its object. With 0 it is one of its own.
  bool excludes = false;       ///< For a point: it lies outside that object.

  bool operator==(const Prompt&) const = default;
};

/// From I,J[,K[,LABEL]], where a negative label excludes the point. Nothing for any other numbers.
std::optional<Prompt> point_prompt(const std::vector<double>& numbers);

/// From X0,X1,Y0,Y1[,K] or X0,X1,Y0,Y1,Z0,Z1[,LABEL]. Nothing for any other numbers, or an empty box.
std::optional<Prompt> box_prompt(const std::vector<double>& numbers);

/// What those two read it back from.
std::vector<double> numbers_of(const Prompt& prompt);

/// The highest label among them, or 0.
int last_label(const std::vector<Prompt>& prompts);

}  // namespace tessera
