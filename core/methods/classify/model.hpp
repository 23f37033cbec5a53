// All that is needed to classify another scene in the same way.
#pragma once

#include "core/methods/classify/logistic.hpp"
#include "core/methods/objects/finding.hpp"

namespace tessera::classify {

struct Model {
  std::vector<std::string> bands{};     ///< As `band_keys` has them.
  std::vector<Interval> band_ranges{};  ///< Of most of each one's values, where it was made.
  std::vector<double> wavelengths{};    ///< Of the bands, as their file gave them.
  double voxel_side = 0;                ///< Where it was made, in the unit of `voxel_sides`.
  objects::Settings settings{};
  LabelStyles legend{};
  bool numbered = false;  ///< The classes' numbers are the user's own, and not just an order.

  std::vector<std::string> features{};  ///< The columns that the classifier reads.
  std::vector<Label> classes{};         ///< Those that it knows.
  Forest forest{};
  Logistic logistic{};  ///< With deep features, in place of the forest.
  std::string rules{};
  bool of_format_1 = false;  ///< Where it was made, satellite products had their stored numbers as values.

  /// Otherwise it has only rules.
  bool has_learnt() const { return !forest.empty() || !logistic.empty(); }
};

/// For `Model::band_ranges`.
std::vector<Interval> band_ranges_of(const Image& image);

/// Notes what else the image is like.
void describe_image(Model& model, const Image& image);

/// The image's bands that the model needs, in its order. Throws Error, naming them, if one is missing, and warns of
/// other values or pixels than it was made for. A product's bands come as stored if that is how the model knows them.
Image bands_for(const Model& model, const Image& image, std::vector<std::string>& warnings);

/// As JSON, in format 2; in format 3 if it has deep features, and in format 1 if it was read from that.
std::string model_text(const Model& model);
/// Throws Error if it is no model, or damaged.
Model read_model(const std::string& words);

}  // namespace tessera::classify
