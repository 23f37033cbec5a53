// A random forest (Breiman 2001) whose trees are grown by XGBoost.
//
// XGBoost grows trees for one number quickly, and for a vector of classes slowly. So each tree is grown on a random
// number for each class, and its leaves are then given the shares of the classes that reach them (Joly et al. 2014).
#pragma once

#include <span>
#include <vector>

#include "core/task/context.hpp"

namespace tessera::classify {

/// Rows of features to learn from.
struct Examples {
  int features = 0, classes = 0;
  std::vector<float> values{};   ///< By row.
  std::vector<int> class_of{};   ///< From 0.
  std::vector<float> weights{};  ///< No leaf is left with less than 3 in all.

  std::size_t size() const { return class_of.size(); }
  std::span<const float> row(std::size_t index) const { return std::span(values).subspan(index * features, features); }
};

struct Tree {
  struct Node {
    int feature = -1;  ///< -1 for a leaf.
    float threshold = 0;
    int next = 0;  ///< The node for lower values, which that for the others follows; for a leaf, its number.
  };

  std::vector<Node> nodes;    ///< A node's children come after it.
  std::vector<float> shares;  ///< By leaf and then by class.

  int leaf_for(std::span<const float> row) const {
    const Node* node = nodes.data();
    while (node->feature >= 0) node = &nodes[node->next + (row[node->feature] < node->threshold ? 0 : 1)];
    return node->next;
  }
};

using Forest = std::vector<Tree>;

/// The same examples give the same forest, for any number of threads.
Forest grow_forest(const Examples& examples, int trees, Context& context);

}  // namespace tessera::classify
