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

}  // namespace tessera
