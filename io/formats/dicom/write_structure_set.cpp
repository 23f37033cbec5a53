#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmrt/seq/drtrcs.h>

#include "core/base/text.hpp"
#include "core/labels/anatomy.hpp"
#include "core/labels/contours.hpp"
#include "io/formats/dicom/segments.hpp"

namespace tessera::io {
namespace {

void cite_series(const Item& top, const Derivation& from) {
  const Item frame = top.add(DCM_ReferencedFrameOfReferenceSequence);
  frame.set(DCM_FrameOfReferenceUID, from.frame_uid());
  const std::vector<SourceImage> instances = from.instances();
  if (instances.empty()) return;
  const Item study =
      frame.cite(DCM_RTReferencedStudySequence, {UID_RETIRED_DetachedStudyManagementSOPClass, from.study_uid(), 0, {}});
  const Item series = study.add(DCM_RTReferencedSeriesSequence);
  series.set(DCM_SeriesInstanceUID, from.source().metadata().series_uid);
  for (const SourceImage& image : instances) series.cite(DCM_ContourImageSequence, image);
}

const char* interpreted_type(const Coding& coding) {
  if (coding.type == coding_of({.name = "body"}).type) return "EXTERNAL";
  return is_anatomical(coding) ? "ORGAN" : "";
}

void describe_structure(const Item& top, const std::string& number, const LabelStyle& style, const Derivation& from) {
  const Item roi = top.add(DCM_StructureSetROISequence);
  roi.set(DCM_ROINumber, number)
      .set(DCM_ReferencedFrameOfReferenceUID, from.frame_uid())
      .set(DCM_ROIName, style.name)
      .set(DCM_ROIGenerationAlgorithm, algorithm_type(style.making));
  if (style.making.type != SegmentAlgorithm::Type::manual) roi.set(DCM_ROIGenerationDescription, style.making.method);
  const Item observation = top.add(DCM_RTROIObservationsSequence);
  observation.set(DCM_ObservationNumber, number)
      .set(DCM_ReferencedROINumber, number)
      .set(DCM_RTROIInterpretedType, interpreted_type(style.coding))
      .set(DCM_ROIInterpreter, "");
  add_coding(observation, style.coding, DCM_RTROIIdentificationCodeSequence);
}

/// plastimatch takes a last point with the first one's x and y for a repeat, and drops it. So a ring must not close
/// along the patient's length.
void close_across_the_patient(Ring& ring, const Affine& to_world) {
  const auto crosses = [&](Corner from, Corner to) {
    const Vec3 way = unit(to_world.direction({1.0 * to.x - from.x, 1.0 * to.y - from.y, 0}));
    return std::abs(way.z) < 0.9;
  };
  if (const auto last = std::ranges::adjacent_find(ring, crosses); last != ring.end())
    std::ranges::rotate(ring, last + 1);
}

void add_contour(DRTContourSequence& contours, const Ring& ring, const SourceImage& image, const Affine& to_world) {
  std::string coordinates;
  for (const Corner corner : ring) {
    const Vec3 point = image.position + to_world.direction({corner.x - 0.5, corner.y - 0.5, 0});
    coordinates += text("{:.4f}\\{:.4f}\\{:.4f}\\", point.x, point.y, point.z);
  }
  coordinates.pop_back();
  DRTContourSequence::Item* contour = nullptr;
  contours.addItem(contour);
  contour->setContourGeometricType("CLOSED_PLANAR");
  contour->setNumberOfContourPoints(std::to_string(ring.size()).c_str());
  contour->setContourData(coordinates.c_str(), OFFalse);
  if (image.instance_uid.empty()) return;
  DRTContourImageSequence::Item* cited = nullptr;
  contour->getContourImageSequence().addItem(cited);
  cited->setReferencedSOPClassUID(image.class_uid.c_str(), OFFalse);
  cited->setReferencedSOPInstanceUID(image.instance_uid.c_str(), OFFalse);
  if (image.frame > 0) cited->setReferencedFrameNumber(std::to_string(image.frame).c_str());
}

void outline_structure(DRTROIContourSequence& outlines, const std::string& number, const Segment& segment,
                       const Derivation& from) {
  DRTROIContourSequence::Item* outline = nullptr;
  outlines.addItem(outline);
  const Colour colour = segment.style.colour;
  outline->setReferencedROINumber(number.c_str());
  outline->setROIDisplayColor(text("{}\\{}\\{}", colour >> 16 & 255, colour >> 8 & 255, colour & 255).c_str());
  const Image& source = from.source();
  for (const auto& [slice, runs] : segment.on_image) {
    for (Ring& ring : rings_around(runs, {source.size().x, source.size().y, 1})) {
      close_across_the_patient(ring, source.geometry().to_world);
      add_contour(outline->getContourSequence(), ring, from.image_at(slice), source.geometry().to_world);
    }
  }
}

}  // namespace

DcmDataset structure_set_of(const std::vector<Segment>& segments, const Derivation& from, const std::stop_token& stop) {
  if (!from.placed())
    throw Error("a structure set needs images that have a place in the patient; write a segmentation instead");
  DcmDataset dataset = from.start_object(UID_RTStructureSetStorage, "RTSTRUCT");
  const Item top(dataset);
  top.set(DCM_StructureSetLabel, "Tessera")
      .set(DCM_StructureSetName, Tags(&dataset).text(DCM_SeriesDescription))
      .set(DCM_OperatorsName, "")
      .set(DCM_ApprovalStatus, "UNAPPROVED")
      .set(DCM_FrameOfReferenceUID, from.frame_uid());
  from.copy(dataset, {DCM_PositionReferenceIndicator}, true);
  stamp(top, DCM_StructureSetDate, DCM_StructureSetTime);
  cite_series(top, from);
  const bool own_numbers = have_own_numbers(segments);
  DRTROIContourSequence outlines;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (stop.stop_requested()) throw Cancelled();
    const std::string number = std::to_string(own_numbers ? segments[i].label : i + 1);
    describe_structure(top, number, segments[i].style, from);
    outline_structure(outlines, number, segments[i], from);
  }
  if (const OFCondition written = outlines.write(dataset, "1-n", "1"); written.bad())
    throw Error(text("the contours cannot be written: {}", written.text()));
  return dataset;
}

}  // namespace tessera::io
