#pragma once

// The connected components of a set.

#include "core/compute/morphology.hpp"
#include "core/compute/union_find.hpp"

namespace tessera::compute {

constexpr std::uint32_t no_component = ~0U;

constexpr int no_axis = -1;

/// For each voxel of a set the offset of the first voxel of its component, and `no_component` for the others.
/// Components are joined by faces, except those across `cut_axis`. The grid has under 2^32 voxels.
template <class Loops>
Volume<Loops, std::uint32_t> connected_components(Loops& loops, MaskView set, int cut_axis = no_axis) {
  const Extent size = set.size;
  const Volume<Loops, std::uint32_t> parents(size);
  const AtomicUnionFind forest{parents.data};
  loops.each_row(size, [=] TESSERA_BODY(Voxel at) {
    std::uint32_t run_start = no_component;
    for (auto here = static_cast<std::uint32_t>(size.offset(at)); at.x < size.x; ++at.x, ++here) {
      run_start = set.data[here] == 0 ? no_component : run_start == no_component || cut_axis == 0 ? here : run_start;
      forest.parents[here] = run_start;
    }
  });
  loops.each(size, [=] TESSERA_BODY(Voxel at) {
    const std::int64_t here = size.offset(at);
    if (set.data[here] == 0) return;
    for (int axis = 1; axis < 3; ++axis) {
      const std::int64_t there = here - size.stride(axis);
      if (axis == cut_axis || at[axis] == 0 || set.data[there] == 0) continue;
      const bool joined_before = cut_axis != 0 && at.x > 0 && set.data[here - 1] != 0 && set.data[there - 1] != 0;
      if (!joined_before) forest.join(here, there);
    }
  });
  return generate<std::uint32_t>(
      loops, size, [=] TESSERA_BODY(Voxel at) { return set[at] != 0 ? forest.find(size.offset(at)) : no_component; });
}

/// At the first voxel of each component, how many of its voxels are in `counted`; elsewhere 0.
template <class Loops>
Volume<Loops, std::uint32_t> component_sizes(Loops& loops, VolumeView<std::uint32_t> components, MaskView counted) {
  auto all = zeros<std::uint32_t>(loops, components.size);
  const VolumeView<std::uint32_t> sizes = all;
  loops.each_row(components.size, [=] TESSERA_BODY(Voxel at) {
    while (at.x < components.size.x) {
      const std::uint32_t component = components[at];
      std::uint32_t run = 0;
      for (; at.x < components.size.x && components[at] == component; ++at.x) run += counted[at];
      if (component != no_component && run > 0) atomic_add(sizes.data[component], run);
    }
  });
  return all;
}

/// The components of a set that hold at least `share` as many voxels of `counted` as the one that holds most.
template <class Loops>
Mask<Loops> largest_components(Loops& loops, MaskView set, MaskView counted, float share = 1) {
  const auto all_components = connected_components(loops, set);
  const auto all_sizes = component_sizes(loops, all_components, counted);
  const auto top = zeros<std::uint32_t>(loops, {1});
  const VolumeView<std::uint32_t> components = all_components;
  const VolumeView<std::uint32_t> sizes = all_sizes;
  const VolumeView<std::uint32_t> most = top;
  loops.each(set.size, [=] TESSERA_BODY(Voxel at) {
    if (sizes[at] > 0) atomic_max(*most.data, sizes[at]);
  });
  return where(loops, set.size, [=] TESSERA_BODY(Voxel at) {
    const std::uint32_t size = components[at] == no_component ? 0 : sizes.data[components[at]];
    return size > 0 && size >= static_cast<double>(share) * *most.data;
  });
}

/// The set with all that cannot be reached over faces from the edge of the grid; given `cut_axis`, within each slice
/// across it.
template <class Loops>
Mask<Loops> holes_filled(Loops& loops, MaskView set, int cut_axis = no_axis) {
  const Extent size = set.size;
  const auto all_components = connected_components(loops, outside(loops, set), cut_axis);
  const auto all_open = zeros<std::uint32_t>(loops, size);
  const VolumeView<std::uint32_t> components = all_components;
  const VolumeView<std::uint32_t> open = all_open;
  loops.each(size, [=] TESSERA_BODY(Voxel at) {
    bool on_edge = false;
    for (int axis = 0; axis < 3; ++axis)
      on_edge = on_edge || (axis != cut_axis && (at[axis] == 0 || at[axis] + 1 == size[axis]));
    if (on_edge && components[at] != no_component && atomic_load(open.data[components[at]]) == 0)
      atomic_store(open.data[components[at]], 1);
  });
  return where(loops, size,
               [=] TESSERA_BODY(Voxel at) { return components[at] == no_component || open.data[components[at]] == 0; });
}

}  // namespace tessera::compute
