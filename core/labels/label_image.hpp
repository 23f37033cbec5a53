#pragma once

#include <functional>

#include "core/image/image.hpp"

namespace tessera {

/// 0 is background, no data or a watershed line.
using Label = std::uint32_t;

/// Calls `body` with the samples of a label image, which are uint8, uint16 or uint32.
template <class Body>
decltype(auto) with_labels(const Image& labels, Body&& body) {
  if (labels.type() == SampleType::uint8) return body(labels.samples<std::uint8_t>());
  if (labels.type() == SampleType::uint16) return body(labels.samples<std::uint16_t>());
  return body(labels.samples<std::uint32_t>());
}

/// The smallest sample type that holds labels up to `largest`.
inline SampleType label_type(Label largest) {
  return largest <= 0xFF ? SampleType::uint8 : largest <= 0xFFFF ? SampleType::uint16 : SampleType::uint32;
}

/// Copies `count` labels in a row, whatever their sample type.
void read_labels(const Image& labels, std::int64_t first_voxel, std::int64_t count, Label* to);

/// A label image on the grid of `like`, filled piece by piece and in parallel by `fill(first voxel, labels)`.
Image make_labels(const Image& like, Label largest, const std::function<void(std::int64_t, std::span<Label>)>& fill);

/// Labels in a sample type that holds up to `largest`.
Image as_labels_up_to(Label largest, const Image& labels);

/// Labels as uint32, sharing their samples if they are already.
Image as_wide_labels(const Image& labels);

/// An image from a file as labels, in all its frames.
/// Throws Error unless its values are whole numbers from 0 to 4,294,967,295.
Image as_labels(const Image& image);

/// Whether most labelled voxels differ from the next, as in a scan that was given as labels by mistake.
bool looks_like_intensities(const Image& labels);

}  // namespace tessera
