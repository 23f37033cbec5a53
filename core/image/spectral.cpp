#include "core/image/spectral.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "core/base/text.hpp"

namespace tessera {
namespace {

struct SpectralPart {
  const char* role;
  Interval span;  ///< In nm.
  double usual;
  std::array<const char*, 3> other_names{};
};

constexpr std::array<SpectralPart, 6> spectral_parts{
    {{"blue", {450, 515}, 485},
     {"green", {520, 595}, 560},
     {"red", {620, 690}, 660},
     {"nir", {760, 900}, 835, {"near_infrared", "nearinfrared", "nir08"}},
     {"swir1", {1550, 1750}, 1610, {"swir_1", "swir16"}},
     {"swir2", {2080, 2350}, 2200, {"swir_2", "swir22"}}}};

std::string key_for(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter < 128; }, '_');
  return name;
}

/// A date or a number may follow the name, but no word: the red edge is not red.
bool is_called(const std::string& name, const SpectralPart& part) {
  const std::string key = in_lower_case(key_for(name));
  const auto begins = [&](const char* start) {
    if (!start || !key.starts_with(start)) return false;
    const std::string rest = key.substr(std::string_view(start).size());
    return rest.empty() || (rest[0] == '_' && rest.find_first_not_of("_0123456789") == std::string::npos);
  };
  return begins(part.role) || std::ranges::any_of(part.other_names, begins);
}

}  // namespace

std::vector<std::string> band_keys(const Image& image) {
  const std::vector<std::string>& names = image.metadata().band_names;
  std::vector<std::string> keys;
  std::set<std::string> taken;
  for (int band = 0; band < image.channels(); ++band) {
    const std::string number = std::to_string(band + 1);
    std::string key = band < std::ssize(names) ? key_for(names[band]) : "";
    if (key.empty()) key = number;
    if (key != number && key.find_first_not_of("0123456789") == std::string::npos) key.insert(0, "at");
    while (!taken.insert(in_lower_case(key)).second) key += "_" + number;
    keys.push_back(key);
  }
  return keys;
}

std::optional<std::string> satellite_band(const std::string& name) {
  std::string lower = in_lower_case(name);
  if (lower.starts_with("sr_") || lower.starts_with("st_")) lower.erase(0, 3);
  if (lower == "b8a") return "B8A";
  const bool numbered = lower.size() > 1 && lower.size() < 4 && lower[0] == 'b' &&
                        lower.find_first_not_of("0123456789", 1) == std::string::npos;
  return numbered ? std::optional(text("B{}", std::stoi(lower.substr(1)))) : std::nullopt;
}

bool is_quality_band(const std::string& name) {
  static const std::regex quality(
      R"((.*[^a-z])?(scl|b?qa|cloud(s|y|mask)?|cld(prb)?|clm|clp|[cf]?mask|cfmask|quality|reliability)([^a-z].*)?)",
      std::regex::icase);
  return name.size() < 200 && std::regex_match(name, quality);
}

std::optional<int> band_for(const Image& image, const std::string& role) {
  const auto* part = std::ranges::find(spectral_parts, role, &SpectralPart::role);
  if (part == spectral_parts.end()) return {};
  const Metadata& about = image.metadata();
  for (int band = 0; band < std::min<int>(image.channels(), about.band_names.size()); ++band) {
    if (is_called(about.band_names[band], *part)) return band;
  }
  if (std::ssize(about.wavelengths) != image.channels()) return {};
  const auto nearest =
      std::ranges::min_element(about.wavelengths, {}, [&](double one) { return std::abs(one - part->usual); });
  if (*nearest < part->span.low || *nearest > part->span.high) return {};
  return static_cast<int>(nearest - about.wavelengths.begin());
}

std::vector<double> wavelengths_of(const Image& image) {
  std::vector<double> all = image.metadata().wavelengths;
  if (std::ssize(all) != image.channels()) all.assign(image.channels(), 0);
  for (const SpectralPart& part : spectral_parts) {
    if (const auto band = band_for(image, part.role); band && all[*band] == 0) all[*band] = part.usual;
  }
  return std::ranges::count(all, 0) == 0 ? all : std::vector<double>();
}

std::array<int, 3> natural_bands(const Image& image) {
  for (const auto& roles :
       {std::array{"red", "green", "blue"}, std::array{"nir", "red", "green"}, std::array{"swir1", "nir", "red"}}) {
    std::array<int, 3> found{};
    for (int i = 0; i < 3; ++i) found[i] = band_for(image, roles[i]).value_or(-1);
    if (std::ranges::min(found) >= 0) return found;
  }
  const std::vector<std::string>& names = image.metadata().band_names;
  for (const auto& wanted : {std::array{"B04", "B03", "B02"}, std::array{"B4", "B3", "B2"}}) {
    std::array<int, 3> found{};
    for (int i = 0; i < 3; ++i) found[i] = static_cast<int>(std::ranges::find(names, wanted[i]) - names.begin());
    if (std::ranges::max(found) < std::ssize(names)) return found;
  }
  return {0, 1, std::min(2, image.channels() - 1)};
}

}  // namespace tessera
