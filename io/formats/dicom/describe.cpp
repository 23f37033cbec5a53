#include "io/formats/dicom/describe.hpp"

#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrtm.h>
#include <dcmtk/dcmiod/cielabutil.h>
#include <chrono>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "io/file/record.hpp"

namespace tessera::io {

namespace {

bool is_spaced_at_detector(Tags tags) {
  const auto imager = tags.number(DCM_ImagerPixelSpacing);
  const auto stated = tags.number(DCM_PixelSpacing);
  return imager && (!stated || (stated == imager && !tags.has(DCM_PixelSpacingCalibrationType)));
}

/// The UID keeps the ID from being found by trying them all. Radiographs have no frame of reference, but a study.
std::string patient_digest(Tags tags) {
  const std::string frame = tags.text(DCM_FrameOfReferenceUID);
  const std::string uid = frame.empty() ? tags.text(DCM_StudyInstanceUID) : frame;
  if (uid.empty()) return {};
  const std::string both = uid + " " + tags.utf8(DCM_PatientID);
  return text("{:08x}", scramble(crc_of(std::as_bytes(std::span(both)))) >> 32);
}

Code code_in(Tags item) {
  return {item.text(item.has(DCM_CodeValue) ? DCM_CodeValue : DCM_LongCodeValue), item.text(DCM_CodingSchemeDesignator),
          item.utf8(DCM_CodeMeaning)};
}

}  // namespace

Coding coding_in(Tags category, Tags type) {
  return {code_in(category), code_in(type), code_in(type[DCM_SegmentedPropertyTypeModifierCodeSequence])};
}

SegmentAlgorithm making_in(const std::string& type, const std::string& name) {
  if (type == "MANUAL") return {SegmentAlgorithm::Type::manual};
  if (type == "SEMIAUTOMATIC") return {SegmentAlgorithm::Type::guided, name};
  return type == "AUTOMATIC" ? SegmentAlgorithm{SegmentAlgorithm::Type::automatic, name} : SegmentAlgorithm();
}

std::optional<double> moment_of(const std::string& date_time) {
  if (date_time.size() < 10) return {};
  const std::string clock = date_time.substr(8, date_time.find_first_of("+-", 8) - 8);
  OFDate date;
  OFTime time;
  if (DcmDate::getOFDateFromString(date_time.substr(0, 8).c_str(), date).bad() ||
      DcmTime::getOFTimeFromString(clock.c_str(), time).bad())
    return {};
  const std::chrono::sys_days day = std::chrono::year(static_cast<int>(date.getYear())) /
                                    std::chrono::month(date.getMonth()) / std::chrono::day(date.getDay());
  return 86400.0 * static_cast<double>(day.time_since_epoch().count()) + time.getTimeInSeconds();
}

std::optional<double> magnification_of(Tags tags) {
  const double factor = tags.number(DCM_EstimatedRadiographicMagnificationFactor).value_or(0);
  return is_spaced_at_detector(tags) && factor > 1 ? std::optional(factor) : std::nullopt;
}

void describe_projection(Tags tags, Metadata& metadata) {
  if (const auto factor = magnification_of(tags)) {
    metadata.warnings.push_back(text(
        "The pixel size at the detector was divided by the estimated magnification of {:g}; distances are estimates.",
        *factor));
  } else if (is_spaced_at_detector(tags)) {
    metadata.warnings.emplace_back(
        "The pixel size is that at the detector, so things in the patient measure larger than they are.");
  }
}

void describe_ultrasound(Tags tags, Metadata& metadata) {
  constexpr int centimetres = 3;
  const int columns = tags.integer(DCM_Columns);
  const int rows = tags.integer(DCM_Rows);
  const int frames = tags.integer(DCM_NumberOfFrames, 1);
  bool overhangs = false;
  for (const Tags region : tags.items(DCM_SequenceOfUltrasoundRegions)) {
    const auto step = [&](const DcmTagKey& unit, const DcmTagKey& delta) {
      return region.integer(unit) == centimetres ? 10 * std::abs(region.number(delta).value_or(0)) : 0;
    };
    const auto span = [&](const DcmTagKey& first, const DcmTagKey& last) {
      return Interval{1.0 * region.integer(first), region.integer(last) + 1.0};
    };
    const Calibration one{{span(DCM_RegionLocationMinX0, DCM_RegionLocationMaxX1),
                           span(DCM_RegionLocationMinY0, DCM_RegionLocationMaxY1)},
                          step(DCM_PhysicalUnitsXDirection, DCM_PhysicalDeltaX),
                          step(DCM_PhysicalUnitsYDirection, DCM_PhysicalDeltaY)};
    if (one.across == 0 || one.down == 0) continue;
    metadata.calibrations.push_back(one);
    overhangs = overhangs || one.pixels.x.high > columns + 2 || one.pixels.y.high > rows + 2;
  }
  if (overhangs)
    metadata.warnings.emplace_back(
        "A calibrated region reaches beyond the image, which may have been resized; distances may be wrong.");
  if (!metadata.calibrations.empty() && metadata.calibrations[0].across * columns > 600) {
    metadata.warnings.push_back(text("The calibration makes the image {:.0f} cm wide; distances may be wrong.",
                                     metadata.calibrations[0].across * columns / 10));
  }
  if (frames < 2) return;
  const double rate = tags.number(DCM_CineRate).value_or(tags.number(DCM_RecommendedDisplayFrameRate).value_or(0));
  metadata.frame_ms = std::max(0.0, tags.number(DCM_FrameTime).value_or(rate > 0 ? 1000 / rate : 0));
  if (!tags.number(DCM_FrameTimeVector, frames - 1)) return;
  metadata.frame_times = {0};
  for (int i = 1; i < frames; ++i)
    metadata.frame_times.push_back(metadata.frame_times.back() +
                                   std::abs(tags.number(DCM_FrameTimeVector, i).value_or(0)));
  metadata.frame_ms = metadata.frame_times.back() / (frames - 1);
}

void describe_subject(Tags tags, Subject& subject) {
  subject.series_uid = tags.text(DCM_SeriesInstanceUID);
  subject.modality = tags.text(DCM_Modality);
  subject.description = tags.utf8(DCM_SeriesDescription);
  subject.patient_name = tags.utf8(DCM_PatientName);
  subject.patient_name.erase(subject.patient_name.find_last_not_of('=') + 1);
  subject.date = tags.text(tags.has(DCM_SeriesDate) ? DCM_SeriesDate : DCM_StudyDate);
  if (subject.date.size() == 8) subject.date.insert(6, "-").insert(4, "-");
}

Identity identity_in(Tags tags) {
  return {tags.utf8(DCM_PatientID), tags.utf8(DCM_PatientName), tags.text(DCM_FrameOfReferenceUID),
          tags.has(DCM_SegmentSequence) || tags.has(DCM_StructureSetROISequence), patient_digest(tags)};
}

void describe_segments(Tags tags, Metadata& metadata) {
  for (const Tags segment : tags.items(DCM_SegmentSequence)) {
    const auto lab = segment.vector(DCM_RecommendedDisplayCIELabValue);
    metadata.segments.push_back(
        {static_cast<std::uint16_t>(segment.integer(DCM_SegmentNumber)), segment.utf8(DCM_SegmentLabel),
         lab ? std::optional(colour_of(*lab)) : std::nullopt,
         coding_in(segment[DCM_SegmentedPropertyCategoryCodeSequence], segment[DCM_SegmentedPropertyTypeCodeSequence]),
         making_in(segment.text(DCM_SegmentAlgorithmType), segment.utf8(DCM_SegmentAlgorithmName))});
  }
  // A label map may name its background.
  if (metadata.segments.size() > 1)
    std::erase_if(metadata.segments, [](const SegmentName& one) { return one.label == 0; });
  metadata.segmented_series = tags[DCM_ReferencedSeriesSequence].text(DCM_SeriesInstanceUID);
}

std::array<std::uint16_t, 3> lab_of(std::uint32_t colour) {
  Vec3 lab;
  IODCIELabUtil::rgb2DicomLab(lab.x, lab.y, lab.z, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                              (colour & 255) / 255.0);
  const auto word = [](double value) { return static_cast<std::uint16_t>(std::clamp(std::lround(value), 0L, 65535L)); };
  return {word(lab.x), word(lab.y), word(lab.z)};
}

std::uint32_t colour_of(Vec3 lab) {
  Vec3 rgb;
  IODCIELabUtil::dicomLab2RGB(rgb.x, rgb.y, rgb.z, lab.x, lab.y, lab.z);
  const auto byte = [](double value) {
    return static_cast<std::uint32_t>(std::clamp(std::lround(255 * value), 0L, 255L));
  };
  return byte(rgb.x) << 16 | byte(rgb.y) << 8 | byte(rgb.z);
}

}  // namespace tessera::io
