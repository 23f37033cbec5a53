#include <algorithm>
#include <utility>

#include "core/compute/atomics.hpp"
#include "core/compute/union_find.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/watershed/cpu_stages.hpp"

namespace tessera::watershed {
namespace {

struct Pass {
  Label a = 0, b = 0;
  PassKey key = no_pass;
};

using PassLists = std::vector<std::vector<Pass>>;

/// Keeps the lowest pass for the pairs of basins seen lately, which removes most repeats at little cost.
class PassCache {
 public:
  explicit PassCache(std::vector<Pass>& out) : out_(out), slots_(1 << bits) {}

  void add(Label a, Label b, PassKey key) {
    const Pass pass{std::min(a, b), std::max(a, b), key};
    Pass& slot = slots_[(pass.a * 0x9E3779B1U + pass.b * 0x85EBCA6BU) >> (32 - bits)];
    if (slot.a == pass.a && slot.b == pass.b) {
      slot.key = std::min(slot.key, key);
      return;
    }
    if (slot.a != 0) out_.push_back(slot);
    slot = pass;
  }

  void flush() {
    std::ranges::copy_if(slots_, std::back_inserter(out_), [](const Pass& slot) { return slot.a != 0; });
  }

 private:
  static constexpr int bits = 14;
  std::vector<Pass>& out_;
  std::vector<Pass> slots_;
};

/// Lists where each of `count` voxels differs from the one `step` further on, and returns that part of `room`. It has
/// no branches, since whether two voxels differ cannot be predicted.
std::span<const int> list_borders(const Label* row, int count, std::int64_t step, std::span<int> room) {
  int listed = 0;
  for (int x = 0; x < count; ++x) {
    room[listed] = x;
    listed += row[x] != row[x + step] ? 1 : 0;
  }
  return room.first(listed);
}

/// Adds a row's runs, which end at `borders` and at its last voxel, to the sizes of their basins.
void count_runs(std::span<const Label> row, std::span<const int> borders, std::vector<Lake>& lakes) {
  int start = 0;
  for (const int last : borders) {
    atomic_add<std::uint32_t>(lakes[row[last]].size, last + 1 - start);
    start = last + 1;
  }
  atomic_add<std::uint32_t>(lakes[row.back()].size, row.size() - start);
}

/// The passes between basins. It also counts each basin's voxels.
PassLists find_passes(const Image& relief, const Label* basins, std::vector<Lake>& lakes, const std::stop_token& stop) {
  const Extent size = relief.size();
  const float* heights = relief.samples<float>().data();
  const std::int64_t grain = std::max<std::int64_t>(2 * rows_per_piece(size.x), size.rows() / 256);
  PassLists lists(ceil_div(size.rows(), grain));
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    // Threads that grow vectors at once wait for one another in the kernel, so each list is made at its final size.
    thread_local std::vector<Pass> found;
    found.clear();
    PassCache cache(found);
    std::vector<int> places(size.x);
    for (std::int64_t row = begin; row < end; ++row) {
      const Label* own = basins + row * size.x;
      for (int axis = 0; axis < 3; ++axis) {
        if (axis > 0 && size.row_start(row)[axis] + 1 == size[axis]) continue;
        const std::int64_t step = size.stride(axis);
        const auto borders = list_borders(own, size.x - (axis == 0 ? 1 : 0), step, places);
        for (const int x : borders) {
          const std::int64_t at = row * size.x + x;
          if (own[x] != 0 && own[x + step] != 0)
            cache.add(own[x], own[x + step], pass_key(heights[at], heights[at + step], at, axis));
        }
        if (axis == 0) count_runs(std::span(own, size.x), borders, lakes);
      }
    }
    cache.flush();
    lists[begin / grain] = found;
  };
  parallel_for(size.rows(), grain, piece, stop);
  return lists;
}

/// Boruvka's algorithm: every group of basins takes its lowest pass, until no passes are left between groups.
std::vector<PassKey> spanning_forest(PassLists lists, const Label* basins, Extent size, Label count,
                                     const Context& context) {
  std::vector<PassKey> forest;
  std::vector<Label> group_of(count + std::size_t{1});
  std::vector<Label> renumbered(count + std::size_t{1});
  std::iota(group_of.begin(), group_of.end(), 0);
  std::iota(renumbered.begin(), renumbered.end(), 0);
  for (std::size_t groups = group_of.size();;) {
    std::vector<PassKey> lowest(groups, no_pass);
    const auto offer = [&](std::int64_t list) {
      std::size_t kept = 0;
      for (const Pass& old : lists[list]) {
        const Pass pass{renumbered[old.a], renumbered[old.b], old.key};
        if (pass.a == pass.b) continue;
        atomic_min(lowest[pass.a], pass.key);
        atomic_min(lowest[pass.b], pass.key);
        lists[list][kept++] = pass;
      }
      lists[list].resize(kept);
    };
    parallel_each(std::ssize(lists), 1, offer, context.stop);

    // The group behind each one's pass; of two that take the same pass, the higher keeps to itself.
    std::vector<Label> partners(groups);
    const auto find_partners = [&](std::int64_t begin, std::int64_t end) {
      for (auto group = static_cast<Label>(begin); group < end; ++group) {
        partners[group] = group;
        if (lowest[group] == no_pass) continue;
        const Merge merge = merge_at(lowest[group], basins, size);
        const Label other = group_of[merge.a] + group_of[merge.b] - group;
        if (lowest[other] != lowest[group] || other > group) partners[group] = other;
      }
    };
    parallel_for(std::ssize(partners), 4096, find_partners, context.stop);
    DisjointSets sets(groups);
    const std::size_t before = forest.size();
    for (std::size_t group = 0; group < groups; ++group) {
      if (partners[group] == group) continue;
      sets.join(group, partners[group]);
      forest.push_back(lowest[group]);
    }
    if (forest.size() == before) return forest;
    std::tie(renumbered, groups) = std::move(sets).number();
    parallel_each(std::ssize(group_of), 16384,
                  [&](std::int64_t basin) { group_of[basin] = renumbered[group_of[basin]]; });
  }
}

}  // namespace

Scratch<Merge> cpu_join(const Image& relief, const Drainage& drainage, const Context& context) {
  const Label* basins = drainage.basins.samples<Label>().data();
  std::vector<Lake> lakes = drainage.lakes;
  std::vector<PassKey> forest = spanning_forest(find_passes(relief, basins, lakes, context.stop), basins, relief.size(),
                                                lakes.size() - 1, context);
  parallel_sort(forest);
  Scratch<Merge> merges(std::ssize(forest));
  parallel_each(merges.size(), 4096, [&](std::int64_t i) { merges[i] = merge_at(forest[i], basins, relief.size()); });
  DisjointSets sets(lakes.size());
  for (std::int64_t i = 0; i < merges.size(); ++i) {
    if (i % 65536 == 0) context.check();
    const Lake a = lakes[sets.find(merges[i].a)];
    const Lake b = lakes[sets.find(merges[i].b)];
    set_extinction(merges[i], a, b);
    lakes[sets.join(merges[i].a, merges[i].b)] = {smaller(a.floor, b.floor), a.size + b.size};
  }
  return merges;
}

}  // namespace tessera::watershed
