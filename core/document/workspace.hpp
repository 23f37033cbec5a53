#pragma once

#include <map>

#include "core/document/layer.hpp"

namespace tessera {

struct Camera {
  double zoom = 1;
  Vec3 pan;
};

/// How an opened image is being looked at.
struct Viewing {
  std::optional<Voxel> cursor;
  std::array<Camera, 3> cameras;      ///< By Orientation.
  std::optional<ObliqueAxes> turn{};  ///< Without it, the views show stored slices.
  Vec3 offset{};  ///< Of the crosshair from its voxel's centre, which it leaves only on turned planes.
};

/// Everything that is saved.
struct Workspace {
  std::vector<Layer> layers;
  std::map<LayerId, Viewing> viewing;
  std::vector<PastRun> runs;
  LayerId current = 0;
};

/// The same work with its layers numbered in their order from `first`, and all that refers to them. Returns the new
/// ids by the old.
std::map<LayerId, LayerId> renumber(Workspace& workspace, LayerId first);

}  // namespace tessera
