// Which parcel each segment lies in.
#pragma once

#include "core/labels/attribute_table.hpp"

namespace tessera::multires {

/// For each of the `count` segments of uint32 labels: `parcel`, and the fields that the parcels' file has, each with
/// `parcel_` in front. The first is the value of a field that is called an id and differs for each parcel, or else the
/// parcel's label. The cells of a segment outside all parcels are empty.
Table parcel_fields(const Image& segments, Label count, const Image& parcels, const AttributeTable* of_parcels);

}  // namespace tessera::multires
