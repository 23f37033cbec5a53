// The frame on show, and the layers that follow it.
#pragma once

#include "core/document/layer.hpp"

namespace tessera {

/// Gives a layer of labels that have several frames just those that differ. It then holds the first.
void keep_as_frames(Layer& layer, const Labels& labels);

/// Makes the image and any statistics of labels with frames those of one frame, unless they are so already.
void hold_frame(Layer& layer, int frame);
/// Notes that they are.
void note_held(Layer& layer, int frame);

/// Shows a frame in all layers of an opened image that have this many.
void go_to_frame(std::vector<Layer>& layers, LayerId source, int frames, int frame);
/// Brings every layer with frames to that of the first layer on its image that has as many.
void follow_frames(std::vector<Layer>& layers);

/// The stored labels that have a voxel in any frame.
std::set<Label> labels_in_any_frame(const Layer& layer);
/// The frame that labels without frames are best taken to be of: where they were drawn or found, or else `shown`.
int home_frame(const Layer& labels, int shown);

}  // namespace tessera
