// The calipers on the lesions of opened images, and which visit follows which.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

/// Whether it holds labels of things, and not strokes, regions or candidates.
bool can_hold_lesions(const Layer& layer);

/// The labels of an opened image that are most likely its lesions: the topmost on show, or else any. It may be null.
const Layer* lesion_labels_of(const Document& document, LayerId source);

/// Replaces the lesions' calipers on an opened image, as one step of the history. `labels` is the layer that they were
/// measured in. A lesion that was measured before keeps its number, UID and name, and if its voxels are the same, its
/// calipers as the user left them.
void place_calipers(Document& document, const Layer& labels, Visit visit);

/// The same for two visits that have been paired, as a step for each. The second takes its numbers from the first.
void place_calipers(Document& document, const std::array<Layer, 2>& labels, std::array<Visit, 2> visits,
                    const std::vector<std::string>& warnings = {});

/// The lesions of an opened image, with those of the visit that it follows, or else of the latest that follows it.
struct FollowUp {
  std::array<LayerId, 2> visits{};  ///< The second is 0 if there is only one.
  LesionSheet sheet;
  std::string outdated;                 ///< Why the sheet no longer holds, or nothing.
  std::vector<std::string> warnings{};  ///< From the pairing.
};

/// Nothing if its lesions have not been measured. If `later` is a visit that follows it, that pair comes before any
/// other.
std::optional<FollowUp> follow_up_of(const Document& document, LayerId source, LayerId later = 0);

/// Whether the labels in which an opened image's lesions were measured have changed since.
bool lesions_have_changed(const Document& document, LayerId source);

}  // namespace tessera
