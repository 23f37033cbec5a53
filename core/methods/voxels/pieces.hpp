#pragma once

// The connected pieces of a set.

#include "core/methods/voxels/atomics.hpp"
#include "core/methods/voxels/distance.hpp"

namespace tessera::voxels {

constexpr std::uint32_t no_piece = ~0U;

/// Union-find over voxel offsets, for all threads at once. A set's root is its lowest member.
struct Forest {
  std::uint32_t* parents;

  TESSERA_HD std::uint32_t root(std::uint32_t member) const {
    for (std::uint32_t parent = peek(parents[member]); parent != member;) {
      const std::uint32_t above = peek(parents[parent]);
      if (above != parent) poke(parents[member], above);
      member = parent;
      parent = above;
    }
    return member;
  }

  TESSERA_HD void join(std::uint32_t a, std::uint32_t b) const {
    while (true) {
      a = root(a);
      b = root(b);
      if (a == b || (a < b ? replace(parents[b], b, a) : replace(parents[a], a, b))) return;
    }
  }
};

constexpr int no_axis = -1;

/// For each voxel of a set the offset of the first voxel of its piece, and `no_piece` for the others. Pieces are joined
/// by faces, except those across `cut_axis`. The grid has under 2^32 voxels.
template <class Loops>
Volume<Loops, std::uint32_t> pieces_of(Loops& loops, Set set, int cut_axis = no_axis) {
  const Extent size = set.size;
  const Volume<Loops, std::uint32_t> parents(size);
  const Forest forest{parents.data};
  loops.each_row(size, [=] TESSERA_BODY(Voxel at) {
    std::uint32_t run_start = no_piece;
    for (auto here = static_cast<std::uint32_t>(size.offset(at)); at.x < size.x; ++at.x, ++here) {
      run_start = set.data[here] == 0 ? no_piece : run_start == no_piece || cut_axis == 0 ? here : run_start;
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
  return made<std::uint32_t>(
      loops, size, [=] TESSERA_BODY(Voxel at) { return set[at] != 0 ? forest.root(size.offset(at)) : no_piece; });
}

/// At the first voxel of each piece, how many of its voxels are in `counted`; elsewhere 0.
template <class Loops>
Volume<Loops, std::uint32_t> piece_sizes(Loops& loops, Cells<std::uint32_t> pieces, Set counted) {
  auto all = zeros<std::uint32_t>(loops, pieces.size);
  const Cells<std::uint32_t> sizes = all;
  loops.each_row(pieces.size, [=] TESSERA_BODY(Voxel at) {
    while (at.x < pieces.size.x) {
      const std::uint32_t piece = pieces[at];
      std::uint32_t run = 0;
      for (; at.x < pieces.size.x && pieces[at] == piece; ++at.x) run += counted[at];
      if (piece != no_piece && run > 0) add_to(sizes.data[piece], run);
    }
  });
  return all;
}

/// The pieces of a set that hold at least `share` as many voxels of `counted` as the one that holds most.
template <class Loops>
Mask<Loops> largest_pieces(Loops& loops, Set set, Set counted, float share = 1) {
  const auto all_pieces = pieces_of(loops, set);
  const auto all_sizes = piece_sizes(loops, all_pieces, counted);
  const auto top = zeros<std::uint32_t>(loops, {1});
  const Cells<std::uint32_t> pieces = all_pieces;
  const Cells<std::uint32_t> sizes = all_sizes;
  const Cells<std::uint32_t> most = top;
  loops.each(set.size, [=] TESSERA_BODY(Voxel at) {
    if (sizes[at] > 0) raise_to(*most.data, sizes[at]);
  });
  return where(loops, set.size, [=] TESSERA_BODY(Voxel at) {
    const std::uint32_t size = pieces[at] == no_piece ? 0 : sizes.data[pieces[at]];
    return size > 0 && size >= static_cast<double>(share) * *most.data;
  });
}

/// The set with all that cannot be reached over faces from the edge of the grid; given `cut_axis`, within each slice
/// across it.
template <class Loops>
Mask<Loops> without_holes(Loops& loops, Set set, int cut_axis = no_axis) {
  const Extent size = set.size;
  const auto all_pieces = pieces_of(loops, outside(loops, set), cut_axis);
  const auto all_open = zeros<std::uint32_t>(loops, size);
  const Cells<std::uint32_t> pieces = all_pieces;
  const Cells<std::uint32_t> open = all_open;
  loops.each(size, [=] TESSERA_BODY(Voxel at) {
    bool on_edge = false;
    for (int axis = 0; axis < 3; ++axis)
      on_edge = on_edge || (axis != cut_axis && (at[axis] == 0 || at[axis] + 1 == size[axis]));
    if (on_edge && pieces[at] != no_piece && peek(open.data[pieces[at]]) == 0) poke(open.data[pieces[at]], 1);
  });
  return where(loops, size,
               [=] TESSERA_BODY(Voxel at) { return pieces[at] == no_piece || open.data[pieces[at]] == 0; });
}

}  // namespace tessera::voxels
