#include "core/methods/classify/voting.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/cpu/parallel.hpp"

namespace tessera::classify {

namespace {

/// So many rows go down a tree together, which hides the wait for each next node.
constexpr int rows_abreast = 8;

/// A tree that is descended without branches: no value is under a leaf's threshold, which leads back to the leaf.
struct Descent {
  struct Step {
    int feature;
    float threshold;
    int higher;  ///< The step for values that are not under the threshold, which follows that for the others.
  };
  std::vector<Step> steps;

  explicit Descent(const Tree& tree) {
    for (int place = 0; const Tree::Node& node : tree.nodes) {
      steps.push_back(node.feature < 0 ? Step{0, -INFINITY, place} : Step{node.feature, node.threshold, node.next + 1});
      ++place;
    }
  }

  /// The nodes that `rows_abreast` rows, which follow one another, end at.
  std::array<int, rows_abreast> ends_of(const float* rows, int features) const {
    std::array<int, rows_abreast> at{};
    for (int moved = 1; moved != 0;) {
      moved = 0;
#pragma GCC unroll 8
      for (int i = 0; i < rows_abreast; ++i) {
        const Step& step = steps[at[i]];
        const int next = step.higher - static_cast<int>(rows[i * features + step.feature] < step.threshold);
        moved |= next ^ at[i];
        at[i] = next;
      }
    }
    return at;
  }
};

void vote_on_some(const Ballot& ballot, const std::vector<Descent>& descents, std::span<const std::size_t> rows,
                  Vote* votes) {
  const auto features = static_cast<int>(ballot.columns.size());
  const std::size_t classes = ballot.classes;
  const std::size_t padded = ceil_div<std::size_t>(rows.size(), rows_abreast) * rows_abreast;
  std::vector<float> values(padded * features);
  for (int feature = 0; feature < features; ++feature) {
    const float* column =
        &ballot.measures.samples<float>()[ballot.measures.size().offset({0, ballot.columns[feature]})];
    for (std::size_t i = 0; i < rows.size(); ++i) values[i * features + feature] = column[rows[i]];
  }

  std::vector<float> sums(padded * classes);
  // One tree for all rows, so that it stays in the cache.
  for (std::size_t number = 0; number < descents.size(); ++number) {
    const Tree& tree = ballot.forest[number];
    float* sum = sums.data();
    for (std::size_t first = 0; first < padded; first += rows_abreast) {
      for (const int end : descents[number].ends_of(&values[first * features], features)) {
        for (const float share : std::span(&tree.shares[classes * tree.nodes[end].next], classes)) *sum++ += share;
      }
    }
  }

  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!has_value(values[i * features])) continue;
    const auto own = std::span(sums).subspan(i * classes, classes);
    const auto best = std::ranges::max_element(own);
    votes[i] = {static_cast<int>(best - own.begin()), std::min(1.0F, *best / static_cast<float>(descents.size()))};
  }
}

}  // namespace

std::vector<Vote> votes_on_rows(const Ballot& ballot, std::span<const std::size_t> rows, const std::stop_token& stop) {
  const std::vector<Descent> descents(ballot.forest.begin(), ballot.forest.end());
  std::vector<Vote> votes(rows.size());
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    vote_on_some(ballot, descents, rows.subspan(begin, end - begin), &votes[begin]);
  };
  parallel_for(std::ssize(rows), 512, piece, stop);
  return votes;
}

std::vector<Vote> vote_on_cpu(const Ballot& ballot, Context& context) {
  std::vector<std::size_t> rows(ballot.measures.size().x);
  std::iota(rows.begin(), rows.end(), 0);
  return votes_on_rows(ballot, rows, context.stop);
}

}  // namespace tessera::classify
