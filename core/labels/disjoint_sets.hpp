#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace tessera {

/// Union-find in which a set's root is its lowest member, whatever the order of joining.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parent_(count) { std::iota(parent_.begin(), parent_.end(), 0U); }

  std::uint32_t find(std::uint32_t member) {
    while (parent_[member] != member) {
      // Pointing at the grandparent halves the path for the next search.
      parent_[member] = parent_[parent_[member]];
      member = parent_[member];
    }
    return member;
  }

  /// Returns the root of the joined set.
  std::uint32_t join(std::uint32_t a, std::uint32_t b) {
    a = find(a);
    b = find(b);
    const std::uint32_t root = std::min(a, b);
    parent_[std::max(a, b)] = root;
    return root;
  }

  /// Numbers the sets from 0 in the order of their roots. Returns each member's number and the count of sets.
  std::pair<std::vector<std::uint32_t>, std::uint32_t> number() && {
    std::uint32_t count = 0;
    for (std::size_t i = 0; i < parent_.size(); ++i) parent_[i] = parent_[i] == i ? count++ : parent_[parent_[i]];
    return {std::move(parent_), count};
  }

 private:
  std::vector<std::uint32_t> parent_;
};

}  // namespace tessera
