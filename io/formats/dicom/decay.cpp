#include "io/formats/dicom/decay.hpp"

#include <numbers>

#include "io/formats/dicom/describe.hpp"
#include "io/formats/dicom/private_tags.hpp"

namespace tessera::io {
namespace {

constexpr double minute_s = 60, hour_s = 3600, day_s = 24 * hour_s;

/// The seconds from the start of an acquisition to the moment of its mean count rate.
double mean_rate_after(double duration, double half_life) {
  const double decays = std::numbers::ln2 * duration / half_life;
  return duration * std::log(decays / -std::expm1(-decays)) / decays;
}

/// The moment that the activity was corrected to. That is the series' own time, unless later processing has replaced
/// it. `first` is the image that was acquired first.
std::optional<double> scan_start(Tags top, const SourceImage& first, double half_life) {
  const auto is_in_time = [&](double start) { return !first.acquired || start <= *first.acquired + 1; };
  const auto series = moment_of(top.text(DCM_SeriesDate) + top.text(DCM_SeriesTime));
  if (top.text({0x0009, 0x0010}).starts_with("GEMS_PETD") || top.text(DCM_Manufacturer).starts_with("GE")) {
    const auto scan = moment_of(private_text(top, {0x0009, 0x100D}));
    // An anonymiser may have moved all dates but this private one.
    const double public_time = first.acquired.value_or(series.value_or(0));
    if (scan && is_in_time(*scan) && std::abs(*scan - public_time) < day_s / 2) return scan;
  }
  if (series && is_in_time(*series)) return series;
  if (!first.acquired || !first.duration || !first.reference_time) return {};
  return *first.acquired + mean_rate_after(*first.duration, half_life) - *first.reference_time;
}

/// In seconds east of Greenwich, from the end of a text such as "+0100".
std::optional<double> zone_offset(const std::string& words) {
  const std::size_t sign = words.find_last_of("+-");
  if (sign == std::string::npos || words.size() != sign + 5) return {};
  const long digits = std::strtol(&words[sign], nullptr, 10);
  const std::ldiv_t hours = std::ldiv(digits, 100);
  return hour_s * static_cast<double>(hours.quot) + minute_s * static_cast<double>(hours.rem);
}

/// The injection's date and time on the clock of the header's other times.
std::optional<double> dated_injection(Tags top, Tags drug) {
  const std::string stamp = drug.text(DCM_RadiopharmaceuticalStartDateTime);
  const auto moment = moment_of(stamp);
  const auto own_zone = zone_offset(stamp);
  if (!moment || !own_zone) return moment;
  if (const auto zone = zone_offset(top.text(DCM_TimezoneOffsetFromUTC))) return *moment - *own_zone + *zone;
  // The time without a date has no zone of its own, so it is on that clock.
  const auto local = moment_of("19700101" + drug.text(DCM_RadiopharmaceuticalStartTime));
  return local ? *moment + std::remainder(*local - *moment, day_s) : *moment;
}

/// On the clock of `start`, which is when the scan began.
double injection_before(double start, Tags top, double half_life, HeaderFaults& faults) {
  const Tags drug = top[DCM_RadiopharmaceuticalInformationSequence];
  const auto dated = dated_injection(top, drug);
  const auto timed = dated ? dated : moment_of("19700101" + drug.text(DCM_RadiopharmaceuticalStartTime));
  if (!timed) {
    faults.add_missing("Radiopharmaceutical Start Time", DCM_RadiopharmaceuticalStartTime);
    return start;
  }
  double delay = start - *timed;
  const bool has_likely_day = dated && delay > -hour_s && delay < 10 * half_life;
  if (!has_likely_day) {
    // With no date, or one that an anonymiser has left behind, only a tracer that lasts under a day can be timed.
    if (half_life > 6 * hour_s) {
      faults.add(
          "the tracer lasts for days, and Radiopharmaceutical Start DateTime (0018,1078) does not give a likely day");
      return start;
    }
    delay = std::remainder(delay, day_s);
    if (delay <= -hour_s) delay += day_s;
  }
  const bool dynamic = top.text(DCM_SeriesType).starts_with("DYNAMIC");
  if (delay < -5 * minute_s && !dynamic) {
    faults.add(text("the scan would have begun {:.0f} minutes before the injection, so one of their times is wrong",
                    -delay / minute_s));
  } else if (std::fmod(*timed, day_s) == 0 && delay > 3 * hour_s) {
    faults.add(
        text("Radiopharmaceutical Start Time (0018,1072) is midnight, {:.1f} hours before the scan, which stands "
             "for a time that nobody entered",
             delay / hour_s));
  } else if (delay > 10 * half_life) {
    faults.add(text("the scan would have begun {:.1f} hours after the injection, so one of their times is wrong",
                    delay / hour_s));
  }
  return start - delay;
}

/// Saved work may have the times of only the image whose header it keeps.
SourceImage first_acquired(Tags top, std::span<const SourceImage> images) {
  SourceImage first =
      std::ranges::min(images, {}, [](const SourceImage& one) { return one.acquired.value_or(HUGE_VAL); });
  if (first.acquired) return first;
  first.acquired = moment_of(top.text(DCM_AcquisitionDate) + top.text(DCM_AcquisitionTime));
  if (const double ms = top.number(DCM_ActualFrameDuration).value_or(0); ms > 0) first.duration = ms / 1000;
  if (const auto ms = top.number(DCM_FrameReferenceTime)) first.reference_time = *ms / 1000;
  return first;
}

}  // namespace

std::vector<double> shares_of_dose_left(Tags top, std::span<const SourceImage> images, HeaderFaults& faults) {
  std::vector<double> shares(images.size(), 1);
  const std::string correction = top.text(DCM_DecayCorrection);
  if (correction == "ADMIN") return shares;
  if (correction.empty()) faults.add_missing("Decay Correction", DCM_DecayCorrection);
  if (!correction.empty() && correction != "START" && correction != "NONE")
    faults.add("Decay Correction (0054,1102) is " + correction);
  const double half_life = faults.positive(top[DCM_RadiopharmaceuticalInformationSequence], "Radionuclide Half Life",
                                           DCM_RadionuclideHalfLife);
  if (half_life <= 0) return shares;
  const SourceImage first = first_acquired(top, images);
  const bool uncorrected = correction == "NONE";
  const auto start = uncorrected ? first.acquired : scan_start(top, first, half_life);
  if (!start) {
    faults.add(
        "Series Date and Time (0008,0021 and 0031) are missing or after the acquisition, and nothing else tells when "
        "the scan began");
    return shares;
  }
  const double injection = injection_before(*start, top, half_life, faults);
  for (std::size_t i = 0; i < images.size(); ++i) {
    const SourceImage& image = images[i];
    double moment = *start;
    if (uncorrected && image.acquired && image.duration) {
      moment = *image.acquired + mean_rate_after(*image.duration, half_life);
    } else if (uncorrected) {
      faults.add(
          "it is not corrected for decay, and an image lacks its Acquisition Time (0008,0032) or Actual Frame Duration "
          "(0018,1242)");
    }
    shares[i] = std::exp2((injection - moment) / half_life);
  }
  return shares;
}

}  // namespace tessera::io
