// Work on runs of voxels, against loops over every voxel.
#include "core/labels/components.hpp"
#include "core/labels/grouped_runs.hpp"
#include "core/labels/sparse_labels.hpp"
#include "core/methods/tidy/holes.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("the runs of each label are its voxels, in order, whether labels are few or far apart") {
  const Extent size = GENERATE(from_range(awkward_sizes()), Extent{700, 300, 1});
  const int step = GENERATE(1, 50'000'000);
  const SampleType type = step == 1 ? GENERATE(SampleType::uint8, SampleType::uint16) : SampleType::uint32;
  const Image patches = random_patches(size, 40, 1 + size.x % 11, size.x);
  const Image labels = image_of(type, size, [&](Voxel at) { return patches.value(at) * step; });
  std::map<Label, std::vector<std::int64_t>> expected;
  for (std::int64_t i = 0; const double label : values_of(labels)) expected[static_cast<Label>(label)].push_back(i++);
  expected.erase(0);

  const GroupedRuns grouped(labels);
  std::map<Label, std::vector<std::int64_t>> found;
  RunPlaces places(size);
  bool within_rows = true;
  for (std::size_t i = 0; i < grouped.labels().size(); ++i) {
    for (const LabelRun& run : grouped.runs(i)) {
      const Voxel at = places.of(run);
      within_rows = within_rows && at == size.voxel(run.first) && at.x + run.count <= size.x;
      for (int j = 0; j < run.count; ++j) found[grouped.labels()[i]].push_back(run.first + j);
    }
  }
  CHECK(std::ranges::is_sorted(grouped.labels()));
  CHECK((within_rows && found == expected));
}

TEST_CASE("runs in any order make their image again, whether they are few or many") {
  const SampleType type = GENERATE(SampleType::uint8, SampleType::uint16, SampleType::uint32);
  const int one_in = GENERATE(2, 30, 1'000'000);
  Random random(one_in);
  const Image labels = image_of(type, {61, 40, 7}, [&](Voxel at) { return random.below(one_in) == 0 ? 1 + at.z : 0; });
  Runs runs = runs_of(labels);
  std::ranges::reverse(runs);
  SparseLabels again(type, labels);
  for (const LabelRun& run : runs) again.add(run);
  const Image made = std::move(again).image();
  CHECK((same_grid(made, labels) && std::ranges::equal(made.bytes(), labels.bytes())));
}

TEST_CASE("the holes between runs are the cavities of their voxels") {
  const Extent size = GENERATE(from_range(awkward_sizes()), Extent{1, 20, 20}, Extent{20, 1, 20}, Extent{1, 1, 40});
  const int seed = GENERATE(range(0, 4));
  Random random(seed);
  const Image set = image_of(SampleType::uint8, size, [&](Voxel) { return random.below(3 + seed) != 0; });
  const Box whole{{}, size};
  Image filled = set;
  paint_runs(filled, tidy::holes_in(runs_of(set), size, false));
  CHECK((bits_of(runs_of(filled), whole, size) == fill_cavities(bits_of(runs_of(set), whole, size))));

  Image by_slice = set;
  paint_runs(by_slice, tidy::holes_in(runs_of(set), size, true));
  for (int z = 0; z < size.z && size.x * size.y > 1; ++z) {
    const Box slice{{0, 0, z}, {size.x, size.y, 1}};
    const auto bits_in = [&](const Image& image) { return bits_of(clipped(runs_of(image), slice, size), slice, size); };
    CHECK((bits_in(by_slice) == fill_cavities(bits_in(set))));
  }
}

}  // namespace tessera::test
