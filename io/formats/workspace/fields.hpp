#pragma once

// The members that are saved, by name. Saved files depend on these names and on the numbers of enumerations, so
// both may be added to but never changed. A member that a file lacks keeps its default.

#include "io/formats/workspace/layer_fields.hpp"
#include "io/formats/workspace/run_fields.hpp"

namespace tessera::io {

void fields(auto& visit, Like<StoredWorkspace> auto& value) {
  visit("layers", value.layers);
  visit("viewing", value.viewing);
  visit("runs", value.runs);
  visit("current", value.current);
}

}  // namespace tessera::io
