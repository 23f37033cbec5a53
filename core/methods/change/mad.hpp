// Iteratively reweighted multivariate alteration detection (Nielsen 2007).
//
// On objects, which are far smoother than pixels, the weights would close in on a handful and the correlations reach 1.
// So each band is given a little noise of its own, as a ridge on the covariance.
#pragma once

#include <vector>

namespace tessera::change {

/// The objects that two dates have in common.
struct Dates {
  std::vector<double> means;  ///< For each object its bands before, and then those after.
  std::vector<double> areas;
  int bands = 0;
};

struct Alteration {
  /// For each object: the root of its chi-square, which is about the root of the number of bands where nothing changed.
  std::vector<double> magnitudes;
  std::vector<double> correlations;  ///< Between the dates' canonical variates, descending.
  int iterations = 0;
};

/// Objects count in the fit by their `weights`, and all get a magnitude.
Alteration alteration_of(const Dates& dates, const std::vector<double>& weights);

/// The magnitude that chance alone passes in one object of 100,000.
double chance_magnitude(int bands);

/// The value that parts weighted values best in two (Otsu 1979).
double otsu_threshold(const std::vector<double>& values, const std::vector<double>& weights);

}  // namespace tessera::change
