// The review of candidates: labels that a task offers, and that count only once the user has accepted them.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

enum class Verdict : std::uint8_t { open, accepted, rejected };

bool holds_candidates(const Layer& layer);

/// The candidates of an opened image that are on show, or else the latest; or null.
const Layer* candidates_of(const Document& document, LayerId source);

Verdict verdict_on(const Layer& candidates, Label label);

/// As one step of the history. An accepted candidate becomes a label by hand of the same name, in the voxels that have
/// none; a rejected one loses that label again. Throws Error if that cannot be done, as for a locked label.
void give_verdict(Document& document, LayerId candidates, Label label, Verdict verdict);

/// The accepted candidates of one kind, as their labels by hand are now.
struct Tally {
  std::string kind;  ///< Their names without the number at the end.
  int count = 0;
  double volume_ml = 0;
};

std::vector<Tally> tallies_of(const Document& document, const Layer& candidates);

/// How many are accepted, rejected and still open, and the tallies.
std::string review_summary(const Document& document, const Layer& candidates);

/// A row for each candidate, with its verdict and its volume: as it is now, if it was accepted.
Table review_table(const Document& document, const Layer& candidates);

}  // namespace tessera
