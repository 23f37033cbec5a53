#pragma once

#include <compare>
#include <set>

#include "core/document/layer.hpp"

namespace tessera {

/// One label or region of one layer.
struct Pick {
  LayerId layer = 0;
  Label label = 0;

  auto operator<=>(const Pick&) const = default;
};

using Selection = std::set<Pick>;

/// The topmost visible label at a world position, given layers in drawing order.
std::optional<Pick> pick_at(const std::vector<const Layer*>& layers, Vec3 world);

/// Where a ray first meets a label that is drawn as a surface, a little inside that.
std::optional<std::pair<Pick, Vec3>> pick_along(const std::vector<const Layer*>& layers, Vec3 from, Vec3 direction);

/// The centre of a voxel of the label that is near its middle, which its centroid need not be. Nothing if it is empty.
std::optional<Vec3> place_inside(const Layer& layer, Label label);

}  // namespace tessera
