// The way of objects from clicks and boxes into the labels by hand.
#pragma once

#include "core/document/document.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// Gives a label by hand those voxels of an outline that have none. In a cine that holds for the frame on show alone.
/// Returns how many there were.
std::int64_t accept_outline(Document& document, LayerId source, const Runs& outline, Label label);

/// Gives each frame of the opened image its own labels by hand, unless they have that. There must be such labels.
void give_each_frame_its_labels(Document& document, LayerId source);

/// The label by hand that more than half of some voxels have, or 0.
Label label_on_most_of(const Layer& by_hand, const Runs& voxels);

/// As `accept_outline` for an object that was followed through the slices, and adds its strokes, as if it had been
/// found from those and accepted. In `strokes` it is label 1, and any other is its background.
std::int64_t accept_with_strokes(Document& document, LayerId source, const Runs& object, const Image& strokes,
                                 Label label);

/// Such strokes are solid, and would wall a correction in. So this erases those that a new stroke through `points`, in
/// the world, contradicts: the shell within `reach` whose values are like those under the stroke, or for background the
/// part of a core that is nearer to the stroke than to the core's middle. Strokes that were drawn lie in one slice, and
/// stay. Label 0 is the eraser.
/// A line that leads out of its object gets new shell just beyond its reach.
void make_way_for_stroke(Document& document, LayerId source, std::span<const Vec3> points, double reach, Label label);

/// A result from strokes, in which the followed objects that no stroke has touched are as they were `accepted`.
Image with_untouched_objects(const Document& document, LayerId source, const Image& result, const Image& accepted);

}  // namespace tessera
