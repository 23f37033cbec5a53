// The forms give each layer's frame on show. These put its other frames into a request, where they are wanted.
#pragma once

#include "core/task/task.hpp"
#include "ui/model.hpp"

namespace tessera::ui {

/// How many frames a layer has, whether of values or of labels.
int frames_of(const Layer& layer);

/// Gives every input and argument all its frames, so that the task runs over them.
void take_all_frames(Request& request, const Document& document);
/// Gives labels that are to be tracked their key frames, or else says which frame they are of. `shown` is the one on
/// show. Returns their layer, or 0.
LayerId take_key_frames(const Task& task, Request& request, const Model& model, int shown);

}  // namespace tessera::ui
