#pragma once

#include <stop_token>

#include "core/document/readings.hpp"
#include "core/labels/labels.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// What has been marked and measured on a series.
struct Findings {
  std::vector<Labels> layers;       ///< The labels of different ones may overlap.
  std::vector<Image> measured{};    ///< For a report: the values under each layer, on its grid.
  std::vector<Reading> readings{};  ///< For a report.
};

enum class DicomForm : std::uint8_t {
  segmentation,   ///< SEG, with the labels numbered from 1 in order.
  structure_set,  ///< RTSTRUCT, in which labels keep their numbers unless two layers share one.
  report,         ///< TID 1500. If there are labels, it cites a SEG of them at `segmentation_beside` its path.
};

Path segmentation_beside(const Path& report);

// These need a `source` that was read from DICOM. They take its patient, study and grid, and cite its images.

/// Labels with frames need the series with all of its own, and can only be a segmentation.
void write_findings(DicomForm form, const Findings& findings, const std::string& name, const Image& series,
                    const Destination& to, const std::stop_token& stop = {});

/// The same for one layer as a segmentation.
void write_segmentation(const Labels& segments, const std::string& name, const Image& source, const Destination& to,
                        const std::stop_token& stop = {});

/// A new series with a file for each slice, as `write_folder` writes them.
void write_derived_series(const Image& image, const std::string& name, const Image& source, const Destination& to,
                          const std::stop_token& stop = {});

/// An axial CT that no scanner made, as the one series of a study of its own. It needs no source.
void write_phantom_series(const Image& image, const Path& path, const std::stop_token& stop = {});

}  // namespace tessera::io
