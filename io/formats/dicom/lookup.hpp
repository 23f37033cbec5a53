#pragma once

#include <algorithm>
#include "core/image/interval.hpp"
#include "io/formats/dicom/dataset.hpp"

namespace tessera::io {

/// A segmentation may have a palette too, but that only colours its labels.
inline bool is_palette_picture(Tags tags) {
  return tags.text(DCM_PhotometricInterpretation) == "PALETTE COLOR" && !tags.element(DCM_SegmentSequence);
}

/// A palette channel, or a modality or VOI table. Values beyond its ends get the end's entry.
class Lookup {
 public:
  /// Reads `data`, or else expands `segments`. `is_signed` is that of the pixels.
  Lookup(Tags tags, const DcmTagKey& descriptor, const DcmTagKey& data, const DcmTagKey& segments, bool is_signed);

  int operator()(double value) const {
    return entries_[static_cast<int>(std::clamp(value - first_, 0.0, static_cast<double>(entries_.size() - 1)))];
  }
  /// The values that it has entries for.
  Interval domain() const { return {1.0 * first_, first_ + static_cast<double>(entries_.size()) - 1}; }
  int highest() const { return std::ranges::max(entries_); }
  /// Keeps the high byte of 16-bit entries.
  void narrow();

 private:
  std::vector<std::uint16_t> entries_;
  int first_ = 0;
};

}  // namespace tessera::io
