#pragma once

#include "core/labels/label_image.hpp"

namespace tessera {

/// Of the voxels that either image labels, the share that both label alike. Two blank images agree fully.
double label_agreement(const Image& a, const Image& b);

/// Dice's coefficient of one label in each image.
double dice(const Image& a, Label label_a, const Image& b, Label label_b);

/// The mean Dice coefficient of labels 1 to `count`.
double mean_dice(const Image& a, const Image& b, Label count);

}  // namespace tessera
