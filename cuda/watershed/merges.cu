#include <bit>

#include "cuda/runtime/algorithms.hpp"
#include "cuda/watershed/stages.cuh"

namespace tessera::gpu {
namespace {

using namespace watershed;

/// Offers each pass to the groups on both sides. `inner` marks the voxels that lie inside their group, and stay so.
void find_lowest_passes(BitGrid grid, const float* relief, const Label* basins, const Label* groups, U32* inner,
                        PassKey* lowest) {
  const Extent size = grid.size;
  for_each_voxel(size, [=] __device__(Voxel at) {
    if (grid.test(inner, at)) return;
    const std::int64_t here = size.offset(at);
    const Label basin = basins[here], group = groups[basin];
    PassKey own = no_pass;
    TESSERA_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t there = here + size.stride(axis);
      if (basin == 0 || at[axis] + 1 == size[axis] || basins[there] == basin || basins[there] == 0) continue;
      const Label other = groups[basins[there]];
      if (other == group) continue;
      const PassKey key = pass_key(relief[here], relief[there], here, axis);
      own = min(own, key);
      lower(lowest + other, key);
    }
    if (own != no_pass) return lower(lowest + group, own);
    const U32 together = __activemask();
    if (lane() == lowest_bit(together)) atomicOr(inner + grid.word_of(at), together);
  });
}

/// Boruvka's algorithm: every group of basins takes its lowest pass, until no passes are left between groups.
/// It looks at the voxels in each round, which needs no list of passes.
DeviceArray<PassKey> spanning_forest(Extent size, const float* relief, const Basins& basins, const Context& context) {
  const std::int64_t slots = basins.count + std::int64_t{1};
  const BitGrid grid(size);
  const DeviceArray<Label> group_array(slots), parents(slots), inner(grid.words());
  const DeviceArray<PassKey> lowest_array(slots), forest_array(slots);
  const auto found = DeviceArray<U32>::holding(0);
  const SharedSets sets{parents.data()};
  const Label* labels = basins.of_voxel.data();
  Label* groups = group_array.data();
  PassKey *lowest = lowest_array.data(), *forest = forest_array.data();
  inner.fill_bytes(0);
  for_each_index(slots, [=] __device__(std::int64_t i) { sets.parents[i] = i; });
  U32 edges = 0;
  for (U32 before = ~0U; edges != before && edges + 1 < basins.count; before = std::exchange(edges, found.read())) {
    context.check();
    for_each_index(slots, [=] __device__(std::int64_t i) {
      groups[i] = sets.find(i);
      lowest[i] = no_pass;
    });
    find_lowest_passes(grid, relief, labels, groups, inner.data(), lowest);
    for_each_index(slots, [=, count = found.data()] __device__(std::int64_t i) {
      if (lowest[i] == no_pass) return;
      // Keys differ, so the only way to a cycle is that two groups take the same pass; one of them then joins nothing.
      const Merge merge = merge_at(lowest[i], labels, size);
      if (sets.join(groups[merge.a], groups[merge.b]) != ~0U) forest[atomicAdd(count, 1)] = lowest[i];
    });
  }
  return sorted(forest, edges);
}

/// The set whose root a node is. Nodes are visited at random, so all of it lies in one sector of memory.
struct alignas(16) Set {
  U32 parent;
  U32 last_merge;  ///< 0 while no merge touches it.
  U32 floor, size;
};

/// The dendrogram's nodes: the basins, and after them the lake that each merge makes.
struct Nodes {
  U32 first_merge;
  Lake* lakes;
  Set* records;
  SharedSets sets;
  uint2* sides;  ///< The two nodes that each merge joins, as far as is known.
  U32* hung;     ///< The root that each merge hung under another.
};

/// One level of the halving, for stretches of 2 * `half` merges. Before it, each merge's sides are the lakes that they
/// belong to at the start of its stretch; afterwards, at the start of its half. A node is a side in one stretch only,
/// so all stretches share the arrays.
void halve(Nodes nodes, U32 count, U32 half) {
  for_each_index(count, [=] __device__(std::int64_t i) {
    for (const U32 node : {nodes.sides[i].x, nodes.sides[i].y}) {
      const Lake lake = nodes.lakes[node];
      nodes.records[node] = {node, 0, sortable_bits(lake.floor), lake.size};
    }
  });
  for_each_index(count, [=] __device__(std::int64_t i) {
    if ((i & half) == 0) nodes.hung[i] = nodes.sets.join(nodes.sides[i].x, nodes.sides[i].y);
  });
  for_each_index(count, [=] __device__(std::int64_t thread) {
    // Backwards, so that most threads find the last merge of a large set already there.
    const U32 i = count - 1 - thread;
    if ((i & half) != 0) return;
    Set &own = nodes.records[nodes.hung[i]], &root = nodes.records[nodes.sets.find(nodes.hung[i])];
    raise(&root.last_merge, nodes.first_merge + i);
    lower(&root.floor, own.floor);
    atomicAdd(&root.size, own.size);
  });
  for_each_index(count, [=] __device__(std::int64_t i) {
    if ((i & half) == 0) return;
    const auto grown = [&](U32 node) {
      const Set root = nodes.records[nodes.sets.find(node)];
      if (root.last_merge == 0) return node;
      nodes.lakes[root.last_merge] = {from_sortable_bits(root.floor), root.size};
      return root.last_merge;
    };
    nodes.sides[i] = {grown(nodes.sides[i].x), grown(nodes.sides[i].y)};
  });
}

}  // namespace

// Kruskal's algorithm would give the two lakes of each merge one merge at a time. Here the first half of the merges is
// made at once, which tells the second half its lakes, and then both halves are treated so, side by side.
DeviceArray<Merge> find_merges(Extent size, const float* relief, const Basins& basins, const Context& context) {
  const DeviceArray<PassKey> forest = spanning_forest(size, relief, basins, context);
  const std::int64_t count = forest.size(), node_count = basins.lakes.size() + count;
  DeviceArray<Merge> result(count);
  const DeviceArray<Lake> lakes(node_count);
  const DeviceArray<Set> records(node_count);
  const DeviceArray<U32> hung(count);
  const DeviceArray<uint2> sides(count);
  const Nodes nodes{basins.count + 1, lakes.data(),
                    records.data(),   {&records.data()->parent, sizeof(Set) / sizeof(U32)},
                    sides.data(),     hung.data()};
  copy_bytes(lakes.data(), basins.lakes.data(), basins.lakes.size() * sizeof(Lake), cudaMemcpyDeviceToDevice);
  Merge* merges = result.data();
  for_each_index(count, [=, keys = forest.data(), labels = basins.of_voxel.data()] __device__(std::int64_t i) {
    merges[i] = merge_at(keys[i], labels, size);
    nodes.sides[i] = {merges[i].a, merges[i].b};
  });
  for (U32 half = std::bit_ceil(static_cast<U32>(count)) / 2; half > 0; half /= 2) halve(nodes, count, half);
  for_each_index(count, [=] __device__(std::int64_t i) {
    set_extinction(merges[i], nodes.lakes[nodes.sides[i].x], nodes.lakes[nodes.sides[i].y]);
  });
  return result;
}

}  // namespace tessera::gpu
