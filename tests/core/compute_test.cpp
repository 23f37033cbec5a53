#include "core/compute/connected_components.hpp"
#include "core/compute/convolution.hpp"
#include "core/compute/reductions.hpp"
#include "core/task/cpu_loops.hpp"
#include "tests/reference/neighbours.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

namespace {

using Bits = std::vector<std::uint8_t>;

Bits random_set(Extent size, int seed) {
  Bits bits;
  for (const double level : values_of(random_patches(size, 5, 1 + seed % 3, seed)))
    bits.push_back(level < 1 + seed % 4 ? 1 : 0);
  return bits;
}

/// The offset of each piece's first voxel, by a plain flood.
std::vector<std::uint32_t> flooded_pieces(const Bits& bits, Extent size, int cut_axis) {
  std::vector<std::uint32_t> pieces(bits.size(), compute::no_component);
  for (std::uint32_t first = 0; first < bits.size(); ++first) {
    for (std::vector<std::int64_t> waiting{first}; !waiting.empty();) {
      const std::int64_t here = waiting.back();
      waiting.pop_back();
      if (bits[here] == 0 || pieces[here] != compute::no_component) continue;
      pieces[here] = first;
      for (const std::int64_t next : reference::neighbours(size, here)) {
        if (cut_axis < 0 || size.voxel(next)[cut_axis] == size.voxel(here)[cut_axis]) waiting.push_back(next);
      }
    }
  }
  return pieces;
}

}  // namespace

TEST_CASE("distances and pieces match plain searches") {
  const int seed = GENERATE(range(0, 12));
  Random random(seed);
  const Extent size{3 + random.below(14), 1 + random.below(12), 1 + random.below(9)};
  const Vec3 spacing{random.between(0.5, 2), random.between(0.5, 2), random.between(1, 4)};
  const double reach = random.between(0.5, 6);
  Bits bits = random_set(size, seed);
  const compute::MaskView set{bits.data(), size};
  Context context;
  compute::CpuLoops loops(context);
  CAPTURE(seed);

  Bits grown(bits.size());
  Bits shrunk = bits;
  for (std::int64_t a = 0; a < size.count(); ++a) {
    for (std::int64_t b = 0; b < size.count(); ++b) {
      const Vec3 step = centre_of(size.voxel(a)) - centre_of(size.voxel(b));
      if (length({step.x * spacing.x, step.y * spacing.y, step.z * spacing.z}) > reach) continue;
      grown[a] |= bits[b];
      shrunk[a] &= bits[b];
    }
  }
  CHECK(read_back<std::uint8_t>(loops, dilated(loops, set, spacing, reach)) == grown);
  CHECK(read_back<std::uint8_t>(loops, eroded(loops, set, spacing, reach)) == shrunk);
  CHECK(count(loops, set) == std::ranges::count(bits, 1));
  for (int cut_axis = -1; cut_axis < 3; ++cut_axis)
    CHECK(read_back<std::uint32_t>(loops, connected_components(loops, set, cut_axis)) ==
          flooded_pieces(bits, size, cut_axis));
}

TEST_CASE("a blur along one axis matches a plain sum, with the border repeated") {
  const int seed = GENERATE(range(0, 12));
  Random random(seed);
  const Extent size{1 + random.below(90), 1 + random.below(20), 1 + random.below(12)};
  const int axis = seed % 3;
  const std::vector<float> table = compute::half_gaussian<float>(random.between(0.3, 4));
  const int radius = static_cast<int>(table.size()) - 1;
  std::vector<float> values(size.count());
  for (float& value : values) value = static_cast<float>(random.between(0, 1));
  Context context;
  compute::CpuLoops loops(context);
  const compute::VolumeView<float> cells{values.data(), size};
  const auto found = read_back<float>(loops, filter_axis(loops, cells, axis, compute::AxisFilter::convolution, table));

  double worst = 0;
  for (std::int64_t i = 0; i < size.count(); ++i) {
    double sum = 0;
    for (int step = -radius; step <= radius; ++step) {
      Voxel at = size.voxel(i);
      at[axis] = std::clamp(at[axis] + step, 0, size[axis] - 1);
      sum += table[std::abs(step)] * values[size.offset(at)];
    }
    worst = std::max(worst, std::abs(found[i] - sum));
  }
  CAPTURE(seed);
  CHECK(worst < 1e-5);
}

}  // namespace tessera::test
