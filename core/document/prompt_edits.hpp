// The way of objects from clicks and boxes into the labels by hand.
#pragma once

#include "core/document/document.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// Gives a label by hand those voxels of an outline that have none. In a cine that holds for the frame on show alone.
/// Returns how many there were.
std::int64_t accept_outline(Document& document, LayerId source, const Runs& outline, Label label);

/// The same for an object that was followed through the slices, and adds its strokes, as if it had been found from
/// those and accepted. In `strokes` it is label 1, and any other is its background.
std::int64_t accept_with_strokes(Document& document, LayerId source, const Runs& object, const Image& strokes,
                                 Label label);

/// Such strokes are solid, and would wall a correction in. So this erases those of other labels than `label` within
/// `reach` of a stroke's points, in the world. Strokes that were drawn lie in one slice, and stay.
void make_way_for_stroke(Document& document, LayerId source, std::span<const Vec3> points, double reach, Label label);

}  // namespace tessera
