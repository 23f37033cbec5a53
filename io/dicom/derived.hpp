#pragma once

#include <stop_token>

#include "core/document/layer.hpp"
#include "io/path.hpp"

namespace tessera::io {

// Both need a `source` that was read from DICOM. They take its patient, study and grid, and cite its images.

/// A binary segmentation, with the labels numbered from 1 in order.
void write_segmentation(const Layer& layer, const Image& source, const Path& path, const std::stop_token& stop = {});

/// A new series with a file for each slice, in a folder that must be new or empty.
void write_derived_series(const Layer& layer, const Image& source, const Path& path, const std::stop_token& stop = {});

}  // namespace tessera::io
