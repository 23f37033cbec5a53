#pragma once

// Whole-volume operations that are written once for both devices. They are templates over `Loops`, which is HostLoops
// or its twin in cuda/runtime, and give the same result on either and for any number of threads.

#include <span>
#include <vector>

#include "core/base/scalar.hpp"
#include "core/compute/extent.hpp"

namespace tessera::compute {

/// A grid of values in the memory of a device.
template <class T>
struct VolumeView {
  T* data = nullptr;
  Extent size;

  TESSERA_HD T& operator[](Voxel at) const { return data[size.offset(at)]; }
};

/// A view with their memory. A body must capture a copy of the `VolumeView`, and not this.
template <class Loops, class T>
struct Volume : VolumeView<T> {
  typename Loops::template Array<T> array;

  Volume() = default;
  /// The values are not initialised.
  explicit Volume(Extent extent) : array(extent.count()) {
    this->data = array.data();
    this->size = extent;
  }
};

/// A set of voxels: 1 inside and 0 outside.
using MaskView = VolumeView<std::uint8_t>;
template <class Loops>
using Mask = Volume<Loops, std::uint8_t>;

/// Lays the entries of a list out in rows, since loops are over grids.
template <class Body>
struct EachEntry {
  static constexpr int in_row = 256;
  int count;
  Body body;

  TESSERA_BODY void operator()(Voxel at) const {
    if (at.y * in_row + at.x < count) body(at.y * in_row + at.x);
  }
};

/// Calls `body(index)` for each index below `count`, in any order. Each is taken to be a fair piece of work.
template <class Loops, class Body>
void each_entry(Loops& loops, int count, const Body& body) {
  constexpr int in_row = EachEntry<Body>::in_row;
  loops.each({in_row, ceil_div(count, in_row)}, EachEntry<Body>{count, body}, 32);
}

template <class T, class Value>
struct Fill {
  VolumeView<T> cells;
  Value value;

  TESSERA_BODY void operator()(Voxel at) const { cells[at] = static_cast<T>(value(at)); }
};

/// A volume whose voxels are `value(voxel)`.
template <class T, class Loops, class Value>
Volume<Loops, T> generate(Loops& loops, Extent size, const Value& value) {
  Volume<Loops, T> volume(size);
  loops.each(size, Fill<T, Value>{volume, value});
  return volume;
}

/// The voxels for which `holds(voxel)` is true.
template <class Loops, class Predicate>
Mask<Loops> where(Loops& loops, Extent size, const Predicate& holds) {
  return generate<std::uint8_t>(loops, size, holds);
}

template <class T, class Loops>
Volume<Loops, T> zeros(Loops& loops, Extent size) {
  Volume<Loops, T> volume(size);
  loops.clear(volume.array);
  return volume;
}

/// A list of the host's, as one row on the device.
template <class T, class Loops>
Volume<Loops, T> copy_of(Loops& loops, const std::vector<T>& values) {
  Volume<Loops, T> row(Extent{static_cast<int>(values.size())});
  loops.write(values.data(), row.data, values.size() * sizeof(T));
  return row;
}

/// The other way round.
template <class T, class Loops>
std::vector<T> read_back(Loops& loops, VolumeView<T> cells) {
  std::vector<T> values(cells.size.count());
  loops.read(cells.data, values.data(), values.size() * sizeof(T));
  return values;
}

/// Only the values at some offsets.
template <class T, class Loops>
std::vector<T> read_back(Loops& loops, VolumeView<T> cells, VolumeView<int> offsets) {
  const auto picked = generate<T>(loops, offsets.size, [=] TESSERA_BODY(Voxel at) { return cells.data[offsets[at]]; });
  return read_back<T>(loops, picked);
}

}  // namespace tessera::compute
