// Which bands a network gets, and in what range.
#pragma once

#include "core/methods/predict/layout.hpp"

namespace tessera::predict {

/// Fills in the scaling and the orientation where nothing describes them, and warns of what it has assumed.
void assume_the_rest(Convention& convention, const InputForm& form, const Image& image,
                     std::vector<std::string>& warnings);

/// Percentiles and z-scores are those of `image`. Throws Error if it lacks a band that the network needs.
std::vector<network::Channel> channels_for(const Image& image, const InputForm& form, const Convention& convention,
                                           std::vector<std::string>& warnings);

}  // namespace tessera::predict
