#pragma once

#include "core/methods/bcfcm/bcfcm.hpp"

namespace tessera::reference {

struct Clustering {
  std::vector<double> centres, bias, labels;
};

/// Exactly `max_iterations` of the method, in double precision and from its definition: a membership matrix, every
/// neighbour's own distance, and a Legendre design matrix. Voxels that are NaN are outside the foreground.
Clustering bcfcm(const std::vector<double>& image, Extent size, const bcfcm::Params& params);

}  // namespace tessera::reference
