#pragma once

#include "core/document/document.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// Gives stretches of a uint16 layer their labels, as a part of the gesture under way; no change is no edit.
/// It leaves locked labels alone, and with `only_free` every labelled voxel. Stretches must not overlap.
/// Of labels with frames it changes the one on show.
/// It stores the runs that change, and keeps the layer's statistics up to date.
void repaint(Document& document, const Layer& layer, const Runs& stretches, bool only_free = false);

/// The same with the label 0.
void erase_runs(Document& document, const Layer& layer, Runs stretches);

/// Where a layer shows the labels that `becomes` maps to something other than 0, as stretches of what they become.
std::vector<LabelRun> stretches_of(const Layer& layer, const std::map<Label, Label>& becomes);

}  // namespace tessera
