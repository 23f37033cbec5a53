// Labels as DICOM has them: on the images of a series, each saying what it is and how it was made.
#pragma once

#include "core/labels/runs.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/dicom/writer.hpp"

namespace tessera::io {

struct Segment {
  std::size_t layer = 0;  ///< Among the findings', with its label there.
  Label label = 0;
  LabelStyle style{};              ///< Its name, coding and making are complete.
  std::map<int, Runs> on_image{};  ///< By slice, counted through all frames, in the offsets of one image.
};

/// The labels that lie on the series: by their numbers, or by layer if two have the same. Throws Error if there are
/// none, or too many.
std::vector<Segment> segments_on(const Derivation& from, const std::vector<Labels>& layers);

bool have_own_numbers(const std::vector<Segment>& segments);

/// "MANUAL", "SEMIAUTOMATIC" or "AUTOMATIC".
const char* algorithm_type(const SegmentAlgorithm& making);

/// Adds the category, and under `type_sequence` the type with its side.
void add_coding(const Item& item, const Coding& coding, const DcmTagKey& type_sequence);

DcmDataset segmentation_of(const std::vector<Segment>& segments, const Derivation& from, const std::stop_token& stop);
DcmDataset structure_set_of(const std::vector<Segment>& segments, const Derivation& from, const std::stop_token& stop);

/// `segmentation` holds the segments, if there are any. Throws Error if there is nothing to report.
DcmDataset measurement_report_of(const Findings& findings, const std::vector<Segment>& segments, Tags segmentation,
                                 const Derivation& from, const std::stop_token& stop);

}  // namespace tessera::io
