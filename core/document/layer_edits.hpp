// What a user does with whole layers. Each is one step of the history.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

/// A result that has been given a name is replaced by no later run.
void rename_layer(Document& document, LayerId id, const std::string& name);

/// Adds a copy that no edit and no run changes, and returns its id. That of an opened image is a layer on it, and that
/// of labels by hand is an ordinary layer of labels.
LayerId duplicate_layer(Document& document, LayerId id);

}  // namespace tessera
