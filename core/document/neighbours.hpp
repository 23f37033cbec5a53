#pragma once

#include "core/document/document.hpp"

namespace tessera {

/// The ticked layers of other opened maps that reach onto the map `source`, in the same coordinate system.
std::vector<const Layer*> neighbours_of(const Document& document, const Layer& source);

/// A map's own layers with its neighbours, in drawing order. Images that would hide the whole map go under it, and
/// smaller ones over it; labels go over all images, and the map's own on top.
std::vector<const Layer*> with_neighbours(std::vector<const Layer*> own, const std::vector<const Layer*>& neighbours);

}  // namespace tessera
