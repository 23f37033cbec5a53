// Which earlier results a run takes the place of, and which stay beside it.
#pragma once

#include <set>

#include "core/document/workspace.hpp"
#include "core/task/task.hpp"

namespace tessera {

/// A fingerprint of what a run read: its data, and the parameters that select within that. Settings do not count, nor
/// do strokes, samples and rules, which are refined from run to run.
std::uint64_t fingerprint_of_inputs(const Task& task, const Request& request, const RunRecord& record);

/// The same for inputs that are known by words.
std::uint64_t fingerprint_of_inputs(const std::vector<std::string>& words);

/// Notes in new layers what their run read, and how it named their labels.
void mark_inputs(std::vector<Layer>& results, std::uint64_t inputs);

/// The layers that a run of this origin replaces: those of earlier runs of its task on the same inputs. A run stays
/// whole if anybody has built on it: renamed a layer, renamed or split its labels, measured on it, or given it to a run
/// that is kept.
std::set<LayerId> superseded_by(const Origin& origin, LayerId source, const std::vector<Layer>& layers,
                                std::span<const PastRun> runs);

/// Adds " (2)" or a later number to the names of layers, if any of them is taken on that opened image.
void name_apart(std::vector<Layer>& added, LayerId source, const std::vector<Layer>& layers);

}  // namespace tessera
