// Labels that overlap, in formats that have one label for each voxel.
#pragma once

#include "core/task/data.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Labels in as few parts as hold each of them whole, with their names. Anything else, and labels that do not overlap,
/// come as they are.
std::vector<Data> whole_parts(const Data& data);

/// Has `write` make the file, and if its format would lose the overlap, NAME_layer1 and so on for the `whole_parts`.
/// Returns a line about those, if there are any.
std::string write_whole(const Data& data, const Destination& to,
                        const std::function<void(const Data&, const Destination&)>& write);

}  // namespace tessera::io
