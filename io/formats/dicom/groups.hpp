#pragma once

#include "io/formats/dicom/dataset.hpp"

namespace tessera::io {

/// Where a frame's attributes are: in its own functional groups, in the shared ones, or in the data set itself.
struct Groups {
  Tags top, own{};

  Tags operator[](const DcmTagKey& group) const {
    if (const Tags found = own[group]) return found;
    if (const Tags shared = top[DCM_SharedFunctionalGroupsSequence][group]) return shared;
    return top;
  }
};

}  // namespace tessera::io
