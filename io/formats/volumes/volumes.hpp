// NRRD and MetaImage, the formats of 3D Slicer and ITK. Their own libraries read them.
#pragma once

#include <stop_token>

#include "core/labels/labels.hpp"
#include "io/file/destination.hpp"
#include "io/formats/volumes/nrrd_header.hpp"

namespace tessera::io {

bool is_nrrd_name(const Path& path);
bool is_metaimage_name(const Path& path);

/// Whether two dimensions say all that is known of an image's place, as with a picture but not a slice of a scan.
inline bool needs_no_third_axis(const Image& image) {
  const Geometry& geometry = image.geometry();
  const Affine& place = geometry.to_world;
  const bool in_plane = place.axes[0].z == 0 && place.axes[1].z == 0 && place.origin.z == 0;
  const bool slice = image.metadata().provenance || (geometry.forms && geometry.forms->rank == 3);
  return image.size().z == 1 && image.frames() == 1 && in_plane && length(place.axes[2]) == 1 && !slice;
}

/// With a header of its own or attached, in any encoding. The segments of a 3D Slicer segmentation come as labels with
/// their names and colours.
Image read_nrrd(const Path& path);
Image read_metaimage(const Path& path);

/// One compressed file. With `labels`, which `image` holds, it is a segmentation that 3D Slicer opens as such.
/// `earlier` are the pairs of a segmentation that this one replaces.
void write_nrrd(const Image& given, const Labels* labels, const Destination& to, const std::stop_token& stop = {},
                const KeyValues& earlier = {});
/// .mha, or .mhd with a .raw beside it.
void write_metaimage(const Image& given, const Destination& to, const std::stop_token& stop = {});

}  // namespace tessera::io
