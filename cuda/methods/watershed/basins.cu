#include <climits>

#include "cuda/labels/frontier.cuh"
#include "cuda/methods/watershed/stages.cuh"
#include "cuda/runtime/algorithms.hpp"

namespace tessera::gpu {
namespace {

using namespace watershed;

/// Marks a value as the offset of a voxel further downhill, and not yet a basin.
constexpr U32 downhill = 1U << 31;

void find_drains(Extent size, const float* relief, std::uint8_t* drains) {
  for_each_voxel(size, [=] __device__(Voxel at) {
    Around around;
    read_around(size, at, [&](std::int64_t i) { return relief[i]; }, around);
    drains[size.offset(at)] = drain_of(relief[size.offset(at)], around);
  });
}

/// A voxel's note is the face that it drains through.
struct EnterPlateau {
  const std::uint8_t* drains;

  __device__ U32 operator()(Voxel /*to*/, std::int64_t offset, int face, U32 /*note*/) const {
    return drains[offset] >= flat ? opposite_face(face) : unclaimed;
  }
};

/// Searches inwards from the exits. What is still flat afterwards is a minimum.
void drain_plateaus(Extent size, std::uint8_t* drains, const Context& context) {
  Frontier frontier(size);
  const Claims all = frontier.claims();
  for_each_index(size.count(), [=] __device__(std::int64_t i) {
    if (drains[i] <= flat) return;
    TESSERA_UNROLL
    for (int face = 0; face < face_count; ++face) {
      if ((drains[i] >> face & 1) != 0 && drains[i + face_step(size, face)] < face_count) return all.start_at(i, face);
    }
  });
  frontier.search(INT_MAX, EnterPlateau{drains}, context);
  for_each_index(frontier.claimed(),
                 [=] __device__(std::int64_t i) { drains[all.queue[i]] = all.claims[all.queue[i]] & note_mask; });
}

/// Numbers the minima by their first voxel. Leaves each of their voxels with its basin, or with a voxel that leads
/// there.
void label_minima(BitGrid grid, const float* relief, const std::uint8_t* drains, Basins& basins) {
  const DeviceArray<U32> bit_array(grid.words());
  const DeviceArray<U32> number_array(grid.words() + 1);
  const DeviceArray<U32> parent_array(grid.size.count());
  U32* bits = bit_array.data();
  U32* numbers = number_array.data();
  U32* parents = parent_array.data();
  pack_bits(grid, bits, [=] __device__(std::int64_t i) { return drains[i] >= flat; });
  const AtomicUnionFind sets{parents};
  join_components(grid, bits, sets);
  for_each_index(grid.words() + 1, [=] __device__(std::int64_t word) {
    U32 roots = 0;
    for (U32 starts = word < grid.words() ? run_starts(bits[word]) : 0; starts != 0; starts &= starts - 1) {
      const U32 start = grid.size.offset(grid.first_voxel(word)) + lowest_bit(starts);
      const U32 root = sets.find(start);
      if (root == start) ++roots;
    }
    numbers[word] = roots;
  });
  exclusive_sum(numbers, grid.words() + 1);
  basins.count = number_array.read(grid.words());
  basins.lakes = DeviceArray<Lake>(basins.count + std::int64_t{1});
  basins.lakes.fill_bytes(0);

  Label* labels = basins.of_voxel.data();
  for_each_voxel(grid.size, [=] __device__(Voxel at) {
    const U32 here = grid.size.offset(at);
    const std::uint8_t drain = drains[here];
    if (drain >= flat) {
      labels[here] = downhill | sets.find(here - at.x % 32 + run_start(bits[grid.word_of(at)], at.x % 32));
    } else {
      labels[here] = drain == dry ? 0 : downhill | (here + face_step(grid.size, drain));
    }
  });
  for_each_index(grid.words(), [=, lakes = basins.lakes.data()] __device__(std::int64_t word) {
    Label basin = numbers[word];
    for (U32 starts = run_starts(bits[word]); basin < numbers[word + 1]; starts &= starts - 1) {
      const U32 start = grid.size.offset(grid.first_voxel(word)) + lowest_bit(starts);
      if (parents[start] != start) continue;
      labels[start] = ++basin;
      lakes[basin].floor = relief[start];
    }
  });
}

/// Every thread shortens its own pointer as it goes, which others then use, so long paths take few steps.
void follow_drains(std::int64_t count, Label* labels, Lake* lakes) {
  for_each_index(ceil_div<std::int64_t>(count, warp_size) * warp_size, [=] __device__(std::int64_t i) {
    Label label = i < count ? labels[i] : 0;
    while (label >= downhill) {
      label = atomic_load(labels[label - downhill]);
      labels[i] = label;
    }
    const U32 same = __match_any_sync(whole_warp, label);
    if (label != 0 && lane() == lowest_bit(same)) atomicAdd(&lakes[label].size, __popc(same));
  });
}

}  // namespace

Basins find_basins(Extent size, const float* relief, const Context& context) {
  const DeviceArray<std::uint8_t> drains(size.count());
  find_drains(size, relief, drains.data());
  drain_plateaus(size, drains.data(), context);
  Basins basins;
  basins.of_voxel = DeviceArray<Label>(size.count());
  label_minima(BitGrid(size), relief, drains.data(), basins);
  follow_drains(size.count(), basins.of_voxel.data(), basins.lakes.data());
  return basins;
}

}  // namespace tessera::gpu
