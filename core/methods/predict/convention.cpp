#include "core/methods/predict/convention.hpp"

#include <nlohmann/json.hpp>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::predict {
namespace {

using Json = nlohmann::json;

constexpr std::array scaling_keys{"range", "percentiles", "clip", "z_score"};

Json parsed(std::string_view words) {
  return is_nested_too_deeply(words) ? Json() : Json::parse(words, nullptr, false, true);
}

Json description_in(const std::string& words) {
  Json json = parsed(words);
  if (!json.is_object())
    throw Error("the network's description is no JSON object; look for a missing quote, or a comma before a bracket");
  return json;
}

/// A list, or an object with the classes' numbers as its keys. Deepness also reads the second as Python prints it.
std::vector<std::string> class_names_in(Json names) {
  if (names.is_array() && !names.empty() && names[0].is_object()) names = Json(names[0]);
  if (names.is_array()) return names;
  std::vector<std::string> all;
  for (std::size_t number = 0; number < names.size(); ++number) all.push_back(names.at(std::to_string(number)));
  return all;
}

Json deepness_description(const std::map<std::string, std::string>& metadata) try {
  const auto entry = [&](const char* key) { return metadata.contains(key) ? parsed(metadata.at(key)) : Json(); };
  Json own = Json::object();
  for (const char* key : {"names", "class_names"}) {
    if (!metadata.contains(key)) continue;
    std::string words = metadata.at(key);
    if (entry(key).is_discarded()) {
      std::ranges::replace(words, '\'', '"');
      words = std::regex_replace(words, std::regex(R"(([{,]\s{0,20})(\d{1,5}) ?:)"), R"($1"$2":)");
    }
    own["classes"] = class_names_in(parsed(words));
  }
  if (!entry("model_type").is_string() && !entry("resolution").is_number()) return own;
  if (const Json type = entry("model_type"); type.is_string() && in_lower_case(type) != "segmentor")
    throw Error(text("it is a {} model, and predict runs only those that segment", type.get<std::string>()));
  own["range"] = {0, 255};
  if (entry("resolution").is_number()) own["spacing"] = entry("resolution").get<double>() / 100;
  if (entry("tiles_overlap").is_number()) own["overlap"] = entry("tiles_overlap").get<double>() / 100;
  for (const auto& [theirs, ours] : {std::pair("tiles_size", "window"),
                                     {"tile_size", "window"},
                                     {"seg_thresh", "threshold"},
                                     {"standardization_mean", "mean"},
                                     {"standardization_std", "std"}}) {
    if (metadata.contains(theirs)) own[ours] = entry(theirs);
  }
  return own;
} catch (const Json::exception&) {
  throw Error("the class names in the network's metadata are not numbered from 0 without gaps");
}

/// Takes the keys of a description one by one, so that those which are left are unknown.
class KeyReader {
 public:
  explicit KeyReader(Json keys) : keys_(std::move(keys)) {}

  /// `wanted` says what `is_sound` asks of the value.
  template <class T, class Test>
  std::optional<T> take(const char* key, const char* wanted, const Test& is_sound) {
    known_.emplace_back(key);
    if (!keys_.contains(key)) return {};
    Json value = keys_.at(key);
    keys_.erase(key);
    const std::string fault = text("the network's {} must be {}, not {:.60}", key, wanted,
                                   value.dump(-1, ' ', false, Json::error_handler_t::replace));
    if (requires { typename T::value_type::value_type; } || std::is_same_v<T, std::vector<double>>) {
      if (!value.is_array()) value = Json::array({value});
    }
    try {
      if (T read = value.get<T>(); is_sound(read)) return read;
    } catch (const Json::exception&) {
      throw Error(fault);
    }
    throw Error(fault);
  }

  std::vector<double> numbers(const char* key, Interval allowed, const char* wanted) {
    const auto are_allowed = [&](const std::vector<double>& all) {
      return !all.empty() && std::ranges::min(all) >= allowed.low && std::ranges::max(all) <= allowed.high;
    };
    return take<std::vector<double>>(key, wanted, are_allowed).value_or(std::vector<double>());
  }

  std::optional<Interval> interval(const char* key, Interval allowed) {
    const auto is_interval = [&](const std::vector<double>& ends) {
      return ends.size() == 2 && allowed.low <= ends[0] && ends[0] < ends[1] && ends[1] <= allowed.high;
    };
    const auto ends = take<std::vector<double>>(key, "[low, high]", is_interval);
    return ends ? std::optional(Interval{(*ends)[0], (*ends)[1]}) : std::nullopt;
  }

  bool is_on(const char* key) {
    return take<bool>(key, "true or false", [](bool) { return true; }).value_or(false);
  }

  std::vector<std::string> words(const char* key) {
    // Bands may be given by their numbers.
    for (std::size_t i = 0; keys_.contains(key) && keys_[key].is_array() && i < keys_[key].size(); ++i) {
      if (keys_[key][i].is_number_integer()) keys_[key][i] = keys_[key][i].dump();
    }
    return take<std::vector<std::string>>(key, "a list of names", [](const auto&) { return true; })
        .value_or(std::vector<std::string>());
  }

  void refuse_the_rest() const {
    if (!keys_.empty())
      throw Error(text("the network's description has the unknown key '{}'; the keys are {}", keys_.begin().key(),
                       listed(known_)));
  }

 private:
  Json keys_;
  std::vector<std::string> known_;
};

bool is_orientation(const std::string& letters) {
  const auto count_of = [&](char one, char other) {
    return std::ranges::count(letters, one) + std::ranges::count(letters, other);
  };
  const std::array counts{count_of('L', 'R'), count_of('P', 'A'), count_of('S', 'I')};
  return letters.size() >= 2 && std::ranges::count(counts, 1) == std::ssize(letters);
}

Convention convention_in(Json description) {
  description.erase("file");
  const auto is_given = [&](const char* key) { return description.value(key, Json(false)) != false; };
  if (std::ranges::count_if(scaling_keys, is_given) > 1)
    throw Error("the network's description may have only one of range, percentiles, clip and z_score");
  constexpr Interval any{-HUGE_VAL, HUGE_VAL};
  KeyReader keys(std::move(description));
  Convention own;
  own.classes = keys.words("classes");
  own.bands = keys.words("bands");
  own.spacing = keys.numbers("spacing", {1e-6, 1e6}, "one length above 0, or one for each axis");
  own.orientation =
      keys.take<std::string>("orientation", "letters such as RAS, one for each axis", is_orientation).value_or("");
  for (const double side : keys.numbers("window", {1, 8192}, "one size up to 8192, or one for each axis"))
    own.window.push_back(static_cast<int>(side));
  own.overlap =
      keys.take<double>("overlap", "a share from 0 to 0.9", [](double share) { return share >= 0 && share <= 0.9; })
          .value_or(own.overlap);
  own.range = keys.interval("range", any);
  own.percentiles = keys.interval("percentiles", {0, 100});
  own.clip = keys.interval("clip", any);
  own.z_score = keys.is_on("z_score");
  own.nonzero = keys.is_on("nonzero");
  own.mean = keys.numbers("mean", any, "one number, or one for each channel");
  own.deviation = keys.numbers("std", {1e-30, HUGE_VAL}, "one number above 0, or one for each channel");
  own.threshold = keys.take<double>("threshold", "a probability", [](double share) { return share >= 0 && share < 1; });
  own.keep_largest = keys.is_on("keep_largest");
  keys.refuse_the_rest();
  return own;
}

}  // namespace

std::string network_file(const std::string& description) {
  const Json file = description_in(description).value("file", Json());
  if (!file.is_string()) throw Error("the model must be an ONNX file, or a description that names one as its \"file\"");
  return file;
}

Convention convention_of(const network::Signature& signature, const std::vector<std::string>& descriptions) {
  Json all = deepness_description(signature.metadata);
  bool is_for_bytes = all.contains("range");
  for (const std::string& words : descriptions) {
    const Json own = description_in(words);
    if (std::ranges::any_of(scaling_keys, [&](const char* key) { return own.contains(key); })) {
      for (const char* key : scaling_keys) all.erase(key);
      is_for_bytes = false;
    }
    all.merge_patch(own);
  }
  Convention convention = convention_in(all);
  convention.is_for_bytes = is_for_bytes;
  return convention;
}

}  // namespace tessera::predict
