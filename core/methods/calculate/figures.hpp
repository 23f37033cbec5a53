// The figures of a result, worked out on the device that holds it.
#pragma once

#include "core/compute/volume.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/calculate/calculate.hpp"

namespace tessera::calculate {

/// Each row is summed in its order and the rows in theirs, so every device gives the same bits.
template <class Loops>
Figures figures_of(Loops& loops, const float* values, Extent size) {
  const compute::Volume<Loops, Figures> all_rows({size.y, size.z});
  const compute::VolumeView<Figures> rows = all_rows;
  loops.each_row(size, [=] TESSERA_BODY(Voxel start) {
    const float* row = values + size.offset(start);
    Figures own;
    for (int x = 0; x < size.x; ++x) {
      if (has_value(row[x])) own.add({1, row[x], row[x], row[x]});
    }
    rows[{start.y, start.z}] = own;
  });

  const std::vector<Figures> by_row = compute::read_back<Figures>(loops, rows);
  const std::int64_t grain = rows_per_piece(size.x);
  Figures all;
  for (std::int64_t first = 0; first < size.rows(); first += grain) {
    Figures piece;
    for (std::int64_t row = first; row < std::min(size.rows(), first + grain); ++row) piece.add(by_row[row]);
    all.add(piece);
  }
  return all;
}

}  // namespace tessera::calculate
