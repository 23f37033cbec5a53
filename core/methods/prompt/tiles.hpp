// The squares of a slice that SAM is shown.
#pragma once

#include "core/labels/runs.hpp"
#include "core/network/sampling.hpp"

namespace tessera::prompt {

struct Tile {
  network::Grid grid;  ///< Its first axis starts at its slice.
  int side = 0;
  int frame = 0;

  int across() const { return grid[0].along; }
  int slice() const { return static_cast<int>(grid[0].origin); }
  /// The same square in another slice or frame.
  Tile moved(int by_slices, int by_frames) const;
  /// Tells it from every other tile of its image.
  std::string name() const;
};

/// The side of an image's tiles. A scan, a cine or a small picture is seen whole at 512, and anything else at 1024.
int tile_side(const Image& image);

/// The tiles of one slice. A scene that is larger than one has a lattice of them at its own resolution, and further
/// ones at a half of that, a quarter and so on, up to one for all of it.
class Tiling {
 public:
  Tiling(const Image& image, int across, int slice, int frame);

  /// Among the finest that hold all of `needed`, the one whose middle is nearest to `centre`.
  Tile tile_for(Vec3 centre, Box needed) const;

 private:
  /// Where the tile starts along one axis, in cells of the finest, if there is one of this length.
  std::optional<double> start_along(int axis, double length, Vec3 centre, Box needed) const;

  Tile finest_;
  std::array<double, 3> lengths_{};  ///< Of the slice, in its cells.
};

/// Some voxels of one slice.
struct Patch {
  Box box;  ///< It leaves a voxel free all round, as far as the image goes.
  BitVolume voxels;

  Runs runs(Extent grid, Label label) const {
    return box.size.count() > 0 ? runs_of(voxels, box.corner, grid, label) : Runs();
  }
};

/// The voxels at which a mask's logits, interpolated linearly, are above 0.
Patch patch_of(std::span<const float> logits, const Tile& tile, Extent image);

/// Whether the voxels of a box reach an edge of the tile beyond which the image goes on.
bool reaches_edge(Box box, const Tile& tile, Extent image);

}  // namespace tessera::prompt
