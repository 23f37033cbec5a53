#pragma once

#include "ui/workflows/exports.hpp"

namespace tessera::ui {

/// The values along the last ruler.
QWidget* make_profile_panel(Model& model, Exports& exports);

/// For a recording: the widths of its targets and the contrast between its ellipses, before and after.
QWidget* make_quality_panel(Model& model, Exports& exports);

}  // namespace tessera::ui
