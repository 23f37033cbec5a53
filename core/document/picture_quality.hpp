// What the measurements on a recording say of its picture, before and after the speed of sound is corrected.
#pragma once

#include "core/document/layer.hpp"
#include "core/image/quality.hpp"

namespace tessera {

// `family` is an opened image, and after it the layers that belong to it.

/// Of the target that the user has clicked near.
std::optional<TargetWidths> target_widths(const Image& picture, Vec3 click);

/// The picture that a task has formed from the opened recording and that is on show beside it, or null.
const Layer* corrected_picture(const std::vector<const Layer*>& family);

/// A recording's measurement, moved so that it lies on the same echoes in another picture. An ellipse keeps its size.
Measurement carried_to(const Layer& picture, Measurement one, const std::vector<const Layer*>& family);

/// Whether it was formed at an estimate that is not reliable.
bool is_doubtful(const Layer& picture);

/// "1538 m/s, lag 1.20 µs" for a layer that was beamformed, and otherwise nothing.
std::string focusing_text(const Layer& layer);

/// For a recording: a row for each width of each target, and for the contrast, CNR and gCNR of each pair of ellipses,
/// the first against the second. It has a column for the opened picture, and one for any corrected picture.
Table quality_table(const std::vector<const Layer*>& family);

/// The last ruler, or null.
const Measurement* last_ruler(const Layer& opened);

/// The values along that ruler, in the frame on show of `chosen`. For a recording they are those of its picture and of
/// any corrected one.
Table ruler_profile(const std::vector<const Layer*>& family, const Layer& chosen);

}  // namespace tessera
