// 3D Slicer's segmentations in NRRD. Segments that overlap are in separate layers, along the first axis.
#pragma once

#include "core/labels/labels.hpp"
#include "io/formats/volumes/nrrd_header.hpp"

namespace tessera::io {

/// The labels that the pairs describe in `layers`, which come as frames. If they describe none, `layers` itself.
Image as_segmentation(const KeyValues& pairs, const Image& layers);

struct SlicerSegments {
  Image layers;  ///< As channels.
  std::string pair_lines;
};

SlicerSegments slicer_segments_of(const Labels& labels);

}  // namespace tessera::io
