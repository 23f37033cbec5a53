#include <dcmtk/dcmdata/dcuid.h>
#include <fstream>

#include "core/base/text.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/dicom/describe.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/dicom/frame_reader.hpp"
#include "io/formats/dicom/values.hpp"

namespace tessera::io {
namespace {

std::array<char, 132> first_bytes(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw FileError(path, last_system_error().what());
  std::array<char, 132> bytes{};
  if (is_gzipped_dicom_name(path)) {
    about_file(path, [&] { GzipReader(path).read(std::as_writable_bytes(std::span(bytes))); });
  } else {
    file.read(bytes.data(), bytes.size());
  }
  return bytes;
}

/// A file with no preamble starts straight away with a tag of group 2 or 8.
bool starts_with_a_tag(const Path& path) {
  const auto bytes = first_bytes(path);
  return ((bytes[0] == 2 || bytes[0] == 8) && bytes[1] == 0) || (bytes[0] == 0 && bytes[1] == 8);
}

Metadata read_metadata(Groups first) {
  const Tags tags = first.top;
  Metadata metadata;
  describe_subject(tags, metadata);
  metadata.identity = identity_in(tags);
  metadata.inverted = tags.text(DCM_PhotometricInterpretation) == "MONOCHROME1";
  describe_window(first, metadata);
  metadata.unit = value_mapping(first).unit;
  describe_projection(tags, metadata);
  describe_ultrasound(tags, metadata);
  describe_segments(tags, metadata);
  return metadata;
}

std::shared_ptr<const ImageFile> describe_file(const Path& path, Dataset& dataset) {
  const Tags tags = dataset.tags();
  auto file = std::make_shared<ImageFile>(FrameReader(dataset).layout());
  file->path = path;
  file->class_uid = tags.text(DCM_SOPClassUID);
  file->instance_uid = tags.text(DCM_SOPInstanceUID);
  file->metadata = read_metadata({tags, tags[DCM_PerFrameFunctionalGroupsSequence]});
  file->metadata.colour = file->channels == 3;
  if (file->metadata.colour) {
    file->metadata.window.reset();
    file->metadata.tones.clear();
  } else {
    file->padding = padding_of(tags);
  }
  file->series_number = tags.integer(DCM_SeriesNumber);
  file->instance_number = tags.integer(DCM_InstanceNumber);
  file->echo = tags.integer(DCM_EchoNumbers);
  // Anonymisers may blank the UIDs, so the names count too. Each segmentation stands alone.
  const Metadata& named = file->metadata;
  file->series = text("{}\n{}\n{:010}\n{}\n{}\n{:03} {} {} {}", named.patient_name, tags.text(DCM_StudyInstanceUID),
                      file->series_number, named.series_uid, named.series_uid.empty() ? named.description : "",
                      file->echo, file->channels, tags.text(DCM_ImageType).find("LOCALIZER") != std::string::npos,
                      named.segments.empty() ? "" : path.string());
  return file;
}

void refuse_tiles(Tags tags, const ImageFile& file) {
  const int columns = tags.integer(DCM_TotalPixelMatrixColumns);
  const int rows = tags.integer(DCM_TotalPixelMatrixRows);
  if (columns <= file.columns && rows <= file.rows) return;
  throw Error(
      text("its frames are tiles of a slide of {} x {} pixels, which Tessera does not put together; export it "
           "as a TIFF",
           columns, rows));
}

/// Anonymisers often leave the time without its date.
double acquisition_of(Groups groups) {
  const Tags top = groups.top;
  for (const std::string& stamp :
       {groups[DCM_FrameContentSequence].text(DCM_FrameAcquisitionDateTime),
        top.text(DCM_AcquisitionDate) + top.text(DCM_AcquisitionTime), top.text(DCM_AcquisitionDateTime),
        top.text(DCM_SeriesDate) + top.text(DCM_AcquisitionTime),
        // Anonymisers empty the dates and keep the times.
        "19700101" + top.text(DCM_AcquisitionTime)}) {
    if (const auto moment = moment_of(stamp)) return *moment;
  }
  return NAN;
}

void read_geometry(Groups groups, Slice& slice) {
  const Tags detector = groups.top[DCM_DetectorInformationSequence];
  const Tags measures = groups[DCM_PixelMeasuresSequence];
  const bool tomogram = detector.has(DCM_ImageOrientationPatient) && groups.top.has(DCM_SliceVector);
  const Tags plane = tomogram ? detector : groups[DCM_PlaneOrientationSequence];
  const auto row = plane.vector(DCM_ImageOrientationPatient);
  const auto column = plane.vector(DCM_ImageOrientationPatient, 3);
  if (row && column && length(cross(*row, *column)) > 0.5) {
    slice.along_row = unit(*row);
    slice.along_column = unit(*column);
    slice.position = (tomogram ? detector : groups[DCM_PlanePositionSequence]).vector(DCM_ImagePositionPatient);
  }
  for (const DcmTagKey& tag : {DCM_ImagerPixelSpacing, DCM_PixelSpacing}) {
    // DICOM gives the distance between rows first.
    const double across = measures.number(tag, 1).value_or(0);
    const double down = measures.number(tag, 0).value_or(0);
    if (across > 0 && down > 0) slice.spacing = {across, down};
  }
  if (const auto magnification = magnification_of(groups.top); magnification && slice.spacing)
    slice.spacing = {(*slice.spacing)[0] / *magnification, (*slice.spacing)[1] / *magnification};
  const double high = groups.top.number(DCM_PixelAspectRatio, 0).value_or(0);
  const double wide = groups.top.number(DCM_PixelAspectRatio, 1).value_or(0);
  if (high > 0 && wide > 0) slice.aspect = high / wide;
  if (const auto& regions = slice.file->metadata.calibrations; !regions.empty())
    slice.spacing = {regions[0].across, regions[0].down};
  if (const double thickness = measures.number(DCM_SliceThickness).value_or(0); thickness > 0)
    slice.thickness = thickness;
  const double step = measures.number(DCM_SpacingBetweenSlices).value_or(0);
  slice.stated_step = std::abs(step);
  if (!slice.position) return;
  // Dose grids and nuclear medicine give one position, and offsets from it.
  const Tags top = groups.top;
  const double offset = tomogram ? (top.number(DCM_SliceVector, slice.frame).value_or(1) - 1) * step
                                 : top.number(DCM_GridFrameOffsetVector, slice.frame).value_or(0) -
                                       top.number(DCM_GridFrameOffsetVector).value_or(0);
  slice.position = *slice.position + slice.normal() * offset;
}

Slice describe_frame(const std::shared_ptr<const ImageFile>& file, int frame, Groups groups) {
  Slice slice{.file = file, .frame = frame, .columns = file->columns, .rows = file->rows};
  const Tags content = groups[DCM_FrameContentSequence];
  const Tags top = groups.top;
  slice.acquisition = content.integer(DCM_TemporalPositionIndex,
                                      top.integer(DCM_TemporalPositionIdentifier, top.integer(DCM_AcquisitionNumber)));
  for (int i = 0; const auto index = content.number(DCM_DimensionIndexValues, i); ++i)
    slice.dimensions.push_back(static_cast<int>(std::min(*index, 2e9)));
  slice.trigger_time = groups[DCM_CardiacSynchronizationSequence]
                           .number(DCM_NominalCardiacTriggerDelayTime)
                           .value_or(top.number(DCM_TriggerTime).value_or(0));
  slice.echo_time =
      groups[DCM_MREchoSequence].number(DCM_EffectiveEchoTime).value_or(top.number(DCM_EchoTime).value_or(0));
  slice.acquired = acquisition_of(groups);
  slice.repetition_time = groups[DCM_MRTimingAndRelatedParametersSequence].number(DCM_RepetitionTime).value_or(0);
  slice.frame_duration = top.number(DCM_ActualFrameDuration);
  slice.frame_reference_time = top.number(DCM_FrameReferenceTime);
  slice.b_value = groups[DCM_MRDiffusionSequence].number(DCM_DiffusionBValue).value_or(0);
  slice.segment = groups[DCM_SegmentIdentificationSequence].integer(DCM_ReferencedSegmentNumber);
  if (!file->metadata.segments.empty()) {
    const Tags cited = groups[DCM_DerivationImageSequence][DCM_SourceImageSequence];
    slice.temporal_position = content.integer(DCM_TemporalPositionIndex);
    slice.cited_uid = cited.text(DCM_ReferencedSOPInstanceUID);
    slice.cited_frame = cited.integer(DCM_ReferencedFrameNumber);
  }
  if (file->channels == 1) {
    const ValueMapping mapping = value_mapping(groups);
    slice.slope = mapping.slope;
    slice.intercept = mapping.intercept;
  }
  // A fractional segment counts where it is at least half.
  if (top.has(DCM_MaximumFractionalValue)) slice.slope = 1.0 / std::max(1, top.integer(DCM_MaximumFractionalValue));
  read_geometry(groups, slice);
  if (file->metadata.modality == "MR") slice.gradient = gradient_of(groups, slice);
  return slice;
}

}  // namespace

bool has_dicom_marker(const Path& path) { return std::string_view(first_bytes(path).data() + 128, 4) == "DICM"; }

bool is_structure_set(const Path& path) {
  if (!std::filesystem::is_regular_file(path) || (!has_dicom_marker(path) && !starts_with_a_tag(path))) return false;
  return Dataset(path).tags().text(DCM_SOPClassUID) == UID_RTStructureSetStorage;
}

std::vector<Slice> read_slices(const Path& path) {
  const bool marked = has_dicom_marker(path);
  if (!marked && !starts_with_a_tag(path)) return {};
  Dataset dataset(path);
  const Tags tags = dataset.tags();
  if (!dataset.failure().empty() && (marked || tags.has(DCM_Modality)))
    throw FileError(path, "the DICOM file is damaged or cut short (" + dataset.failure() + ")");
  if (!dataset.failure().empty() || !tags.has(DCM_Rows) || tags.has(DCM_SpectroscopyData)) return {};
  return about_file(path, [&] {
    const auto file = describe_file(path, dataset);
    refuse_tiles(tags, *file);
    const std::vector<Tags> own = tags.items(DCM_PerFrameFunctionalGroupsSequence);
    if (!own.empty() && std::ssize(own) < file->frames)
      throw Error("its header describes fewer frames than it says that it has");
    std::vector<Slice> slices;
    for (int frame = 0; frame < file->frames; ++frame)
      slices.push_back(describe_frame(file, frame, {tags, own.empty() ? Tags() : own[frame]}));
    const std::string type = file->frames == 1 ? tags.text(DCM_ImageType) : "";
    if (type.find("\\MOSAIC") != std::string::npos) return unpack_mosaic(tags, slices[0]);
    if (type.find("\\VFRAME") != std::string::npos) return unpack_grid(tags, slices[0]);
    return slices;
  });
}

}  // namespace tessera::io
