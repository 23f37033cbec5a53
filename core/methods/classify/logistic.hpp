// Multinomial logistic regression, with a ridge penalty on standardised features.
//
// It is the classifier for deep features. They are hundreds, and each says little, so a forest needs far more samples.
#pragma once

#include "core/methods/classify/voting.hpp"

namespace tessera::classify {

struct Logistic {
  std::vector<float> means, deviations;  ///< Of each feature.
  std::vector<float> weights;            ///< For each class: one for each feature, and then its intercept.

  bool empty() const { return weights.empty(); }
};

/// The examples' features are these `columns` of `measures`, and are standardised over all of its rows. The same
/// examples give the same weights, for any number of threads.
Logistic fit_logistic(const Examples& examples, const Image& measures, const std::vector<int>& columns,
                      const Context& context);

/// For each row of the measures: the likeliest class, with its probability as the share.
std::vector<Vote> logistic_votes(const Logistic& model, const Image& measures, const std::vector<int>& columns,
                                 const Context& context);

}  // namespace tessera::classify
