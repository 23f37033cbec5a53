#pragma once

#include "core/methods/visits/visits.hpp"

namespace tessera::visits {

// Each gives why two scans should not be taken for an earlier and a later visit of one patient, or nothing.

/// By their tags.
std::string qc_of_tags(const Image& first, const Image& second);

/// By their registration, for scans that are not subtracted.
std::string qc_of_alignment(const Alignment& alignment);

/// By their subtraction. `contrasts_differ` is what the scans' own histograms say.
std::string qc_of_subtraction(const Likeness& likeness, bool contrasts_differ);

}  // namespace tessera::visits
