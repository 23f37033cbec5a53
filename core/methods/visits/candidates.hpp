#pragma once

#include "core/methods/visits/visits.hpp"

namespace tessera::visits {

/// A connected component of the voxels that differ in one direction.
struct Candidate {
  Runs runs;
  /// "new", "enlarging", "shrinking" or "gone" where lesions are known to be bright, and else "brighter" or "darker".
  std::string kind;
  bool rose = false;
  double score = 0;       ///< In mm³: the squared excess over the noise, summed over its volume.
  double difference = 0;  ///< Its mean.
};

/// Those that are large enough and somewhere decisive, from the likeliest.
std::vector<Candidate> candidates_in(const Subtraction& subtraction, const Problem& problem);

/// Numbered from 1 in their order, and named by their kinds.
Labels labels_of(const std::vector<Candidate>& candidates, const Image& grid);

Table table_of(const std::vector<Candidate>& candidates, const Image& grid);

}  // namespace tessera::visits
