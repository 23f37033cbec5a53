#pragma once

#include <stop_token>

#include "core/labels/labels.hpp"
#include "io/path.hpp"

namespace tessera::io {

// Both need a `source` that was read from DICOM. They take its patient, study and grid, and cite its images.

/// A binary segmentation, with the labels numbered from 1 in order.
void write_segmentation(const Labels& segments, const std::string& name, const Image& source, const Path& path,
                        const std::stop_token& stop = {});

/// A new series with a file for each slice, in a folder that must be new or empty.
void write_derived_series(const Image& image, const std::string& name, const Image& source, const Path& path,
                          const std::stop_token& stop = {});

}  // namespace tessera::io
