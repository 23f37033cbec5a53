#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/text.hpp"
#include "io/formats/dicom/describe.hpp"
#include "io/formats/dicom/segments.hpp"

namespace tessera::io {
namespace {

void describe_segment(const Item& top, int number, const LabelStyle& style) {
  const auto [l, a, b] = lab_of(style.colour);
  const Item segment = top.add(DCM_SegmentSequence);
  segment.set(DCM_SegmentNumber, std::to_string(number))
      .set(DCM_SegmentLabel, style.name)
      .set(DCM_SegmentAlgorithmType, algorithm_type(style.making))
      .set(DCM_RecommendedDisplayCIELabValue, text("{}\\{}\\{}", l, a, b));
  if (style.making.type != SegmentAlgorithm::Type::manual) segment.set(DCM_SegmentAlgorithmName, style.making.method);
  add_coding(segment, style.coding, DCM_SegmentedPropertyTypeCodeSequence);
}

/// `index` counts the slices of all frames in time.
void describe_frame(const Item& top, const Derivation& from, int segment, int index) {
  const SourceImage& image = from.image_at(index);
  const int slices = from.source().size().z;
  const Item frame = top.add(DCM_PerFrameFunctionalGroupsSequence);
  frame.add(DCM_SegmentIdentificationSequence).set(DCM_ReferencedSegmentNumber, std::to_string(segment));
  const Item content = frame.add(DCM_FrameContentSequence);
  std::vector<std::string> indices{std::to_string(segment)};
  if (from.placed()) indices.push_back(std::to_string(index % slices + 1));
  if (from.source().frames() > 1) {
    indices.push_back(std::to_string(index / slices + 1));
    content.set(DCM_TemporalPositionIndex, indices.back());
  }
  content.set(DCM_DimensionIndexValues, joined(indices, "\\"));
  if (from.placed())
    frame.add(DCM_PlanePositionSequence)
        .set(DCM_ImagePositionPatient, {image.position.x, image.position.y, image.position.z});
  if (image.instance_uid.empty()) return;
  const Item derivation = frame.add(DCM_DerivationImageSequence);
  derivation.add_code(DCM_DerivationCodeSequence, {"113076", "DCM", "Segmentation"});
  derivation.cite(DCM_SourceImageSequence, image)
      .set(DCM_SpatialLocationsPreserved, "YES")
      .add_code(DCM_PurposeOfReferenceCodeSequence, {"121322", "DCM", "Source image for image processing operation"});
}

void describe_whole(const Item& top, const Derivation& from) {
  const Image& source = from.source();
  top.set(DCM_ImageType, "DERIVED\\PRIMARY")
      .set(DCM_SegmentationType, "BINARY")

      .set(DCM_ContentLabel, "SEGMENTATION");
  top.set(DCM_ContentDescription, "")
      .set(DCM_ContentCreatorName, "")
      .set(DCM_LossyImageCompression, from.original().text(DCM_LossyImageCompression) == "01" ? "01" : "00");
  top.set(DCM_BitsAllocated, "1").set(DCM_BitsStored, "1").set(DCM_HighBit, "0").set(DCM_PixelRepresentation, "0");
  const Item shared = top.add(DCM_SharedFunctionalGroupsSequence);
  if (source.geometry().space == Space::patient) {
    const Item measures = shared.add(DCM_PixelMeasuresSequence);
    from.place(measures, from.placed() ? shared.add(DCM_PlaneOrientationSequence) : shared);
    if (from.placed() && !source.metadata().as_stored)
      measures.set(DCM_SpacingBetweenSlices, {source.geometry().voxel_volume() / source.geometry().pixel_area()});
  }
  const std::string organisation = new_uid();
  top.add(DCM_DimensionOrganizationSequence).set(DCM_DimensionOrganizationUID, organisation);
  const auto add_dimension = [&](const DcmTagKey& group, const DcmTagKey& tag) {
    DcmItem& index = top.add(DCM_DimensionIndexSequence).set(DCM_DimensionOrganizationUID, organisation).raw();
    index.putAndInsertTagKey(DCM_DimensionIndexPointer, tag);
    index.putAndInsertTagKey(DCM_FunctionalGroupPointer, group);
  };
  add_dimension(DCM_SegmentIdentificationSequence, DCM_ReferencedSegmentNumber);
  if (from.placed()) add_dimension(DCM_PlanePositionSequence, DCM_ImagePositionPatient);
  if (source.frames() > 1) add_dimension(DCM_FrameContentSequence, DCM_TemporalPositionIndex);
  const std::vector<SourceImage> instances = from.instances();
  if (instances.empty()) return;
  const Item series = top.add(DCM_ReferencedSeriesSequence);
  series.set(DCM_SeriesInstanceUID, source.metadata().series_uid);
  for (const SourceImage& image : instances) series.cite(DCM_ReferencedInstanceSequence, image);
}

void set_bits(std::vector<Uint8>& bits, std::int64_t first, const Runs& runs) {
  for (const LabelRun& run : runs) {
    for (std::int64_t bit = first + run.first; bit < first + run.first + run.count; ++bit)
      bits[bit / 8] |= 1 << bit % 8;
  }
}

}  // namespace

DcmDataset segmentation_of(const std::vector<Segment>& segments, const Derivation& from, const std::stop_token& stop) {
  const std::int64_t pixels = from.source().size().stride(2);
  std::int64_t frames = 0;
  for (const Segment& segment : segments) frames += std::ssize(segment.on_image);
  if (frames * pixels / 8 > 2'000'000'000)
    throw Error(
        text("{} labels are too many for a DICOM segmentation; merge them first", count_text(std::ssize(segments))));
  DcmDataset dataset = from.start(UID_SegmentationStorage, "SEG");
  const Item top(dataset);
  const bool one_layer = std::ranges::count(segments, segments[0].layer, &Segment::layer) == std::ssize(segments);
  top.set(DCM_NumberOfFrames, std::to_string(frames)).set(DCM_SegmentsOverlap, one_layer ? "NO" : "UNDEFINED");
  describe_whole(top, from);
  std::vector<Uint8> bits(ceil_div<std::int64_t>(frames * pixels, 16) * 2);
  std::int64_t first_bit = 0;
  for (int number = 1; const Segment& segment : segments) {
    if (stop.stop_requested()) throw Cancelled();
    describe_segment(top, number, segment.style);
    for (const auto& [slice, runs] : segment.on_image) {
      describe_frame(top, from, number, slice);
      set_bits(bits, first_bit, runs);
      first_bit += pixels;
    }
    ++number;
  }
  dataset.putAndInsertUint8Array(DCM_PixelData, bits.data(), bits.size());
  return dataset;
}

}  // namespace tessera::io
