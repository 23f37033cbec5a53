#pragma once

#include <memory>

#include "core/document/command.hpp"

namespace tessera {

/// Voxels that follow one another in storage.
struct Stretch {
  std::int64_t first = 0;
  std::int32_t count = 0;
  Label label = 0;
};

/// The command that gives stretches of an assigned layer their labels, or null if that would change nothing.
/// It leaves locked labels alone, and with `only_free` every labelled voxel. Stretches must not overlap.
/// It stores the runs that change, and keeps the layer's sums over `intensities` up to date.
std::unique_ptr<Command> repaint(const Layer& assigned, const Image& intensities, const std::vector<Stretch>& stretches,
                                 bool only_free = false);

/// Where a layer shows the labels that `becomes` maps to something other than 0, as stretches of what they become.
std::vector<Stretch> stretches_of(const Layer& layer, const std::map<Label, Label>& becomes);

}  // namespace tessera
