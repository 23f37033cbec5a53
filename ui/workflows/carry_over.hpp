// What stays as it was from one case to the next.
#pragma once

#include "core/document/workspace.hpp"

namespace tessera::ui {

/// Gives the next case's layers the look of those `before`, which are an opened image and its layers, and has the same
/// layer edited. The scan's window passes only if it differs from `usual`, the look that the last scan would have had
/// by itself, and only to a scan of the same kind. Blank labels get the earlier ones' names.
void carry_look(const std::vector<const Layer*>& before, const Display& usual, Workspace& next);

/// The number that one of the labels `before` has in the next case's labels by hand: by its name, or else by its
/// number. It is added if they lack it. With 0, if their names have nothing in common, or if both are masks of 1 or
/// 255, it gives their first label, or 0.
Label carry_label(Label label, const LabelStyles& before, Workspace& next);

}  // namespace tessera::ui
