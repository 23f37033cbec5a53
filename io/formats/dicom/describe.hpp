#pragma once

// The parts of reading a header that only some kinds of file need.

#include "io/formats/dicom/dataset.hpp"
#include "io/formats/dicom/groups.hpp"
#include "io/formats/dicom/slice.hpp"

namespace tessera::io {

/// The tiles of a Siemens mosaic, each at its own position.
std::vector<Slice> unpack_mosaic(Tags tags, const Slice& whole);

/// The same for the grids of United Imaging.
std::vector<Slice> unpack_grid(Tags tags, const Slice& whole);

/// How much larger a radiograph's pixels are at the detector than in the patient, if the spacing is the detector's and
/// the file says so.
std::optional<double> magnification_of(Tags tags);

/// Warns if a radiograph's spacing was not calibrated in the patient.
void describe_projection(Tags tags, Metadata& metadata);

/// Reads the ultrasound regions that are in centimetres on both axes, and the times of a cine's frames.
void describe_ultrasound(Tags tags, Metadata& metadata);

/// The diffusion weighting of a slice whose geometry has been read: from the standard's tags, or from those of
/// Siemens, GE, Philips, Canon or United Imaging. Nothing if it has no b-value.
std::optional<Weighting> gradient_of(Groups groups, const Slice& slice);

/// Reads the series, its modality and description, the patient and the date.
void describe_subject(Tags tags, Subject& subject);

/// Reads the patient and the frame of reference.
Identity identity_in(Tags tags);

/// Reads the names and colours of a segmentation, and which series it is of.
void describe_segments(Tags tags, Metadata& metadata);

/// From the items of a category's and a type's code sequence.
Coding coding_in(Tags category, Tags type);

/// From an algorithm's type as DICOM spells it, and its name.
SegmentAlgorithm making_in(const std::string& type, const std::string& name);

/// In seconds since 1970, from DICOM's date followed by its time. A time zone is passed over.
std::optional<double> moment_of(const std::string& date_time);

/// DICOM's scaled CIELab for 0xRRGGBB, and back.
std::array<std::uint16_t, 3> lab_of(std::uint32_t colour);
std::uint32_t colour_of(Vec3 lab);

}  // namespace tessera::io
