#include <dcmtk/dcmdata/dcuid.h>

#include <set>

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "io/atomic_file.hpp"
#include "io/dicom/derived.hpp"
#include "io/dicom/describe.hpp"
#include "io/dicom/writer.hpp"

namespace tessera::io {
namespace {

/// The labels under each source image, which differ from the grid's slices if those were interpolated.
std::vector<Label> labels_under(const Image& labels, const SourceImage& image, int slice) {
  const Extent size = labels.size();
  if (labels.geometry().oriented)
    slice = std::clamp(nearest_voxel(labels.geometry().to_world.inverse()(image.position)).z, 0, size.z - 1);
  std::vector<Label> plane(size.stride(2));
  read_labels(labels, slice * size.stride(2), size.stride(2), plane.data());
  return plane;
}

void describe_segment(const Item& top, int number, const LabelStyle& style, bool by_hand) {
  const auto [l, a, b] = lab_of(style.colour);
  const Item segment = top.add(DCM_SegmentSequence);
  segment.set(DCM_SegmentNumber, std::to_string(number))
      .set(DCM_SegmentLabel, style.name.empty() ? "Label" : as_long_string(style.name));
  segment.set(DCM_SegmentAlgorithmType, by_hand ? "MANUAL" : "SEMIAUTOMATIC")
      .set(DCM_RecommendedDisplayCIELabValue, text("{}\\{}\\{}", l, a, b));
  if (!by_hand) segment.set(DCM_SegmentAlgorithmName, "Tessera");
  for (const DcmTagKey& code : {DCM_SegmentedPropertyCategoryCodeSequence, DCM_SegmentedPropertyTypeCodeSequence})
    segment.add_code(code, "85756007", "SCT", "Tissue");
}

void describe_frame(const Item& top, const Derivation& from, int segment, int slice) {
  const SourceImage& image = from.image_at(slice);
  const Item frame = top.add(DCM_PerFrameFunctionalGroupsSequence);
  frame.add(DCM_SegmentIdentificationSequence).set(DCM_ReferencedSegmentNumber, std::to_string(segment));
  frame.add(DCM_FrameContentSequence)
      .set(DCM_DimensionIndexValues, from.placed() ? text("{}\\{}", segment, slice + 1) : text("{}", segment));
  if (from.placed())
    frame.add(DCM_PlanePositionSequence)
        .set(DCM_ImagePositionPatient, {image.position.x, image.position.y, image.position.z});
  if (image.instance_uid.empty()) return;
  const Item derivation = frame.add(DCM_DerivationImageSequence);
  derivation.add_code(DCM_DerivationCodeSequence, "113076", "DCM", "Segmentation");
  derivation.cite(DCM_SourceImageSequence, image)
      .set(DCM_SpatialLocationsPreserved, "YES")
      .add_code(DCM_PurposeOfReferenceCodeSequence, "121322", "DCM", "Source image for image processing operation");
}

void describe_whole(const Item& top, const Derivation& from, const Image& source) {
  top.set(DCM_ImageType, "DERIVED\\PRIMARY")
      .set(DCM_SegmentationType, "BINARY")
      .set(DCM_SegmentsOverlap, "NO")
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
  if (source.metadata().series_uid.empty() || from.image_at(0).instance_uid.empty()) return;
  const Item series = top.add(DCM_ReferencedSeriesSequence);
  series.set(DCM_SeriesInstanceUID, source.metadata().series_uid);
  std::set<std::string> cited;
  for (int slice = 0; slice < source.size().z; ++slice) {
    const SourceImage& image = from.image_at(slice);
    if (cited.insert(image.instance_uid).second)
      series.cite(DCM_ReferencedInstanceSequence, {image.class_uid, image.instance_uid, 0, {}});
  }
}

}  // namespace

void write_segmentation(const Labels& segments, const std::string& name, const Image& source, const Path& path,
                        const std::stop_token& stop) {
  write_atomically(path, [&](const Path& temporary) {
    const Derivation from(source, name);
    const Image labels = on_grid_of(source, segments.image);
    const std::int64_t pixels = labels.size().stride(2);
    std::map<Label, std::vector<int>> slices_of;
    std::int64_t frames = 0;
    for (int slice = 0; slice < labels.size().z; ++slice) {
      std::vector<Label> found = labels_under(labels, from.image_at(slice), slice);
      for (const Label label : std::set(found.begin(), std::unique(found.begin(), found.end()))) {
        if (label != 0) slices_of[label].push_back(slice);
        frames += label != 0 ? 1 : 0;
      }
    }
    if (frames == 0) throw Error("there are no labels on the series to write");
    if (slices_of.size() > 65535 || frames * pixels / 8 > 2'000'000'000)
      throw Error(
          text("{} labels are too many for a DICOM segmentation; merge them first", count_text(std::ssize(slices_of))));
    DcmDataset dataset = from.start(UID_SegmentationStorage, "SEG");
    const Item top(dataset);
    describe_whole(top.set(DCM_NumberOfFrames, std::to_string(frames)), from, source);
    std::vector<Uint8> bits(ceil_div<std::int64_t>(frames * pixels, 16) * 2);
    std::int64_t bit = 0;
    for (int number = 0; const auto& [label, slices] : slices_of) {
      describe_segment(top, ++number, segments.style(label), segments.by_hand);
      for (const int slice : slices) {
        if (stop.stop_requested()) throw Cancelled();
        describe_frame(top, from, number, slice);
        for (const Label here : labels_under(labels, from.image_at(slice), slice)) {
          bits[bit / 8] |= (here == label ? 1 : 0) << bit % 8;
          ++bit;
        }
      }
    }
    dataset.putAndInsertUint8Array(DCM_PixelData, bits.data(), bits.size());
    save_dicom(dataset, temporary);
  });
}

}  // namespace tessera::io
