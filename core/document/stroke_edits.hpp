// The strokes that objects are found from, and the way of the result into the labels by hand.
#pragma once

#include "core/document/document.hpp"
#include "core/document/rasterise.hpp"
#include "core/labels/runs.hpp"

namespace tessera {

/// The frame in which a result was accepted into labels by hand that are the same in all frames, if another is on show.
///
/// Before a stroke or a result on this frame, the labels then get their own in each, and the objects that were accepted
/// stay in that one alone.
std::optional<int> frame_accepted_earlier(const Document& document, LayerId source);

/// Draws a piece of a stroke on an opened image, for a label by hand or `Strokes::background`. Label 0 erases.
void draw_stroke(Document& document, LayerId source, const Stroke& stroke, Label label);

/// The same for voxels that have their labels already.
void add_strokes(Document& document, LayerId source, const Runs& stretches);

/// The strokes on an opened image, under the names that their labels have now; nothing if it has none.
std::optional<Labels> drawn_strokes(const Document& document, LayerId source);

/// The same for a layer of strokes, and the labels by hand on its image, which may be null.
Labels drawn_strokes(const Layer& strokes, const Layer* by_hand);

/// Takes what was found from the strokes into the labels by hand, as one step, and returns how many voxels changed.
/// It takes the place of what was accepted before in this frame, but not of anything that has been done by hand.
std::int64_t accept_result(Document& document, LayerId source, const Labels& result);

/// Lets the border of one object from the strokes out, or with negative steps draws it in. Returns its tightness.
double loosen_object(Document& document, LayerId source, Label label, double steps);

}  // namespace tessera
