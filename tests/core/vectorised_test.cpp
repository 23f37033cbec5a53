// Loops that are rearranged for speed must give the very bits of the plain ones.
#include <numeric>
#include <thread>

#include "core/base/error.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/registration/cpu_histogram.hpp"
#include "core/methods/registration/cpu_sweep.hpp"
#include "cuda/backends.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

std::vector<float> random_floats(std::int64_t count, double low, double high, Random& random) {
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return static_cast<float>(random.between(low, high)); });
  return values;
}

classify::Tree random_tree(int features, int classes, Random& random) {
  classify::Tree tree{{{}}, {}};
  int leaves = 0;
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    const auto count = static_cast<int>(tree.nodes.size());
    const bool splits = count < 200 && random.below(8) > 1;
    tree.nodes[i] = {splits ? random.below(features) : -1, static_cast<float>(random.below(9)),
                     splits ? count : leaves++};
    tree.nodes.resize(splits ? count + 2 : count);
  }
  tree.shares = random_floats(std::int64_t{leaves} * classes, 0, 1, random);
  return tree;
}

/// The winner and its share, by one descent after another.
std::pair<int, float> plain_vote(const classify::Ballot& ballot, int row) {
  std::vector<float> values;
  for (const int column : ballot.columns) values.push_back(static_cast<float>(ballot.measures.value({row, column, 0})));
  if (std::isnan(values[0])) return {-1, 0};
  std::vector<float> sums(ballot.classes);
  for (const classify::Tree& tree : ballot.forest) {
    for (int i = 0; i < ballot.classes; ++i) sums[i] += tree.shares[tree.leaf_for(values) * ballot.classes + i];
  }
  const auto best = std::ranges::max_element(sums);
  return {best - sums.begin(), *best / static_cast<float>(ballot.forest.size())};
}

}  // namespace

TEST_CASE("work that is prepared in parallel takes its turns in order, and a failure ends it") {
  std::vector<std::int64_t> turns;
  const auto run_up_to = [&](std::int64_t failing) {
    parallel_in_order(1000, 7, [&](std::int64_t begin, std::int64_t end) -> InTurn {
      if (begin >= failing) throw Error("no room");
      return [&turns, begin, end] {
        for (std::int64_t i = begin; i < end; ++i) turns.push_back(i);
      };
    });
  };
  run_up_to(1000);
  std::vector<std::int64_t> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(turns == expected);
  CHECK_THROWS_WITH(run_up_to(300), "no room");
}

TEST_CASE("the first of several pieces of work stays on the calling thread, which may have a GPU") {
  for (int again = 0; again < 200; ++again) {
    std::thread::id first;
    side_by_side({[&] { first = std::this_thread::get_id(); }, [] {}, [] {}});
    REQUIRE(first == std::this_thread::get_id());
  }
}

TEST_CASE("a sweep in vectors is that of each voxel") {
  const Extent size = GENERATE(from_range(awkward_sizes()), Extent{150, 37, 5});
  const int axis = GENERATE(0, 1, 2);
  const int components = 1 + size.x % 3;
  const compute::BandMatrix matrix =
      GENERATE_COPY(compute::gaussian(size[axis], 1.7, compute::Edge::zero, 2),
                    compute::cubic_spline(3 * size[axis], size[axis], 1.0 / 3), compute::first_moments(size[axis]));
  const compute::PackedTaps taps = matrix.packed();
  Random random(axis);
  const std::vector<float> input = random_floats(size.count() * components, -1, 1, random);
  registration::Sweep sweep{{taps.spans.data(), taps.weights.data()}, input.data(), nullptr, size, axis,
                            static_cast<int>(taps.spans.size()),      components};
  std::vector<float> expected(sweep.extent().count());
  std::vector<float> found(expected.size(), -7);
  sweep.to = expected.data();
  for (std::int64_t i = 0; i < std::ssize(expected); ++i) sweep(sweep.extent().voxel(i));
  sweep.to = found.data();
  registration::sweep_on_cpu(sweep, {});
  CHECK((found == expected));
}

TEST_CASE("a warp and its histogram in vectors are those of each voxel") {
  const Extent size = GENERATE(from_range(awkward_sizes()), Extent{300, 9, 4});
  const bool is_plain = GENERATE(true, false);
  constexpr int bins = 24;
  Random random(size.x);
  std::vector<std::vector<float>> rooms;
  const auto volume = [&](double low, double high, int components = 1) {
    return registration::Volume{rooms.emplace_back(random_floats(size.count() * components, low, high, random)).data(),
                                size};
  };
  const auto unless_plain = [&](registration::Volume given) { return is_plain ? registration::Volume() : given; };
  // In a plain image whole stretches fall into one bin.
  const double most = is_plain ? 0.01 : 1;
  const registration::Mapping mapping{{unless_plain(volume(-3, 3, 3)).data, size, {1, 0.5F, size.z > 1 ? 1.0F : 0}},
                                      {{0.9F, 0.01F, 0}, {-0.1F, 1, 0}, {0, 0, 1}, {-0.7F, 0.3F, 0}}};
  registration::Warp warp{
      mapping,      volume(0, most), unless_plain(volume(0, 1)), volume(0, most), unless_plain(volume(0.7, 1)),
      volume(0, 1), volume(0, 1)};
  registration::Counts expected{};
  for (std::int64_t i = 0; i < size.count(); ++i) {
    const int squares =
        count_pair(warp(size.voxel(i)), bins, [&](int place, int amount) { expected.at(place) += amount; });
    expected[registration::squares_place] += squares;
  }
  const registration::Warp plain = warp;
  warp.warped = volume(0, 1);
  warp.weights = volume(0, 1);
  registration::Counts found{};
  warp_and_count(warp, size, 0, size.rows(), bins, found);
  CHECK((found == expected));
  CHECK(std::equal(warp.warped.data, warp.warped.data + size.count(), plain.warped.data));
  CHECK(std::equal(warp.weights.data, warp.weights.data + size.count(), plain.weights.data));
}

TEMPLATE_TEST_CASE("a forest's votes on many rows at once are those on each", "", OnCpu, OnGpu) {
  const classify::Voter on_gpu = TESSERA_GPU_BACKEND(forest_voter);
  const classify::Voter voter = TestType::device() == DeviceChoice::gpu ? on_gpu : classify::vote_on_cpu;
  const int classes = GENERATE(2, 8, 9, 40);
  const int rows = GENERATE(1, 1003);
  Random random(classes);
  classify::Forest forest(13);
  std::ranges::generate(forest, [&] { return random_tree(3, classes, random); });
  const Image measures =
      image_of(SampleType::float32, {rows, 5, 1}, [&](Voxel) { return random.below(20) == 0 ? NAN : random.below(9); });
  const classify::Ballot ballot{forest, classes, measures, {4, 0, 2}};
  Context context = usual_context();
  std::vector<std::pair<int, float>> found;
  for (const auto [winner, share] : voter(ballot, context)) found.emplace_back(winner, share);
  std::vector<std::pair<int, float>> expected(rows);
  for (int row = 0; row < rows; ++row) expected[row] = plain_vote(ballot, row);
  CHECK((found == expected));
}

}  // namespace tessera::test
