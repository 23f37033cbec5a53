#include "cuda/backends.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {

namespace {

using classify::Tree;
using classify::Vote;

/// The sums of so many classes stay in registers. With more, the trees are descended again.
constexpr int classes_at_once = 8;

/// All trees in one array. A node's feature is a measure, and its `next` counts in `nodes`, or for a leaf in `shares`.
struct PackedForest {
  const Tree::Node* nodes;
  const int* roots;
  const float* shares;
  int trees, classes;
};

__global__ void vote_kernel(PackedForest forest, const float* measures, std::int64_t rows, int first_measure,
                            Vote* votes) {
  const std::int64_t row = thread_index();
  if (row >= rows) return;
  Vote best;
  for (int first = 0; first < forest.classes; first += classes_at_once) {
    float sums[classes_at_once] = {};
    for (int tree = 0; tree < forest.trees; ++tree) {
      Tree::Node node = forest.nodes[forest.roots[tree]];
      while (node.feature >= 0)
        node = forest.nodes[node.next + (measures[node.feature * rows + row] < node.threshold ? 0 : 1)];
#pragma unroll
      for (int i = 0; i < classes_at_once; ++i) {
        if (first + i < forest.classes) sums[i] += forest.shares[node.next + first + i];
      }
    }
#pragma unroll
    for (int i = 0; i < classes_at_once; ++i) {
      if (first + i < forest.classes && (best.winner < 0 || sums[i] > best.share)) best = {first + i, sums[i]};
    }
  }
  best.share = smaller(1, best.share / static_cast<float>(forest.trees));
  votes[row] = has_value(measures[first_measure * rows + row]) ? best : Vote();
}

}  // namespace

std::vector<Vote> forest_voter(const classify::Ballot& ballot, Context& context) {
  std::vector<Tree::Node> nodes;
  std::vector<int> roots;
  std::vector<float> shares;
  for (const Tree& tree : ballot.forest) {
    roots.push_back(static_cast<int>(nodes.size()));
    for (const auto [feature, threshold, next] : tree.nodes) {
      nodes.push_back(feature < 0 ? Tree::Node{-1, 0, static_cast<int>(shares.size()) + next * ballot.classes}
                                  : Tree::Node{ballot.columns[feature], threshold, roots.back() + next});
    }
    shares.insert(shares.end(), tree.shares.begin(), tree.shares.end());
  }

  Session session(context);
  const auto* measures = static_cast<const float*>(session.upload(ballot.measures).data);
  const DeviceArray<Tree::Node> nodes_on_gpu(nodes);
  const DeviceArray<int> roots_on_gpu(roots);
  const DeviceArray<float> shares_on_gpu(shares);
  const DeviceArray<Vote> votes(ballot.measures.size().x);
  const PackedForest forest{nodes_on_gpu.data(), roots_on_gpu.data(), shares_on_gpu.data(),
                            static_cast<int>(roots.size()), ballot.classes};
  launch(vote_kernel, blocks_for(votes.size()), block_size, forest, measures, votes.size(), ballot.columns.at(0),
         votes.data());
  return votes.read_all();
}

}  // namespace tessera::gpu
