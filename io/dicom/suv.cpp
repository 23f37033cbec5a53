#include "io/dicom/suv.hpp"

#include <numbers>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/provenance.hpp"
#include "core/image/summary.hpp"
#include "core/image/uptake.hpp"
#include "io/dicom/describe.hpp"

namespace tessera::io {
namespace {

constexpr double hour_s = 3600, day_s = 24 * hour_s;

/// Collects all that is wrong with a header, so that the user hears of it at once.
struct Faults {
  std::string all;

  void add(const std::string& fault) { all += (all.empty() ? "" : "; ") + fault; }
  void add_missing(const char* name, const DcmTagKey& tag) {
    add(text("{} ({:04X},{:04X}) is missing", name, tag.getGroup(), tag.getElement()));
  }
  double positive(Tags tags, const char* name, const DcmTagKey& tag) {
    const double value = tags.number(tag).value_or(0);
    if (value <= 0) add_missing(name, tag);
    return value;
  }
  void raise() const {
    if (!all.empty()) throw Error("SUV cannot be worked out: " + all);
  }
};

/// A private value is text, whether or not its file says so.
std::string private_text(Tags top, const DcmTagKey& tag) {
  DcmElement* element = top.element(tag);
  Uint8* bytes = nullptr;
  if (!element || element->isaString()) return top.text(tag);
  if (element->getUint8Array(bytes).bad() || !bytes) return {};
  const std::string padded(reinterpret_cast<const char*>(bytes), element->getLength());
  return padded.substr(0, padded.find_last_not_of(std::string_view(" \0", 2)) + 1);
}

double philips_factor(Tags top, Uint16 element) {
  if (!top.text(DcmTagKey(0x7053, 0x0010)).starts_with("Philips PET")) return 0;
  return OFStandard::atof(private_text(top, DcmTagKey(0x7053, element)).c_str());
}

/// The moment that the activity was corrected to. That is the series' own time, unless later processing has replaced
/// it.
std::optional<double> scan_start(Tags top, double decay_rate) {
  const auto series = moment_of(top.text(DCM_SeriesDate) + top.text(DCM_SeriesTime));
  const auto acquired = moment_of(top.text(DCM_AcquisitionDate) + top.text(DCM_AcquisitionTime));
  if (series && (!acquired || *series <= *acquired + 1)) return series;
  if (top.text(DcmTagKey(0x0009, 0x0010)).starts_with("GEMS_PETD")) {
    if (const auto scan = moment_of(private_text(top, DcmTagKey(0x0009, 0x100D)))) return scan;
  }
  const double duration = top.number(DCM_ActualFrameDuration).value_or(0) / 1000;
  const auto reference = top.number(DCM_FrameReferenceTime);
  if (!acquired || duration <= 0 || !reference) return {};
  // The frame's reference time counts from the start, to the moment of the frame's mean count rate.
  const double decays = decay_rate * duration;
  const double mean_rate_at = std::log(decays / -std::expm1(-decays)) / decay_rate;
  return *acquired + mean_rate_at - *reference / 1000;
}

/// Seconds from the injection to `start`. A dynamic scan may begin a little before it.
std::optional<double> time_since_injection(Tags drug, double start, double half_life, Faults& faults) {
  const std::string date_time = drug.text(DCM_RadiopharmaceuticalStartDateTime);
  const auto dated = moment_of(date_time);
  const auto is_likely = [&](double delay) { return delay > -hour_s && delay < 10 * half_life; };
  if (dated && is_likely(start - *dated)) return start - *dated;
  // With no date, or one that an anonymiser has left behind, only a tracer that lasts under a day can be timed.
  const auto timed = dated ? dated : moment_of("19700101" + drug.text(DCM_RadiopharmaceuticalStartTime));
  if (!timed) {
    faults.add_missing("Radiopharmaceutical Start Time", DCM_RadiopharmaceuticalStartTime);
  } else if (half_life > 6 * hour_s) {
    faults.add(
        "the tracer lasts for days, and Radiopharmaceutical Start DateTime (0018,1078) does not give a likely day");
  } else {
    double delay = std::remainder(start - *timed, day_s);
    if (delay <= -hour_s) delay += day_s;
    if (is_likely(delay)) return delay;
    faults.add(text("the scan would have begun {:.1f} hours after the injection, so one of their times is wrong",
                    delay / hour_s));
  }
  return {};
}

/// The share of the dose that was left at the moment that the activity was corrected to.
double share_left(Tags top, Tags drug, Faults& faults) {
  const std::string correction = top.text(DCM_DecayCorrection);
  if (correction == "ADMIN") return 1;
  if (correction.empty()) faults.add_missing("Decay Correction", DCM_DecayCorrection);
  if (!correction.empty() && correction != "START") faults.add("Decay Correction (0054,1102) is " + correction);
  const double half_life = faults.positive(drug, "Radionuclide Half Life", DCM_RadionuclideHalfLife);
  if (half_life <= 0) return 0;
  const auto start = scan_start(top, std::numbers::ln2 / half_life);
  if (!start) {
    faults.add(
        "Series Date and Time (0008,0021 and 0031) are missing or after the acquisition, and nothing else tells when "
        "the scan began");
    return 0;
  }
  return std::exp2(-time_since_injection(drug, *start, half_life, faults).value_or(0) / half_life);
}

double factor_for_becquerels(Tags top, Faults& faults) {
  const Tags drug = top[DCM_RadiopharmaceuticalInformationSequence];
  const double kilograms = faults.positive(top, "Patient's Weight", DCM_PatientWeight);
  const double dose = faults.positive(drug, "Radionuclide Total Dose", DCM_RadionuclideTotalDose);
  if (kilograms > 700) faults.add(text("Patient's Weight (0010,1030) is {:g}, which cannot be in kg", kilograms));
  if (dose > 0 && dose < 1e4)
    faults.add(text("Radionuclide Total Dose (0018,1074) is {:g}, which cannot be in Bq", dose));
  return 1000 * kilograms / (dose * share_left(top, drug, faults));
}

double suv_factor(Tags top) {
  Faults faults;
  const std::string units = top.text(DCM_Units);
  const std::string corrected = top.text(DCM_CorrectedImage);
  const std::string type = top.text(DCM_SUVType);
  for (const auto& [code, name] : {std::pair("ATTN", "attenuation"), std::pair("DECY", "decay")}) {
    if (corrected.find(code) == std::string::npos)
      faults.add(text("Corrected Image (0028,0051) does not say that it was corrected for {}", name));
  }
  double factor = 1;
  if (units == "BQML") {
    factor = factor_for_becquerels(top, faults);
  } else if (units == "CNTS" && philips_factor(top, 0x1000) > 0) {
    factor = philips_factor(top, 0x1000);
  } else if (units == "CNTS" && philips_factor(top, 0x1009) > 0) {
    factor = philips_factor(top, 0x1009) * factor_for_becquerels(top, faults);
  } else if (units.empty()) {
    faults.add_missing("Units", DCM_Units);
  } else if (units != "GML") {
    faults.add("Units (0054,1001) is " + units + ", and no factor to Bq/mL is given");
  } else if (!type.empty() && type != "BW") {
    faults.add("SUV Type (0054,1006) is " + type + ", not body weight");
  }
  faults.raise();
  return factor;
}

Image scaled_by(const Image& image, double factor) {
  require_memory(4 * image.sample_count(), "open one frame of it");
  Image scaled(SampleType::float32, image.size(), image.geometry(), image.channels(), image.frames());
  const auto to = scaled.writable<float>();
  with_sample_type(image.type(), [&]<class T>(T) {
    const auto from = image.samples<T>();
    parallel_for(std::ssize(from), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) to[i] = static_cast<float>(from[i] * factor);
    });
  });
  if (image.validity()) scaled.set_validity(*image.validity());
  scaled.metadata() = image.metadata();
  return scaled;
}

}  // namespace

Image in_suv(const Image& pet) {
  if (pet.metadata().unit == suv_unit) return pet;
  if (!is_pet(pet) || !pet.metadata().provenance)
    throw Error("SUV can be worked out only for PET that is read from DICOM");
  DcmDataset header = parse_header(pet.metadata().provenance->header);
  const double factor = pet.metadata().unit == "{SUVbw}g/ml" ? 1 : suv_factor(&header);
  Image suv = scaled_by(pet, factor);
  Metadata& about = suv.metadata();
  about.unit = suv_unit;
  about.window.reset();
  about.tones.clear();
  if (about.as_stored) {
    Summary summary = *about.as_stored;
    for (double* value : {&summary.min, &summary.max, &summary.mean}) *value *= factor;
    about.as_stored = std::make_shared<const Summary>(summary);
  }
  return suv;
}

}  // namespace tessera::io
