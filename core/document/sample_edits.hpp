// The samples of classes that a user gives by clicking. They are a layer of their own, so the objects stay as they are.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

/// The class of this name among an opened image's samples, which is added if there is none. One step of the history.
Label class_called(Document& document, LayerId source, const std::string& name);

/// Those of the last classification of an opened image, if there has been one.
LabelStyles classes_on_map(const Document& document, LayerId source);

/// What samples are clicked on: the topmost regions of an opened image, or else the objects that a run has measured,
/// shown or not. Null if it has none.
const Layer* regions_to_sample(const Document& document, LayerId source);

/// Makes the region at a voxel a sample of a class, or with 0 no sample. Without regions it is just the voxels around
/// that one. The image must have classes.
void mark_sample(Document& document, LayerId source, Voxel at, Label class_number);

}  // namespace tessera
