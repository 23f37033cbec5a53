#include <fstream>

#include "core/base/text.hpp"
#include "io/dicom/dataset.hpp"
#include "io/dicom/dicom.hpp"
#include "io/dicom/slice.hpp"

namespace tessera::io {
namespace {

std::array<char, 132> first_bytes(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw FileError(path, last_system_error().what());
  std::array<char, 132> bytes{};
  file.read(bytes.data(), bytes.size());
  return bytes;
}

/// A file with no preamble starts straight away with a tag of group 2 or 8.
bool starts_with_a_tag(const Path& path) {
  const auto bytes = first_bytes(path);
  return ((bytes[0] == 2 || bytes[0] == 8) && bytes[1] == 0) || (bytes[0] == 0 && bytes[1] == 8);
}

std::optional<Vec3> vector_at(Dataset& file, const DcmTagKey& tag, int first) {
  const auto x = file.number(tag, first), y = file.number(tag, first + 1), z = file.number(tag, first + 2);
  return x && y && z ? std::optional(Vec3{*x, *y, *z}) : std::nullopt;
}

void read_geometry(Dataset& file, Slice& slice) {
  const auto row = vector_at(file, DCM_ImageOrientationPatient, 0);
  const auto column = vector_at(file, DCM_ImageOrientationPatient, 3);
  if (row && column && length(cross(*row, *column)) > 0.5) {
    slice.along_row = unit(*row);
    slice.along_column = unit(*column);
    slice.position = vector_at(file, DCM_ImagePositionPatient, 0);
  }
  for (const DcmTagKey& tag : {DCM_ImagerPixelSpacing, DCM_PixelSpacing}) {
    // DICOM gives the distance between rows first.
    const double across = file.number(tag, 1).value_or(0), down = file.number(tag, 0).value_or(0);
    if (across > 0 && down > 0) slice.spacing = {across, down};
  }
  if (const double thickness = file.number(DCM_SliceThickness).value_or(0); thickness > 0) slice.thickness = thickness;
}

Metadata read_metadata(Dataset& file) {
  Metadata metadata;
  metadata.series_uid = file.text(DCM_SeriesInstanceUID);
  metadata.modality = file.text(DCM_Modality);
  metadata.description = file.utf8(DCM_SeriesDescription);
  metadata.patient_name = file.utf8(DCM_PatientName);
  metadata.inverted = file.text(DCM_PhotometricInterpretation) == "MONOCHROME1";
  const auto centre = file.number(DCM_WindowCenter), width = file.number(DCM_WindowWidth);
  if (centre && width && *width > 0) metadata.window = {*centre - *width / 2, *centre + *width / 2};
  return metadata;
}

/// Kinds that would be misread as a plain grey slice are named instead.
std::string why_unsupported(Dataset& file, const Slice& slice) {
  const auto kind = [](const std::string& name) { return name + " cannot be opened yet"; };
  if (slice.metadata.modality == "SEG") return kind("DICOM segmentations");
  if (file.integer(DCM_NumberOfFrames, 1) > 1 || file.raw().tagExists(DCM_PerFrameFunctionalGroupsSequence)) {
    return kind("multi-frame DICOM images");
  }
  if (file.text(DCM_ImageType).find("MOSAIC") != std::string::npos) return kind("Siemens mosaics");
  if (file.integer(DCM_SamplesPerPixel, 1) != 1 || file.text(DCM_PhotometricInterpretation) == "PALETTE COLOR") {
    return kind("colour DICOM images");
  }
  if (file.raw().tagExists(DCM_ModalityLUTSequence)) return kind("images with a modality look-up table");
  if (slice.bits_allocated != 8 && slice.bits_allocated != 16) {
    return kind(text("DICOM images of {} bits", slice.bits_allocated));
  }
  if (slice.columns < 1 || slice.rows < 1 || slice.bits_stored < 1 || slice.bits_stored > slice.bits_allocated) {
    return "the header's rows, columns or bits are not valid";
  }
  return {};
}

}  // namespace

bool has_dicom_marker(const Path& path) { return std::string_view(first_bytes(path).data() + 128, 4) == "DICM"; }

std::optional<Slice> read_slice_header(const Path& path) {
  const bool marked = has_dicom_marker(path);
  if (!marked && !starts_with_a_tag(path)) return {};
  Dataset file(path);
  if (!file.failure().empty()) {
    if (!marked) return {};
    throw FileError(path, "the DICOM file is damaged or cut short (" + file.failure() + ")");
  }
  if (!file.raw().tagExists(DCM_Rows)) return {};

  Slice slice;
  slice.path = path;
  slice.instance_uid = file.text(DCM_SOPInstanceUID);
  slice.metadata = read_metadata(file);
  slice.series_number = file.integer(DCM_SeriesNumber);
  slice.instance_number = file.integer(DCM_InstanceNumber);
  slice.acquisition = file.integer(DCM_TemporalPositionIdentifier, file.integer(DCM_AcquisitionNumber));
  slice.echo = file.integer(DCM_EchoNumbers);
  slice.columns = file.integer(DCM_Columns);
  slice.rows = file.integer(DCM_Rows);
  slice.bits_allocated = file.integer(DCM_BitsAllocated);
  slice.bits_stored = file.integer(DCM_BitsStored, slice.bits_allocated);
  slice.is_signed = file.integer(DCM_PixelRepresentation) == 1;
  if (const double slope = file.number(DCM_RescaleSlope).value_or(0); slope != 0) slice.slope = slope;
  slice.intercept = file.number(DCM_RescaleIntercept).value_or(0);
  read_geometry(file, slice);
  slice.unsupported = why_unsupported(file, slice);
  return slice;
}

}  // namespace tessera::io
