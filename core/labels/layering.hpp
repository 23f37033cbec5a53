// Shapes that may overlap, as label images, in which none can.
#pragma once

#include "core/labels/runs.hpp"

namespace tessera {

/// The shapes as few label images on the grid of `like`, each whole in the first that has room for it. Every image's
/// `segments` are those of `names` that it holds. There is always at least one.
std::vector<Image> in_layers(const Shapes& shapes, const Image& like, const std::vector<SegmentName>& names,
                             SampleType type);

/// How a warning starts that says that one image does not show all segments whole.
constexpr std::string_view overlap_warning = "Some segments overlap";

/// Labels from a file as images that hold every segment whole: just themselves, unless some overlap.
std::vector<Image> whole_layers(const Image& labels);

}  // namespace tessera
