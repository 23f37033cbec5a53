#include "io/formats/dicom/values.hpp"

#include <map>

#include "core/base/error.hpp"
#include "io/formats/dicom/lookup.hpp"

namespace tessera::io {
namespace {

std::string unit_of(Tags top, Tags rescaling) {
  static const std::map<std::string, std::string> spelled{{"GY", "Gy"},    {"RELATIVE", "relative"}, {"BQML", "Bq/mL"},
                                                          {"GML", "g/mL"}, {"CNTS", "counts"},       {"US", ""},
                                                          {"NONE", ""}};
  for (const std::string& code : {top.text(DCM_DoseUnits), top.text(DCM_Units), rescaling.utf8(DCM_RescaleType)}) {
    if (!code.empty()) return spelled.contains(code) ? spelled.at(code) : code;
  }
  return {};
}

template <class Shape>
std::vector<std::uint8_t> tones_of(Interval window, const Shape& brightness) {
  std::vector<std::uint8_t> tones(256);
  for (int level = 0; level < 256; ++level)
    tones[level] = std::lround(255 * brightness(std::lerp(window.low, window.high, level / 255.0)));
  return tones;
}

/// Returns false if the table is damaged, which must not keep the image from opening.
bool take_table(Tags table, bool is_signed, Appearance& appearance) try {
  const Lookup lookup(table, DCM_LUTDescriptor, DCM_LUTData, DCM_LUTData, is_signed);
  if (lookup.highest() == 0 || lookup.domain().high == lookup.domain().low) return false;
  appearance.window = lookup.domain();
  appearance.tones = tones_of(lookup.domain(), [&](double value) { return 1.0 * lookup(value) / lookup.highest(); });
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

ValueMapping value_mapping(Groups groups) {
  const Tags top = groups.top;
  const Tags rescaling = groups[DCM_PixelValueTransformationSequence];
  ValueMapping mapping{.unit = unit_of(top, rescaling)};
  if (top.has(DCM_ModalityLUTSequence)) return mapping;
  if (const double slope = rescaling.number(DCM_RescaleSlope).value_or(0); slope != 0) mapping.slope = slope;
  mapping.intercept = rescaling.number(DCM_RescaleIntercept).value_or(0);
  if (mapping.slope != 1 || mapping.intercept != 0) return mapping;
  if (const double dose = top.number(DCM_DoseGridScaling).value_or(0); dose != 0) return {dose, 0, mapping.unit};
  Tags real = groups[DCM_RealWorldValueMappingSequence];
  if (!real.has(DCM_RealWorldValueSlope)) real = top[DCM_RealWorldValueMappingSequence];
  const double slope = real.number(DCM_RealWorldValueSlope).value_or(0);
  if (slope == 0) return mapping;
  const std::string unit = real[DCM_MeasurementUnitsCodeSequence].utf8(DCM_CodeValue);
  return {slope, real.number(DCM_RealWorldValueIntercept).value_or(0), unit == "1" ? "" : unit};
}

std::optional<Interval> padding_of(Tags tags) {
  if (tags.element(DCM_SegmentSequence) || tags.has(DCM_ModalityLUTSequence)) return {};
  // Files get the sign of these two wrong, and it follows from that of the pixels anyway.
  const auto stored = [&](const DcmTagKey& tag) -> std::optional<double> {
    if (!tags.number(tag)) return {};
    const auto word = static_cast<std::uint16_t>(tags.integer(tag));
    return tags.integer(DCM_PixelRepresentation) == 1 ? static_cast<std::int16_t>(word) : int{word};
  };
  const auto between = [](double one, std::optional<double> other) {
    return Interval{std::min(one, other.value_or(one)), std::max(one, other.value_or(one))};
  };
  if (const auto value = stored(DCM_PixelPaddingValue)) return between(*value, stored(DCM_PixelPaddingRangeLimit));
  if (const auto value = tags.number(DCM_FloatPixelPaddingValue))
    return between(static_cast<float>(*value), tags.number(DCM_FloatPixelPaddingRangeLimit));
  if (const auto value = tags.number(DCM_DoubleFloatPixelPaddingValue))
    return between(*value, tags.number(DCM_DoubleFloatPixelPaddingRangeLimit));
  return {};
}

void describe_window(Groups groups, Appearance& appearance) {
  const Tags voi = groups[DCM_FrameVOILUTSequence];
  const bool is_signed = groups.top.integer(DCM_PixelRepresentation) == 1 || value_mapping(groups).intercept < 0;
  if (const Tags table = voi[DCM_VOILUTSequence]; table && take_table(table, is_signed, appearance)) return;
  double centre = voi.number(DCM_WindowCenter).value_or(NAN);
  double width = voi.number(DCM_WindowWidth).value_or(0);
  if (std::isnan(centre) || width <= 0) return;
  // The window is of rescaled values, which a real-world mapping passes by.
  if (const Tags rescaling = groups[DCM_PixelValueTransformationSequence];
      rescaling.number(DCM_RescaleSlope).value_or(1) == 1 && rescaling.number(DCM_RescaleIntercept).value_or(0) == 0 &&
      !groups.top.has(DCM_DoseGridScaling)) {
    const ValueMapping mapping = value_mapping(groups);
    centre = centre * mapping.slope + mapping.intercept;
    width *= std::abs(mapping.slope);
  }
  if (voi.text(DCM_VOILUTFunction) != "SIGMOID") {
    appearance.window = {centre - width / 2, centre + width / 2};
    return;
  }
  // So far out, the curve is within a grey level of black and white.
  const Interval reach{centre - 1.5 * width, centre + 1.5 * width};
  appearance.window = reach;
  appearance.tones = tones_of(reach, [&](double value) { return 1 / (1 + std::exp(-4 * (value - centre) / width)); });
}

}  // namespace tessera::io
