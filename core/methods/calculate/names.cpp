#include "core/methods/calculate/names.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/frames.hpp"
#include "core/image/resample.hpp"
#include "core/image/spectral.hpp"
#include "core/image/summary.hpp"
#include "core/methods/calculate/worksheet.hpp"

namespace tessera::calculate {
namespace {

struct Preset {
  std::string name, definition;
  bool needs_reflectance = false;  ///< It holds constants, so the bands' unit matters.
  std::string senseless_if{};      ///< Where it can be of any size, once an offset has made reflectances negative.
};

Preset normalised(const char* name, const char* first, const char* second) {
  return {name, text("({0} - {1}) / ({0} + {1})", first, second), false, text("{} * {} < 0", first, second)};
}

template <class Test>
bool has_scaling(const std::vector<NamedData>& inputs, Test test) {
  return std::ranges::any_of(
      inputs, [&](const NamedData& one) { return std::ranges::any_of(one.image().metadata().scalings, test); });
}

std::vector<Preset> presets() {
  std::vector<Preset> all;
  for (const auto& [name, first, second] : normalised_differences) all.push_back(normalised(name, first, second));
  all.push_back(normalised("ndmi", "nir", "swir1"));
  all.push_back({"gli", "(2 * green - red - blue) / (2 * green + red + blue)"});
  all.push_back({"savi", "1.5 * (nir - red) / (nir + red + 0.5)", true});
  all.push_back({"evi", "2.5 * (nir - red) / (nir + 6 * red - 7.5 * blue + 1)", true});
  return all;
}

/// Whether b4 could be taken for a satellite's B4 and for the fourth band alike. `first` is the number of its first.
bool has_bands_out_of_place(const Image& image, int first) {
  for (int number = first; const std::string& name : image.metadata().band_names) {
    const std::string by_place = text("B{}", number++);
    if (satellite_band(name).value_or(by_place) != by_place) return true;
  }
  return false;
}

/// All names here are in lower case.
class Bands {
 public:
  explicit Bands(const std::vector<NamedData>& inputs) : inputs_(inputs) {
    for (int first = 1; const NamedData& input : inputs) {
      by_place_ = by_place_ && !has_bands_out_of_place(input.image(), first);
      first += input.image().channels();
    }
  }

  std::optional<Operand> find(const std::string& name) const {
    for (int input = 0; input < std::ssize(inputs_); ++input) {
      if (const auto channel = named_in(input, name)) return Operand{input, *channel};
    }
    for (int input = 0, number = 1; input < std::ssize(inputs_); ++input) {
      const int channels = inputs_[input].image().channels();
      for (int channel = 0; channel < channels; ++channel, ++number) {
        if (by_place_ && name == text("b{}", number)) return Operand{input, channel};
      }
      for (const std::string& alias : aliases_of(input)) {
        if (name == alias && channels == 1) return Operand{input, 0};
        if (!name.starts_with(alias + ".")) continue;
        if (const auto channel = named_or_numbered_in(input, name.substr(alias.size() + 1)))
          return Operand{input, *channel};
      }
    }
    return {};
  }

  /// One way to call each band.
  std::vector<std::string> all() const {
    std::vector<std::string> names;
    for (int input = 0; input < std::ssize(inputs_); ++input) {
      const std::string letter = aliases_of(input)[0];
      for (const std::string& key : band_keys(inputs_[input].image())) {
        const bool number = std::isdigit(static_cast<unsigned char>(key[0])) != 0;
        if (number && inputs_[input].image().channels() == 1) {
          names.push_back(letter);
        } else {
          names.push_back(number || input > 0 ? text("{}.{}", letter, key) : key);
        }
      }
    }
    return names;
  }

 private:
  std::array<std::string, 2> aliases_of(int input) const {
    std::filesystem::path file = inputs_[input].name;
    if (file.extension() == ".gz") file = file.stem();
    return {std::string(1, static_cast<char>('a' + input)), in_lower_case(file.stem())};
  }

  std::optional<int> named_in(int input, const std::string& name) const {
    const Image& image = inputs_[input].image();
    const std::vector<std::string> keys = band_keys(image);
    const std::vector<std::string>& names = image.metadata().band_names;
    for (int band = 0; band < std::min<int>(image.channels(), names.size()); ++band) {
      if (!names[band].empty() && (in_lower_case(keys[band]) == name || in_lower_case(names[band]) == name))
        return band;
      if (satellite_band(name) && satellite_band(name) == satellite_band(names[band])) return band;
    }
    return band_for(image, name);
  }

  std::optional<int> named_or_numbered_in(int input, const std::string& name) const {
    if (const auto band = named_in(input, name)) return band;
    const bool by_place = !has_bands_out_of_place(inputs_[input].image(), 1);
    for (int band = 0; band < inputs_[input].image().channels(); ++band) {
      if (name == text("{}", band + 1) || (by_place && name == text("b{}", band + 1))) return band;
    }
    return {};
  }

  const std::vector<NamedData>& inputs_;
  bool by_place_ = true;  ///< b1, b2 and so on count through all inputs.
};

/// The values of `frame`, `time` in seconds or for dates in days, and `bvalue`; nothing for any other name.
std::optional<std::vector<float>> frame_variable(const std::string& name, const Image& series) {
  std::vector<double> values;
  if (name == "frame") {
    values = frame_columns(series, 0).columns[0].values;
  } else if (name == "time") {
    values = frame_seconds(series);
    const std::vector<Day>& dates = series.metadata().frame_dates;
    for (const Day day : values.empty() ? dates : std::vector<Day>()) values.push_back(day - dates[0]);
  } else if (name == "bvalue") {
    for (const Weighting& weighting : series.metadata().gradients) values.push_back(weighting.b_value);
  } else {
    return {};
  }
  if (std::ssize(values) == series.frames()) return std::vector<float>(values.begin(), values.end());
  throw Error(name == "time" ? "the file does not say when its frames were taken; write frame in place of time"
                             : "the expression needs a b-value for each frame, from DICOM or from a .bval and a .bvec "
                               "file beside the image");
}

/// `b.ndvi` is the index of the bands of b.
std::string with_bands_of(const std::string& prefix, std::string definition) {
  for (const std::string role : spectral_roles) {
    for (auto at = definition.find(role); at != std::string::npos;
         at = definition.find(role, at + prefix.size() + role.size()))
      definition.insert(at, prefix);
  }
  return definition;
}

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const Preset& preset : presets()) names.push_back(preset.name);
  return names;
}

Expression condition_on(const std::string& words, const Image& described) {
  const std::vector<NamedData> inputs{{"a", described}};
  const Bands bands(inputs);
  const std::vector<Preset> known = presets();
  return parse_expression(words, [&](const std::string& typed) -> Meaning {
    if (const auto operand = bands.find(in_lower_case(typed))) return operand->channel;
    const auto preset = std::ranges::find(known, in_lower_case(typed), &Preset::name);
    if (preset == known.end())
      throw Error(text("the condition for clear pixels needs {}, and there is no such band; the bands are {}", typed,
                       listed(bands.all())));
    return preset->definition;
  });
}

std::optional<std::string> usual_cloud_mask(const std::vector<std::string>& bands) {
  // SCL: no data, defective, shadow, cloud of medium and high probability, cirrus.
  if (std::ranges::count(bands, "scl", in_lower_case) > 0)
    return "not (SCL <= 1 or SCL == 3 or (SCL >= 8 and SCL <= 10))";
  // QA_PIXEL: fill, dilated cloud, cirrus, cloud, shadow.
  if (std::ranges::count(bands, "qa_pixel", in_lower_case) > 0)
    return "not (bit(QA_PIXEL, 0) or bit(QA_PIXEL, 1) or bit(QA_PIXEL, 2) or bit(QA_PIXEL, 3) or bit(QA_PIXEL, 4))";
  return {};
}

Calculated calculated(const std::string& words, const std::vector<NamedData>& inputs, Engines engines,
                      std::vector<std::string>& warnings, Context& context) {
  if (inputs.size() > 26) throw UsageError("an expression can have 26 inputs at most");
  std::vector<Image> images;
  for (const NamedData& input : inputs) {
    require_one_system(inputs[0].image().geometry(), input.image().geometry());
    images.push_back(values_on(inputs[0].image(), input.image()));
  }
  Worksheet sheet(images, engines, context);
  const Bands bands(inputs);
  const std::vector<Preset> known = presets();
  const Vocabulary vocabulary = [&](const std::string& typed) -> Meaning {
    const std::string name = in_lower_case(typed);
    if (const auto operand = bands.find(name)) return sheet.add_band(*operand);
    if (const auto numbers = frame_variable(name, sheet.series())) return sheet.add_numbers(*numbers);
    if (name == "ttp") return "at_peak(a, time)";
    if (name == "adc") return "-slope(log(a), bvalue)";
    const std::string prefix = name.substr(0, name.rfind('.') + 1);
    const auto preset = std::ranges::find(known, name.substr(prefix.size()), &Preset::name);
    if (preset == known.end())
      throw Error(text("the expression needs {}, and there is no such band; the bands are {}{}", typed,
                       listed(bands.all()),
                       has_scaling(inputs, &Scaling::of_product)
                           ? ". A product's coarser bands are opened by choosing them, as with --bands"
                           : ""));
    const auto nir = preset->needs_reflectance ? bands.find(prefix + "nir") : std::nullopt;
    if (nir && percentiles(sheet.image(nir->image), 0, 0.9, nir->channel).high > 2)
      warnings.push_back(
          text("{} is made for reflectances from 0 to 1, and these values are larger. Write it out with the bands "
               "scaled: {}.",
               typed, preset->definition));
    if (preset->senseless_if.empty() || !has_scaling(inputs, [](const Scaling& one) { return one.offset < 0; }))
      return with_bands_of(prefix, preset->definition);
    return text("where({}, nodata, {})", with_bands_of(prefix, preset->senseless_if),
                with_bands_of(prefix, preset->definition));
  };
  const Reducers reducers = sheet.reducers();
  return sheet.result_of(parse_expression(words, vocabulary, &reducers));
}

}  // namespace tessera::calculate
