// The measures of objects in a volume that need their whole shape, and are taken on the host.
#pragma once

#include "core/labels/attribute_table.hpp"
#include "core/labels/runs.hpp"

namespace tessera::objects {

/// What the devices' sum of an object's voxel faces is called, before its unit.
constexpr const char* faces_title = "voxel_faces_";

/// Gives a table of objects in a volume the surface that labels have everywhere else, and their elongation as seen in
/// the axial plane however the volume is stored. The sum of their voxel faces becomes a last column.
void measure_solids(AttributeTable& table, const RunsByLabel& shapes, const Image& grid, const std::stop_token& stop);

}  // namespace tessera::objects
