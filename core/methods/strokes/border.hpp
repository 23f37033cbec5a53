// From the chances in cells to the labels of voxels.
#pragma once

#include "core/methods/strokes/features.hpp"

namespace tessera::strokes {

/// The likeliest object in a cell, and the likeliest other one that wins a cell next to it; the same if none does.
struct Standing {
  Object winner, rival;
};

/// The cell at place `i` of the 27 around `cell`.
TESSERA_HD Voxel around(Voxel cell, int i) { return {cell.x + i % 3 - 1, cell.y + i / 3 % 3 - 1, cell.z + i / 9 - 1}; }

template <class Loops>
Volume<Loops, Standing> standings_from(Loops& loops, Planes probabilities) {
  const auto all_winners = generate<Object>(loops, probabilities.size, [=] TESSERA_BODY(Voxel cell) {
    int best = 0;
    for (int object = 1; object < probabilities.count; ++object)
      best = probabilities(cell, object) > probabilities(cell, best) ? object : best;
    return best;
  });
  const VolumeView<Object> winners = all_winners;
  return generate<Standing>(loops, probabilities.size, [=] TESSERA_BODY(Voxel cell) {
    Standing standing{winners[cell], winners[cell]};
    for (int i = 0; i < 27; ++i) {
      const Object other = probabilities.size.contains(around(cell, i)) ? winners[around(cell, i)] : standing.winner;
      if (other == standing.winner) continue;
      if (standing.rival == standing.winner || probabilities(cell, other) > probabilities(cell, standing.rival))
        standing.rival = other;
    }
    return standing;
  });
}

/// Decides each voxel. Near a border the cells around it vote, each by how near it lies and how like the voxel it is:
/// the joint bilateral upsampling of Kopf et al. (2007).
struct Border {
  SampleView image;
  Extent image_size;
  Grid grid;
  Planes features, probabilities;
  const Scale* scales;
  VolumeView<Standing> standings;

  TESSERA_HD Object object_at(Voxel at) const {
    const Voxel cell = grid.cell_of(at);
    const Standing standing = standings[cell];
    if (standing.winner == 0 && standing.rival == 0) return 0;
    if (!has_value(image.at(image_size.offset(at)))) return 0;
    if (standing.winner == standing.rival || grid.size.count() == grid.box.size.count()) return standing.winner;
    return lead_of(standing, at, cell) >= 0 ? standing.winner : standing.rival;
  }

 private:
  /// The mean over a voxel and its faces' neighbours, since a single voxel is noisier than the cells that it is held
  /// to.
  TESSERA_HD float value_at(Voxel at, int band) const {
    float sum = image.at(image_size.offset(at), band);
    float count = 1;
    for (int face = 0; face < face_count; ++face) {
      const Voxel next = across_face(at, face);
      if (grid.factor[face < 3 ? 2 - face : face - 3] == 1 || !image_size.contains(next)) continue;
      const float value = image.at(image_size.offset(next), band);
      sum += has_value(value) ? value : 0;
      count += has_value(value) ? 1.0F : 0;
    }
    return scales[band](sum / count);
  }

  /// The weight along one axis of the cell that is `step` from the voxel's own.
  TESSERA_HD float nearness(Voxel at, Voxel cell, int axis, int step) const {
    if (cell[axis] + step < 0 || cell[axis] + step >= grid.size[axis]) return 0;
    if (grid.factor[axis] == 1) return step == 0 ? 1 : 0;
    const float within =
        (static_cast<float>(at[axis] - grid.first_voxel(cell)[axis]) + 0.5F) / static_cast<float>(grid.factor[axis]);
    const float distance = within - 0.5F - static_cast<float>(step);
    return falling(1.5F * distance * distance);
  }

  TESSERA_HD float lead_of(Standing standing, Voxel at, Voxel cell) const {
    constexpr float width = 2;
    constexpr float least = 0.002F;
    float near[3][3];
    float weights[27];
    float squares[27];
    TESSERA_UNROLL
    for (int i = 0; i < 9; ++i) near[i / 3][i % 3] = nearness(at, cell, i / 3, i % 3 - 1);
    TESSERA_UNROLL
    for (int i = 0; i < 27; ++i) {
      weights[i] = near[0][i % 3] * near[1][i / 3 % 3] * near[2][i / 9];
      squares[i] = 0;
    }
    for (int band = 0; band < features.count; ++band) {
      const float value = value_at(at, band);
      TESSERA_UNROLL
      for (int i = 0; i < 27; ++i) {
        const float step = weights[i] > 0 ? features(around(cell, i), band) - value : no_value;
        squares[i] += step * step;
      }
    }
    const float per_square = 1 / (width * width * static_cast<float>(features.count));
    float lead = 0;
    TESSERA_UNROLL
    for (int i = 0; i < 27; ++i) {
      if (!has_value(squares[i])) continue;
      const float own_lead =
          probabilities(around(cell, i), standing.winner) - probabilities(around(cell, i), standing.rival);
      lead += weights[i] * (falling(squares[i] * per_square) + least) * own_lead;
    }
    return lead;
  }
};

}  // namespace tessera::strokes
