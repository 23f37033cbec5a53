// Labels as separate lesions.
#pragma once

#include "core/labels/labels.hpp"
#include "core/labels/runs.hpp"
#include "core/labels/visit.hpp"

namespace tessera {

/// A connected component of one label.
struct Lesion {
  Runs runs;
  Measurement calipers;  ///< With their `lesion` set.
};

struct Lesions {
  Image grid;  ///< Of the runs.
  std::vector<Lesion> all;

  /// Numbered from the longest. A label with the word "node" or "lymph" in its name holds lymph nodes. The same voxels
  /// on the same `scan` get the same UID. Throws Error for labels without a size in mm, or with thousands of parts.
  static Lesions in(const Labels& labels, const Image& scan);

  Visit visit() const;
  /// Each lesion as the label of its number.
  Labels numbered() const;
};

}  // namespace tessera
