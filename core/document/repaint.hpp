#pragma once

#include <memory>

#include "core/document/command.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// The command that gives stretches of a uint16 layer their labels, or null if that would change nothing.
/// It leaves locked labels alone, and with `only_free` every labelled voxel. Stretches must not overlap.
/// It stores the runs that change, and keeps the layer's statistics up to date.
std::unique_ptr<Command> repaint(const Layer& assigned, const std::vector<LabelRun>& stretches, bool only_free = false);

/// Where a layer shows the labels that `becomes` maps to something other than 0, as stretches of what they become.
std::vector<LabelRun> stretches_of(const Layer& layer, const std::map<Label, Label>& becomes);

}  // namespace tessera
