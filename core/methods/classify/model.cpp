#include "core/methods/classify/model.hpp"

#include <nlohmann/json.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/spectral.hpp"
#include "core/image/stack.hpp"
#include "core/image/summary.hpp"
#include "core/labels/label_sums.hpp"
#include "core/methods/multires/defaults.hpp"
#include "core/methods/objects/solids.hpp"

namespace tessera::classify {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_key = "tessera_model";
constexpr int plain_format = 2, deep_format = 3;

Json range_json(Interval range) { return {range.low, range.high}; }
Interval range_from(const Json& json) { return {json.at(0).get<double>(), json.at(1).get<double>()}; }

Json tree_json(const Tree& tree) {
  Json nodes = Json::array();
  Json shares = Json::array();
  for (const Tree::Node& node : tree.nodes) nodes.push_back({node.feature, node.threshold, node.next});
  // Most leaves hold one class, and 0 and 1 are shorter as whole numbers.
  for (const float share : tree.shares)
    shares.push_back(share == 0 || share == 1 ? Json(static_cast<int>(share)) : Json(share));
  return {{"nodes", nodes}, {"shares", shares}};
}

Tree tree_in(const Json& json, const Model& model) {
  Tree tree{{}, json.at("shares").get<std::vector<float>>()};
  for (const Json& node : json.at("nodes"))
    tree.nodes.push_back({node.at(0).get<int>(), node.at(1).get<float>(), node.at(2).get<int>()});
  bool sound = !tree.nodes.empty() && !model.classes.empty() && !model.features.empty();
  for (std::int64_t i = 0; sound && i < std::ssize(tree.nodes); ++i) {
    const std::int64_t feature = tree.nodes[i].feature;
    const std::int64_t next = tree.nodes[i].next;
    sound = feature < 0 ? next >= 0 && (next + 1) * std::ssize(model.classes) <= std::ssize(tree.shares)
                        : feature < std::ssize(model.features) && next > i && next + 1 < std::ssize(tree.nodes);
  }
  if (!sound) throw Error("the model is damaged: one of its trees does not hang together");
  return tree;
}

/// In format 1 an object's surface was the sum of its voxel faces.
void rename_surface(Model& model) {
  const auto rename = [](std::string& words) {
    for (const std::string unit : {"mm2", "px2"}) {
      const std::string old = "surface_" + unit;
      for (auto at = words.find(old); at != std::string::npos; at = words.find(old, at))
        words.replace(at, old.size(), objects::faces_title + unit);
    }
  };
  std::ranges::for_each(model.features, rename);
  rename(model.rules);
}

Json deep_json(const Logistic& logistic) {
  return {{"network", network::dino_weights.name},
          {"sha256", network::dino_weights.sha256},
          {"means", logistic.means},
          {"deviations", logistic.deviations},
          {"weights", logistic.weights}};
}

Logistic logistic_in(const Json& json, const Model& model) {
  if (json.at("sha256") != network::dino_weights.sha256)
    throw Error(text("the model's deep features are from other weights than those of {}", network::dino_weights.name));
  Logistic logistic;
  json.at("means").get_to(logistic.means);
  json.at("deviations").get_to(logistic.deviations);
  json.at("weights").get_to(logistic.weights);
  const std::size_t count = logistic.empty() ? 0 : model.features.size();
  if (logistic.means.size() != count || logistic.deviations.size() != count || (count == 0) != model.classes.empty() ||
      logistic.weights.size() != (count + 1) * model.classes.size() ||
      !std::ranges::all_of(logistic.deviations, [](float deviation) { return deviation > 0; }))
    throw Error("the model is damaged: its weights do not fit its features and classes");
  return logistic;
}

Model model_in(const Json& json) {
  Model model;
  json.at("bands").get_to(model.bands);
  for (std::size_t band = 0; band < model.bands.size(); ++band)
    model.band_ranges.push_back(range_from(json.at("band_ranges").at(band)));
  model.wavelengths = json.value("wavelengths", model.wavelengths);
  json.at("voxel_side").get_to(model.voxel_side);
  if (!json.at("scale").is_null()) model.settings.scale = json.at("scale").get<double>();
  json.at("weights").get_to(model.settings.weights);
  model.settings.grey_range = range_from(json.at("grey_range"));
  for (const Json& one : json.at("legend"))
    model.legend[one.at("class").get<Label>()] = {one.at("name").get<std::string>(), one.at("colour").get<Colour>()};
  json.at("numbered").get_to(model.numbered);
  json.at("features").get_to(model.features);
  json.at("classes").get_to(model.classes);
  json.at("rules").get_to(model.rules);
  for (const Json& tree : json.at("trees")) model.forest.push_back(tree_in(tree, model));
  model.settings.deep = json.at(format_key) == deep_format;
  if (model.settings.deep) model.logistic = logistic_in(json.at("deep"), model);
  const bool all_named = std::ranges::all_of(model.classes, [&](Label one) { return model.legend.contains(one); });
  if (model.bands.empty() || !all_named) throw Error("the model is damaged: its bands or classes are missing");
  if (model.legend.contains(0)) throw Error("the model is damaged: it has a class 0");
  model.of_format_1 = json.at(format_key) == 1;
  if (model.of_format_1) rename_surface(model);
  return model;
}

/// Reflectances end near 1, and stored numbers in the thousands.
bool knows_stored_numbers(const Model& model) {
  return std::ranges::all_of(model.band_ranges, [](Interval range) { return range.high > 400; }) ||
         (model.of_format_1 && std::ranges::all_of(model.band_ranges, [](Interval range) { return range.high > 2; }));
}

/// A product's bands in the units that the model was made on.
Image in_units_of(const Model& model, const Image& image, std::vector<std::string>& warnings) {
  const std::vector<Scaling>& scalings = image.metadata().scalings;
  if (std::ranges::none_of(scalings, &Scaling::of_product) || !knows_stored_numbers(model)) return image;
  if (!model.of_format_1)
    throw Error(
        "the model was made on stored numbers in the thousands, and a satellite product opens as reflectances; train "
        "it on a product, or on bands that declare their scale and offset");
  Image stored = multires::as_stored(image);
  stored.metadata() = image.metadata();
  stored.metadata().scalings.clear();
  warnings.emplace_back(
      "The model is from Tessera 0.1, and gets the product's stored numbers as it did then. Train it again to work on "
      "reflectances, which can be compared between products.");
  return stored;
}

/// Satellites give the same names to different bands.
void require_same_light(const Model& model, const Image& image) {
  const std::vector<double>& own = image.metadata().wavelengths;
  for (std::size_t band = 0; band < std::min(own.size(), model.wavelengths.size()); ++band) {
    const double known = model.wavelengths[band];
    if (own[band] > 0 && known > 0 && std::abs(own[band] / known - 1) > 0.05)
      throw Error(text("the model was made for another sensor: its band {} is at {:g} nm, and the image's at {:g} nm",
                       model.bands.at(band), known, own[band]));
  }
}

void warn_of_differences(const Model& model, const Image& image, std::vector<std::string>& warnings) {
  const std::vector<Interval> ranges = band_ranges_of(image);
  for (int band = 0; band < image.channels(); ++band) {
    const Interval own = ranges[band];
    const Interval known = model.band_ranges[band];
    const double shared = std::min(own.high, known.high) - std::max(own.low, known.low);
    if (shared >= 0.25 * (own.high - own.low)) continue;
    warnings.push_back(
        text("Band {} runs from {:.4g} to {:.4g} here, and ran from {:.4g} to {:.4g} where the model was made. If its "
             "units or the season differ, the classes will be wrong.",
             model.bands[band], own.low, own.high, known.low, known.high));
    break;
  }
  const VoxelSides sides = voxel_sides(image);
  if (std::abs(std::log(sides.lengths.x / model.voxel_side)) > std::log(1.4))
    warnings.push_back(text(
        "The pixels are {:.3g} {} wide here, and were {:.3g} where the model was made, so shapes and textures differ.",
        sides.lengths.x, sides.unit, model.voxel_side));
}

}  // namespace

std::vector<Interval> band_ranges_of(const Image& image) {
  std::vector<Interval> ranges(image.channels());
  parallel_each(image.channels(), 1,
                [&](std::int64_t band) { ranges[band] = percentiles(image, 0.02, 0.98, static_cast<int>(band)); });
  return ranges;
}

void describe_image(Model& model, const Image& image) {
  model.bands = band_keys(image);
  model.wavelengths = image.metadata().wavelengths;
  model.voxel_side = voxel_sides(image).lengths.x;
}

Image bands_for(const Model& model, const Image& image, std::vector<std::string>& warnings) {
  const std::vector<std::string> keys = band_keys(image);
  std::vector<int> channels;
  std::vector<std::string> missing;
  for (const std::string& band : model.bands) {
    const auto found = std::ranges::find(keys, in_lower_case(band), in_lower_case);
    if (found == keys.end()) missing.push_back(band);
    channels.push_back(static_cast<int>(found - keys.begin()));
  }
  // Bands with no names can be told only by their places.
  if (!missing.empty() || (model.bands[0] == "1" && keys.size() != model.bands.size()))
    throw Error(text("the model was made for the bands {}, and the image has {}{}", listed(model.bands), listed(keys),
                     missing.empty() ? "" : "; it lacks " + listed(missing)));
  Image chosen =
      keys.size() == channels.size() && std::ranges::is_sorted(channels) ? image : with_channels(image, channels);
  require_same_light(model, chosen);
  chosen = in_units_of(model, chosen, warnings);
  warn_of_differences(model, chosen, warnings);
  return chosen;
}

std::string model_text(const Model& model) {
  Json ranges = Json::array();
  Json legend = Json::array();
  for (const Interval range : model.band_ranges) ranges.push_back(range_json(range));
  for (const auto& [number, style] : model.legend)
    legend.push_back({{"class", number}, {"name", style.name}, {"colour", style.colour}});
  Json json{{format_key, model.of_format_1     ? 1
                         : model.settings.deep ? deep_format
                                               : plain_format},
            {"bands", model.bands},
            {"band_ranges", ranges},
            {"wavelengths", model.wavelengths},
            {"voxel_side", model.voxel_side},
            {"scale", model.settings.scale ? Json(*model.settings.scale) : Json()},
            {"weights", model.settings.weights},
            {"grey_range", range_json(model.settings.grey_range.value())},
            {"legend", legend},
            {"numbered", model.numbered},
            {"rules", model.rules},
            {"features", model.features},
            {"classes", model.classes}};
  if (model.settings.deep) json["deep"] = deep_json(model.logistic);
  std::string start = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  start.pop_back();
  // The trees are nearly all of it, so they are spelt side by side.
  std::vector<std::string> trees(model.forest.size());
  parallel_each(std::ssize(trees), 1, [&](std::int64_t i) { trees[i] = tree_json(model.forest[i]).dump(); });
  return start + R"(,"trees":[)" + joined(trees, ",") + "]}\n";
}

Model read_model(const std::string& words) try {
  const Json json = is_nested_too_deeply(words) ? Json() : Json::parse(words, nullptr, false);
  if (!json.contains(format_key)) throw Error("the model is not one that classify wrote, or it is cut short");
  if (json.at(format_key) != 1 && json.at(format_key) != plain_format && json.at(format_key) != deep_format)
    throw Error("the model was made by a later version of Tessera");
  return model_in(json);
} catch (const Json::exception& error) {
  throw Error(text("the model is damaged ({})", error.what()));
}

}  // namespace tessera::classify
