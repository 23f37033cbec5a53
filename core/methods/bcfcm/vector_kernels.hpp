#pragma once

// The vectorised inner loops of the CPU back end. Rows are rows of the box; ranges are offsets in the working volume.

#include "core/methods/bcfcm/update.hpp"

namespace tessera::bcfcm {

struct VectorKernels {
  /// Writes one row of `observed`, corrected by the field, to `working`.
  void (*correct_row)(const Model&, const State&, const float* observed, std::int64_t row, float* working);
  /// Adds a range to `weighted` and `weights`.
  void (*sum_centres)(const Model&, const State&, const float* working, std::int64_t begin, std::int64_t end,
                      double* weighted, double* weights);
  /// Writes a range of the per-voxel field's next corrected values.
  void (*step_per_voxel)(const Model&, const State&, const float* working, std::int64_t begin, std::int64_t end,
                         float* next);
  /// The sums along one row of the lattice, laid out as `Channels` says. Returns false, writing nothing, for a row
  /// with no foreground.
  bool (*sum_lattice_row)(const Model&, const State&, const float* observed, const float* working, std::int64_t row,
                          float* row_sums);
};

/// The loops for the best instruction set that this processor has.
VectorKernels vector_kernels();

}  // namespace tessera::bcfcm
