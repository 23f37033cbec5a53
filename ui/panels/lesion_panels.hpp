#pragma once

#include "ui/workflows/exports.hpp"
#include "ui/workflows/measuring.hpp"
#include "ui/workflows/reviewing.hpp"

namespace tessera::ui {

/// The candidates with their verdicts, and the counts and volumes of the accepted ones.
QWidget* make_candidate_panel(Model& model, Reviewing& reviewing, Exports& exports);

/// The lesions' diameters at one visit or two, as their calipers now lie, and the sum of diameters.
QWidget* make_lesion_panel(Model& model, Measuring& measuring, Exports& exports);

}  // namespace tessera::ui
