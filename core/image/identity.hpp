// Whom DICOM data is of, so that what was drawn on one patient never passes for another's.
#pragma once

#include <string>

namespace tessera {

/// A part that is empty is not known, and agrees with anything.
struct Identity {
  std::string patient_id{}, patient_name{};
  std::string frame_of_reference{};  ///< The UID of its patient coordinates.
  bool drawn = false;                ///< It is a SEG or an RTSTRUCT, which holds in that frame of reference alone.
  /// Stands for the patient in that frame of reference, and tells nothing of either. A folder of results keeps only
  /// this.
  std::string digest{};
};

/// Whether `data` may be laid over `image` by its coordinates, with no registration between them.
bool belongs_on(const Identity& data, const Identity& image);

/// Throws Error unless it may. The message names the tag that differs, and neither patient.
void require_belongs_on(const Identity& data, const Identity& image);

/// For data that is to be written under the patient's name: throws Error if it has only a digest, and that differs.
void require_made_from(const Identity& data, const Identity& image);

}  // namespace tessera
