// Whom DICOM data is of, so that what was drawn on one patient never passes for another's.
#pragma once

#include <string>

namespace tessera {

/// A part that is empty is not known, and agrees with anything.
struct Identity {
  std::string patient_id{}, patient_name{};
  std::string frame_of_reference{};  ///< The UID of its patient coordinates.
  bool drawn = false;                ///< It is a SEG or an RTSTRUCT, which holds in that frame of reference alone.
};

/// Whether `data` may be laid over `image` by its coordinates, with no registration between them.
bool belongs_on(const Identity& data, const Identity& image);

/// Throws Error unless it may. The message names the tag that differs, and neither patient.
void require_belongs_on(const Identity& data, const Identity& image);

}  // namespace tessera
