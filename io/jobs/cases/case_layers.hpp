// Files as layers that are ready to be shown. These take time, so the window calls them from a job.
#pragma once

#include "core/document/workspace.hpp"
#include "io/jobs/cases/case.hpp"

namespace tessera::io {

/// Turns PET into SUV and says so in `options`, or else leaves it as it is, with a warning. Other data stays.
void try_suv(Data& data, OpenOptions& options);

/// One layer for labels from a file, or as many as keep overlapping segments whole. Their warnings are in the first.
/// Throws Error if there are labels, and none lies on the image.
std::vector<Layer> label_layers_on(const Measured& source, const NamedData& opened, const Path& file, Context& context);

/// The case's scan as the first layer, with its files over it. One that cannot be read is a warning of the scan's.
/// The layer to edit is labels by hand, which are blank if the case has none. The crosshair is on them.
Workspace read_case(const Case& one, bool pet_in_suv, Context& context);

/// Makes the labels of this name those to edit, if there are such and they can be.
void choose_labels_to_edit(Workspace& work, const std::string& name);

/// Adds what else was saved of a case: its marks, its runs, and the layers that are in none of its files.
void add_other_work(Workspace& work, Workspace saved);

}  // namespace tessera::io
