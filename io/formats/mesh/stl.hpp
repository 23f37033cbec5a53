#pragma once

#include <stop_token>

#include "core/labels/labels.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// The surfaces of all labels as binary STL, in LPS mm. If there are 2 to 256 labels there is also a file for each
/// beside it, such as `organs_3_Spleen.stl`. The header of a file with one label has its colour and name. Such files
/// from an earlier export to this path are removed; one that has been edited since is an Error.
void write_stl(const Labels& labels, const Destination& to, const std::stop_token& stop = {});

}  // namespace tessera::io
