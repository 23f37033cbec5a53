#include "cuda/methods/watershed/stages.cuh"
#include "cuda/runtime/algorithms.hpp"

namespace tessera::gpu {
namespace {

void fill_shallow_lakes(AtomicUnionFind sets, const DeviceArray<Merge>& tree, double depth) {
  for_each_index(tree.size(), [=, merges = tree.data()] __device__(std::int64_t i) {
    if (merges[i].depth <= depth) sets.join(merges[i].a, merges[i].b);
  });
}

void fill_smallest_lakes(AtomicUnionFind sets, const DeviceArray<Merge>& tree, Label count) {
  if (count == 0) return;
  const Merge* merges = tree.data();
  const DeviceArray<U64> ranks(tree.size());
  for_each_index(tree.size(),
                 [=, rank = ranks.data()] __device__(std::int64_t i) { rank[i] = rank_by_size(merges, i); });
  const DeviceArray<U64> in_order = sorted(ranks.data(), ranks.size());
  for_each_index(tree.size(), [=, last = in_order.data() + count - 1] __device__(std::int64_t i) {
    if (rank_by_size(merges, i) <= *last) sets.join(merges[i].a, merges[i].b);
  });
}

}  // namespace

Label cut_tree(Basins& basins, const DeviceArray<Merge>& tree, const CutRule& rule) {
  const std::int64_t slots = basins.count + std::int64_t{1};
  const DeviceArray<U32> parents(slots);
  const AtomicUnionFind sets{parents.data()};
  for_each_index(slots, [=] __device__(std::int64_t i) { sets.parents[i] = i; });
  if (rule.depth) {
    fill_shallow_lakes(sets, tree, *rule.depth);
  } else {
    fill_smallest_lakes(sets, tree, rule.merges_made(basins.count, tree.size()));
  }

  // A root's number is the count of roots before it. No data is root 0, and a slot after the last gets the total.
  const DeviceArray<Label> number_array(slots + 1);
  const DeviceArray<Label> region_array(slots);
  Label* numbers = number_array.data();
  Label* region_of = region_array.data();
  for_each_index(slots + 1, [=] __device__(std::int64_t i) { numbers[i] = i < slots && sets.parents[i] == i ? 1 : 0; });
  exclusive_sum(numbers, slots + 1);
  for_each_index(slots, [=] __device__(std::int64_t i) { region_of[i] = numbers[sets.find(i)]; });
  for_each_index(basins.of_voxel.size(),
                 [=, labels = basins.of_voxel.data()] __device__(std::int64_t i) { labels[i] = region_of[labels[i]]; });
  return number_array.read(slots) - 1;
}

}  // namespace tessera::gpu
