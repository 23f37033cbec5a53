#pragma once

#include "core/labels/label_image.hpp"

namespace tessera {

/// Of the voxels that either image labels, the share that both label alike. Two blank images agree fully.
double label_agreement(const Image& a, const Image& b);

/// Dice's coefficient of one label in each image.
double dice(const Image& a, Label label_a, const Image& b, Label label_b);

/// Voxel counts of a found shape against the true one.
struct Overlap {
  double found = 0, truth = 0, both = 0;

  double dice() const { return 2 * both / (found + truth); }
  double iou() const { return both / (found + truth - both); }
};

/// How well merging whole regions can draw one label of `truth`: it takes those that lie more than half inside.
Overlap achievable_overlap(const Image& regions, const Image& truth, Label label);

/// For each label of `fine`, from 0: the label of `coarse` that covers most of it. They share a grid.
std::vector<Label> majority_labels(const Image& fine, const Image& coarse);

/// The mean Dice coefficient of labels 1 to `count`.
double mean_dice(const Image& a, const Image& b, Label count);

}  // namespace tessera
