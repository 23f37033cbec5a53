// The review of candidates: labels that a task offers, and that count only once the user has accepted them.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

enum class Verdict : std::uint8_t { open, accepted, rejected };

bool holds_candidates(const Layer& layer);

/// Those of the same run as the `chosen` layer, or else those on show on its image, or else the latest; or null.
const Layer* candidates_for(const Document& document, const Layer& chosen);

/// Gives fresh candidates the verdicts on the very same voxels from earlier runs on the same inputs.
void inherit_verdicts(Document& document, LayerId id);

Verdict verdict_on(const Layer& candidates, Label label);

/// As one step of the history. An accepted candidate becomes a label by hand of the same name, in the voxels that have
/// none; a rejected one loses that label again. Throws Error if that cannot be done, as for a locked label.
void give_verdict(Document& document, LayerId id, Label label, Verdict verdict);

/// The accepted candidates of one kind, as their labels by hand are now. Where another label had a candidate's voxels
/// first, as from another pair of visits, they still count for it.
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
