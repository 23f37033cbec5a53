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

/// A segment that the `earlier` pairs describe keeps its ID and tags, and its value if that is free in its layer.
SlicerSegments slicer_segments_of(const Labels& labels, const KeyValues& earlier);

}  // namespace tessera::io
