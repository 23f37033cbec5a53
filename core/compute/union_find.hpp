// Union-find in which a set's root is its lowest member, whatever the order of joining.
#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include "core/compute/atomics.hpp"

namespace tessera {

/// Over parents that are kept elsewhere. If `Shared`, any number of threads may use it at once, on either device.
template <bool Shared>
struct UnionFind {
  static constexpr std::uint32_t none = ~0U;

  std::uint32_t* parents;
  int stride = 1;  ///< In words, for parents that are members of larger records.

  TESSERA_HD std::uint32_t find(std::uint32_t member) const {
    for (std::uint32_t parent = read(member); parent != member;) {
      // Pointing at the grandparent shortens the path for the next search.
      const std::uint32_t above = read(parent);
      if (above != parent) write(member, above);
      member = parent;
      parent = above;
    }
    return member;
  }

  /// Returns the root that this call hung under another, or `none` if both were in one set already.
  TESSERA_HD std::uint32_t join(std::uint32_t a, std::uint32_t b) const {
    while (true) {
      a = find(a);
      b = find(b);
      if (a == b) return none;
      const std::uint32_t high = a < b ? b : a;
      if (hang(high, a < b ? a : b)) return high;
    }
  }

 private:
  TESSERA_HD std::uint32_t& parent_of(std::uint32_t member) const { return parents[std::int64_t{member} * stride]; }

  TESSERA_HD std::uint32_t read(std::uint32_t member) const {
    return Shared ? atomic_load(parent_of(member)) : parent_of(member);
  }

  TESSERA_HD void write(std::uint32_t member, std::uint32_t parent) const {
    if (Shared) return atomic_store(parent_of(member), parent);
    parent_of(member) = parent;
  }

  /// Fails if another thread has hung that root meanwhile.
  TESSERA_HD bool hang(std::uint32_t root, std::uint32_t under) const {
    if (Shared) return atomic_cas(parent_of(root), root, under) == root;
    parent_of(root) = under;
    return true;
  }
};

using AtomicUnionFind = UnionFind<true>;

/// The same with its own parents, for one thread.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0U); }

  std::uint32_t find(std::uint32_t member) { return sets().find(member); }

  /// Returns the root of the joined set.
  std::uint32_t join(std::uint32_t a, std::uint32_t b) {
    const std::uint32_t hung = sets().join(a, b);
    return hung == UnionFind<false>::none ? find(a) : parents_[hung];
  }

  /// Numbers the sets from 0 in the order of their roots. Returns each member's number and the count of sets.
  std::pair<std::vector<std::uint32_t>, std::uint32_t> number() && {
    std::uint32_t count = 0;
    for (std::size_t i = 0; i < parents_.size(); ++i) parents_[i] = parents_[i] == i ? count++ : parents_[parents_[i]];
    return {std::move(parents_), count};
  }

 private:
  UnionFind<false> sets() { return {parents_.data()}; }

  std::vector<std::uint32_t> parents_;
};

}  // namespace tessera
