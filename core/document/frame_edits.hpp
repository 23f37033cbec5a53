// Changing between labels that are the same in all frames, and labels that have their own in each.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

/// Gives each frame of the opened image its own copy of a layer's labels, as one step of the history. `only_at_home`
/// are labels that stay in the frame `home` alone, which becomes the key frame.
void separate_frames(Document& document, LayerId id, int home, const std::set<Label>& only_at_home = {});
/// Makes the frame on show that of all frames, as one step.
void unite_frames(Document& document, LayerId id);

/// Makes a result that was tracked the labels by hand, so that it can be corrected. It takes the place of labels that
/// it was tracked again from, `from`, if it has all their key frames; any others by hand become an ordinary layer.
void edit_tracked(Document& document, LayerId result, LayerId from);

}  // namespace tessera
