#include "io/formats/dicom/suv.hpp"

#include <map>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"
#include "core/image/uptake.hpp"
#include "io/formats/dicom/decay.hpp"
#include "io/formats/dicom/private_tags.hpp"

namespace tessera::io {
namespace {

/// No patient weighs a tonne, so such a number is in grams.
double weight_in_kg(Tags top, HeaderFaults& faults) {
  const double stated = faults.positive(top, "Patient's Weight", DCM_PatientWeight);
  const double kilograms = stated > 1000 ? stated / 1000 : stated;
  if (kilograms > 700) faults.add(text("Patient's Weight (0010,1030) is {:g}, which cannot be in kg", stated));
  return kilograms;
}

/// Enhanced PET has the dose in MBq, and some writers of plain PET do too.
double dose_in_bq(Tags top, double kilograms, HeaderFaults& faults) {
  const double stated = faults.positive(top[DCM_RadiopharmaceuticalInformationSequence], "Radionuclide Total Dose",
                                        DCM_RadionuclideTotalDose);
  const bool in_mbq = stated < 1e4;
  const double becquerels = in_mbq ? 1e6 * stated : stated;
  // A dose in mCi would pass for few MBq, and one in kBq for few Bq.
  if (stated > 0 && becquerels < (in_mbq ? 3.5e5 : 2e4) * kilograms)
    faults.add(text("Radionuclide Total Dose (0018,1074) is {:g}, which is too little to be in Bq or MBq", stated));
  return becquerels;
}

/// What another kind of SUV has in place of the body's weight in grams, by the formulas that PS3.3 C.8.9.1 cites. For a
/// patient who is neither male nor female it is the mean of both.
double normaliser_of(const std::string& type, Tags top, double kilograms, HeaderFaults& faults) {
  const double size = faults.positive(top, "Patient's Size", DCM_PatientSize);
  const double centimetres = size < 3 ? 100 * size : size;
  if (type == "BSA") return 71.84 * std::pow(centimetres, 0.725) * std::pow(kilograms, 0.425);
  const double stoutness = std::pow(kilograms / centimetres, 2);
  const double body_mass_index = 1e4 * stoutness / kilograms;
  const std::map<std::string, std::pair<double, double>> of_men_and_women{
      {"LBM", {1.10 * kilograms - 120 * stoutness, 1.07 * kilograms - 148 * stoutness}},
      {"LBMJAMES128", {1.10 * kilograms - 128 * stoutness, 1.07 * kilograms - 148 * stoutness}},
      {"LBMJANMA",
       {9270 * kilograms / (6680 + 216 * body_mass_index), 9270 * kilograms / (8780 + 244 * body_mass_index)}},
      {"IBW", {48 + 1.06 * (centimetres - 152), 45.5 + 0.91 * (centimetres - 152)}}};
  if (!of_men_and_women.contains(type)) {
    faults.add("SUV Type (0054,1006) is " + type + ", which is not known");
    return 1;
  }
  const std::string sex = top.text(DCM_PatientSex);
  if (sex.empty()) faults.add_missing("Patient's Sex", DCM_PatientSex);
  const auto [male, female] = of_men_and_women.at(type);
  const double mass = sex == "M" ? male : sex == "F" ? female : (male + female) / 2;
  if (size > 0 && mass <= 0) faults.add(text("the formula for {} gives no mass for this weight and size", type));
  return 1000 * mass;
}

/// Anonymisers drop the creator of Philips' block and keep its values.
double philips_factor(Tags top, Uint16 element) {
  const std::string creator = top.text({0x7053, 0x0010});
  if (!creator.empty() && !creator.starts_with("Philips PET")) return 0;
  return OFStandard::atof(private_text(top, {0x7053, element}).c_str());
}

/// In the terms of the tags Units and SUV Type.
struct PetUnit {
  std::string units, type{};
};

/// A real-world value mapping, where one has been applied, says what the values are in place of those tags.
PetUnit unit_of_values(const std::string& unit, Tags top) {
  static const std::map<std::string, PetUnit> mapped{{"Bq/ml", {"BQML"}},
                                                     {"g/ml{SUVbw}", {"GML"}},
                                                     {"{SUVbw}g/ml", {"GML"}},
                                                     {"g/ml{SUVlbm}", {"GML", "LBM"}},
                                                     {"g/ml{SUVlbm(James128)}", {"GML", "LBMJAMES128"}},
                                                     {"g/ml{SUVlbm(Janma)}", {"GML", "LBMJANMA"}},
                                                     {"g/ml{SUVibw}", {"GML", "IBW"}},
                                                     {"cm2/ml{SUVbsa}", {"CM2ML"}}};
  if (mapped.contains(unit)) return mapped.at(unit);
  const bool as_tagged = unit == top.text(DCM_Units) || unit == "Bq/mL" || unit == "g/mL" || unit == "counts";
  return as_tagged || unit.empty() ? PetUnit{top.text(DCM_Units), top.text(DCM_SUVType)} : PetUnit{unit};
}

void require_corrected(Tags top, HeaderFaults& faults) {
  const auto lacks = [&](const char* code) { return top.text(DCM_CorrectedImage).find(code) == std::string::npos; };
  constexpr const char* fault = "Corrected Image (0028,0051) does not say that it was corrected for ";
  if (!top.has(DCM_CorrectedImage) && !top.has(DCM_Units)) return;
  if (lacks("ATTN")) faults.add(fault + std::string("attenuation"));
  if (lacks("DECY") && top.text(DCM_DecayCorrection) != "NONE") faults.add(fault + std::string("decay"));
}

/// For each image of the series, what turns its values into SUV by body weight.
std::vector<double> suv_factors(const Metadata& pet) {
  DcmDataset header = parse_header(pet.provenance->header);
  const Tags top(&header);
  const auto [units, type] = unit_of_values(pet.unit, top);
  HeaderFaults faults;
  require_corrected(top, faults);
  std::vector<double> factors(pet.provenance->sources.size(), 1);
  const auto from_activity = [&](double to_becquerels) {
    const double kilograms = weight_in_kg(top, faults);
    const double dose = dose_in_bq(top, kilograms, faults);
    factors = shares_of_dose_left(top, pet.provenance->sources, faults);
    for (double& factor : factors) factor = to_becquerels * 1000 * kilograms / (dose * factor);
  };
  if (units == "BQML") {
    from_activity(1);
  } else if (units == "CNTS" && philips_factor(top, 0x1000) > 0) {
    std::ranges::fill(factors, philips_factor(top, 0x1000));
  } else if (units == "CNTS" && philips_factor(top, 0x1009) > 0) {
    from_activity(philips_factor(top, 0x1009));
  } else if (units == "CM2ML" || (units == "GML" && !type.empty() && type != "BW")) {
    const double kilograms = weight_in_kg(top, faults);
    std::ranges::fill(factors,
                      1000 * kilograms / normaliser_of(units == "CM2ML" ? "BSA" : type, top, kilograms, faults));
  } else if (units.empty()) {
    faults.add_missing("Units", DCM_Units);
  } else if (units != "GML") {
    faults.add("Units (0054,1001) is " + units + ", and no factor to Bq/mL is given");
  }
  faults.raise("SUV cannot be worked out");
  return factors;
}

/// With a factor for each slice of each frame of the series.
Image scaled_by(const Image& image, const std::vector<double>& factors) {
  require_memory(4 * image.sample_count(), "open one frame of it");
  Image scaled(SampleType::float32, image.size(), image.geometry(), image.channels(), image.frames());
  const auto to = scaled.writable<float>();
  const std::int64_t in_slice = image.size().stride(2) * image.channels();
  const std::int64_t first_slice = std::int64_t{image.first_frame()} * image.size().z;
  with_sample_type(image.type(), [&]<class T>(T) {
    const auto from = image.samples<T>();
    parallel_for(std::ssize(from) / in_slice, 1, [&](std::int64_t slice, std::int64_t) {
      const double factor = factors[std::min(first_slice + slice, std::ssize(factors) - 1)];
      for (std::int64_t i = slice * in_slice; i < (slice + 1) * in_slice; ++i)
        to[i] = static_cast<float>(from[i] * factor);
    });
  });
  if (image.validity()) scaled.set_validity(*image.validity());
  scaled.metadata() = image.metadata();
  return scaled;
}

}  // namespace

Image in_suv(const Image& pet) {
  if (pet.metadata().unit == suv_unit) return pet;
  if (!is_pet(pet) || !pet.metadata().provenance || pet.metadata().provenance->sources.empty())
    throw Error("SUV can be worked out only for PET that is read from DICOM");
  const std::vector<double> factors = suv_factors(pet.metadata());
  Image suv = scaled_by(pet, factors);
  Metadata& about = suv.metadata();
  about.unit = suv_unit;
  about.window.reset();
  about.tones.clear();
  if (std::ranges::min(factors) != std::ranges::max(factors)) about.as_stored = nullptr;
  if (about.as_stored) {
    Summary summary = *about.as_stored;
    for (double* value : {&summary.min, &summary.max, &summary.mean}) *value *= factors[0];
    about.as_stored = std::make_shared<const Summary>(summary);
  }
  return suv;
}

}  // namespace tessera::io
