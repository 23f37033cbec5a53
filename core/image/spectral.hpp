// Which band of a scene is which.
#pragma once

#include "core/image/image.hpp"

namespace tessera {

/// A name for each band that suits a column or an expression: its own with _ for other signs, or else its number from
/// 1. No two are alike in any case.
std::vector<std::string> band_keys(const Image& image);

/// A satellite's name for a band in one spelling: "B4" for B04 and b4, or "B8A". Nothing for any other name.
std::optional<std::string> satellite_band(const std::string& name);

/// Whether a band's name is one that marks clouds or quality, such as SCL, QA_PIXEL, Fmask or cloud.
bool is_quality_band(const std::string& name);

/// The parts of the spectrum that `band_for` knows.
constexpr std::array spectral_roles{"blue", "green", "red", "nir", "swir1", "swir2"};

/// The channel that shows one of those: by its name, as in "red", "nir_2003" or "near infrared", or else by its
/// wavelength.
std::optional<int> band_for(const Image& image, const std::string& role);

/// The channels to show as red, green and blue: true colours if the bands' names or wavelengths tell, or else the usual
/// false ones, or else the first three.
std::array<int, 3> natural_bands(const Image& image);

/// The middle of each band in nm, as the file or the band's name gives it; nothing unless all are known.
std::vector<double> wavelengths_of(const Image& image);

/// An index of the form (first - second) / (first + second).
struct NormalisedDifference {
  const char *name, *first, *second;
};

constexpr std::array<NormalisedDifference, 6> normalised_differences{{{"ndvi", "nir", "red"},
                                                                      {"ndwi", "green", "nir"},
                                                                      {"mndwi", "green", "swir1"},
                                                                      {"ndbi", "swir1", "nir"},
                                                                      {"nbr", "nir", "swir2"},
                                                                      {"ngrdi", "green", "red"}}};

}  // namespace tessera
