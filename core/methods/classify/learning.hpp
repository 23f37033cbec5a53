// From samples on objects to a classifier, and from that to each object's class.
#pragma once

#include "core/methods/classify/model.hpp"
#include "core/methods/classify/truth.hpp"
#include "core/methods/classify/voting.hpp"

namespace tessera::classify {

/// The voxels of one object that are known to be of one class.
struct Sample {
  std::size_t row = 0;  ///< The object's label - 1.
  Label class_number = 0;
  std::int64_t voxels = 0;
  Vec3 place;  ///< In voxels: the middle of its feature if that is small, so that all its objects stay together, or
               ///< else its own.
};

/// By row, and within one by class. Throws Error if there are none.
std::vector<Sample> samples_of(const Truth& truth, const objects::Measured& measured);

/// The classes that some samples have, ascending.
std::vector<Label> classes_in(const std::vector<Sample>& samples);

/// Gives the model its features, classes and forest; or with deep features, its logistic regression.
void learn(Model& model, const std::vector<Sample>& samples, const AttributeTable& table, int trees, Context& context);

struct Verdict {
  Label class_number = 0;  ///< 0 for an object with no voxels.
  float confidence = no_value;
};

/// What the model's classifier makes of every row. Throws Error if the table lacks one of its features.
std::vector<Verdict> verdicts_on(const AttributeTable& table, const Model& model, Voter voter, Context& context);
/// The same for only some rows. The verdicts of the others may be blank.
std::vector<Verdict> verdicts_on_rows(const std::vector<std::size_t>& rows, const AttributeTable& table,
                                      const Model& model, const Context& context);

/// Parts the samples into groups that lie apart, by blocks (Roberts et al. 2017), and gives each one's group.
std::vector<int> spatial_folds(const std::vector<Sample>& samples, int folds);

}  // namespace tessera::classify
