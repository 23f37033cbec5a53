#include <bit>

#include "cuda/methods/watershed/stages.cuh"
#include "cuda/runtime/algorithms.hpp"

namespace tessera::gpu {
namespace {

using namespace watershed;

/// Offers each pass to the groups on both sides. `outer` loses the voxels that have come to lie inside a group.
void find_lowest_passes(BitGrid grid, const float* relief, const Label* basins, const Label* groups, U32* outer,
                        PassKey* lowest) {
  const Extent size = grid.size;
  sift_bits(grid, outer, [=] __device__(Voxel at) {
    const std::int64_t here = size.offset(at);
    const Label basin = basins[here];
    const Label group = groups[basin];
    PassKey own = no_pass;
    TESSERA_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t there = here + size.stride(axis);
      if (at[axis] + 1 == size[axis] || basins[there] == basin || basins[there] == 0) continue;
      const Label other = groups[basins[there]];
      if (other == group) continue;
      const PassKey key = pass_key(relief[here], relief[there], here, axis);
      own = min(own, key);
      atomic_min(lowest[other], key);
    }
    if (own != no_pass) atomic_min(lowest[group], own);
    return own != no_pass;
  });
}

/// Boruvka's algorithm: every group of basins takes its lowest pass, until no passes are left between groups.
/// It looks at the voxels in each round, which needs no list of passes.
DeviceArray<PassKey> spanning_forest(Extent size, const float* relief, const Basins& basins, const Context& context) {
  const std::int64_t slots = basins.count + std::int64_t{1};
  const BitGrid grid(size);
  const DeviceArray<Label> group_array(slots);
  const DeviceArray<Label> parents(slots);
  const DeviceArray<Label> outer(grid.words());
  const DeviceArray<PassKey> lowest_array(slots);
  const DeviceArray<PassKey> forest_array(slots);
  const auto found = DeviceArray<U32>::holding(0);
  const AtomicUnionFind sets{parents.data()};
  const Label* labels = basins.of_voxel.data();
  Label* groups = group_array.data();
  PassKey* lowest = lowest_array.data();
  PassKey* forest = forest_array.data();
  pack_bits(grid, outer.data(), [=] __device__(std::int64_t i) { return labels[i] != 0; });
  for_each_index(slots, [=] __device__(std::int64_t i) { sets.parents[i] = i; });
  U32 edges = 0;
  for (U32 before = ~0U; edges != before && edges + 1 < basins.count; before = std::exchange(edges, found.read())) {
    context.check();
    for_each_index(slots, [=] __device__(std::int64_t i) {
      groups[i] = sets.find(i);
      lowest[i] = no_pass;
    });
    find_lowest_passes(grid, relief, labels, groups, outer.data(), lowest);
    for_each_index(slots, [=, count = found.data()] __device__(std::int64_t i) {
      if (lowest[i] == no_pass) return;
      // Keys differ, so the only way to a cycle is that two groups take the same pass; one of them then joins nothing.
      const Merge merge = merge_at(lowest[i], labels, size);
      if (sets.join(groups[merge.a], groups[merge.b]) != AtomicUnionFind::none) forest[atomicAdd(count, 1)] = lowest[i];
    });
  }
  return sorted(forest, edges);
}

/// The set whose root a lake is. All of it lies in one sector of memory.
struct alignas(16) Set {
  U32 parent;
  U32 new_slot;  ///< The first side in the second half of its stretch that is part of it.
  U32 floor, size;
};

/// The merges are worked on in stretches. Within one, a lake is kept in the slot of the first side that names it, and
/// the sides of merge i have the slots 2i and 2i + 1. So a stretch's lakes lie together, and apart from all others'.
struct Stretches {
  U32 merges;
  U32* sides;  ///< For each side, the slot of the lake that it belongs to at the start of its stretch.
  Lake* lakes;
  Set* records;
  AtomicUnionFind sets;
  U32* hung;  ///< The root that each merge hung under another.
};

void place_basins(Stretches all, const Merge* merges, const Basins& basins) {
  const DeviceArray<U32> slot_array(basins.lakes.size());
  slot_array.fill_bytes(0xFF);
  U32* slots = slot_array.data();
  for_each_index(all.merges, [=] __device__(std::int64_t i) {
    atomic_min(slots[merges[i].a], 2 * i);
    atomic_min(slots[merges[i].b], 2 * i + 1);
  });
  for_each_index(2L * all.merges, [=, lakes = basins.lakes.data()] __device__(std::int64_t side) {
    const Label basin = side % 2 == 0 ? merges[side / 2].a : merges[side / 2].b;
    all.sides[side] = slots[basin];
    if (slots[basin] == side) all.lakes[side] = lakes[basin];
  });
}

void start_sets(Stretches all) {
  for_each_index(2L * all.merges, [=] __device__(std::int64_t slot) {
    if (all.sides[slot] != slot) return;
    all.records[slot] = {static_cast<U32>(slot), ~0U, sortable_bits(all.lakes[slot].floor), all.lakes[slot].size};
  });
}

/// Adds a lake to its root. Most of a warp may have the same one, so their sizes are summed first.
__device__ void pour(const Stretches& all, U32 lake) {
  const Set own = all.records[lake];
  const U32 root = all.sets.find(lake);
  const U32 same = __match_any_sync(__activemask(), root);
  U32 size = 0;
  for (U32 rest = same; rest != 0; rest &= rest - 1) size += __shfl_sync(same, own.size, lowest_bit(rest));
  atomic_min(all.records[root].floor, own.floor);
  if (lane() == lowest_bit(same)) atomicAdd(&all.records[root].size, size);
}

/// Splits each stretch of 2 * `half` merges: makes its first half at once, which tells the second half its lakes.
void halve(Stretches all, U32 half) {
  const std::int64_t threads = std::int64_t{half} * (all.merges / (2 * half) + 1);
  // The merge of a thread in the first half of a stretch.
  const auto merge_of = [half] __device__(std::int64_t thread) {
    return static_cast<U32>(2 * thread - (thread & (half - 1)));
  };
  start_sets(all);
  for_each_index(threads, [=] __device__(std::int64_t thread) {
    if (const U32 i = merge_of(thread); i < all.merges)
      all.hung[i] = all.sets.join(all.sides[2 * i], all.sides[2 * i + 1]);
  });
  for_each_index(threads, [=] __device__(std::int64_t thread) {
    if (const U32 i = merge_of(thread); i < all.merges) pour(all, all.hung[i]);
  });
  for_each_index(2 * threads, [=] __device__(std::int64_t thread) {
    const U32 side = 2 * (merge_of(thread / 2) + half) + thread % 2;
    if (side / 2 >= all.merges) return;
    const U32 root = all.sets.find(all.sides[side]);
    all.sides[side] = root;
    atomic_min(all.records[root].new_slot, side);
  });
  for_each_index(2 * threads, [=] __device__(std::int64_t thread) {
    const U32 side = 2 * (merge_of(thread / 2) + half) + thread % 2;
    if (side / 2 >= all.merges) return;
    const Set root = all.records[all.sides[side]];
    all.sides[side] = root.new_slot;
    if (root.new_slot == side) all.lakes[side] = {from_sortable_bits(root.floor), root.size};
  });
}

/// Kruskal's algorithm itself, with a thread for each stretch.
void finish_stretches(Stretches all, U32 length, Merge* merges) {
  start_sets(all);
  for_each_index(ceil_div(all.merges, length), [=] __device__(std::int64_t stretch) {
    for (U32 i = stretch * length; i < all.merges && i < (stretch + 1) * length; ++i) {
      const U32 a = all.sets.find(all.sides[2 * i]);
      const U32 b = all.sets.find(all.sides[2 * i + 1]);
      const Set first = all.records[a];
      const Set second = all.records[b];
      set_extinction(merges[i], {from_sortable_bits(first.floor), first.size},
                     {from_sortable_bits(second.floor), second.size});
      all.records[max(a, b)].parent = min(a, b);
      all.records[min(a, b)] = {min(a, b), 0, min(first.floor, second.floor), first.size + second.size};
    }
  });
}

}  // namespace

// Kruskal's algorithm would give the two lakes of each merge one merge at a time. Halving makes enough short and
// independent stretches of them to fill the GPU.
DeviceArray<Merge> find_merges(Extent size, const float* relief, const Basins& basins, const Context& context) {
  const DeviceArray<PassKey> forest = spanning_forest(size, relief, basins, context);
  const std::int64_t count = forest.size();
  DeviceArray<Merge> result(count);
  if (count == 0) return result;
  Merge* merges = result.data();
  for_each_index(count, [=, keys = forest.data(), labels = basins.of_voxel.data()] __device__(std::int64_t i) {
    merges[i] = merge_at(keys[i], labels, size);
  });
  const DeviceArray<Lake> lakes(2 * count);
  const DeviceArray<Set> records(2 * count);
  const DeviceArray<U32> sides(2 * count);
  const DeviceArray<U32> hung(count);
  const AtomicUnionFind sets{&records.data()->parent, sizeof(Set) / sizeof(U32)};
  const Stretches all{static_cast<U32>(count), sides.data(), lakes.data(), records.data(), sets, hung.data()};
  place_basins(all, merges, basins);
  const U32 shortest = std::bit_ceil(std::clamp(all.merges >> 15, 16U, 128U));
  for (U32 half = std::bit_ceil(all.merges) / 2; half >= shortest; half /= 2) halve(all, half);
  finish_stretches(all, shortest, merges);
  return result;
}

}  // namespace tessera::gpu
