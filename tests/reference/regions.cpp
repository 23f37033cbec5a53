#include "tests/reference/regions.hpp"

#include <algorithm>
#include <climits>
#include <map>

#include "tests/reference/neighbours.hpp"

namespace tessera::reference {
namespace {

using Flags = std::vector<bool>;

/// Erosion if `all`, and dilation otherwise.
Flags morph(Flags set, Extent size, bool all, int times) {
  for (int i = 0; i < times; ++i) {
    const Flags before = set;
    for (std::int64_t k = 0; k < size.count(); ++k) {
      for (const std::int64_t r : neighbours(size, k)) set[k] = all ? set[k] && before[r] : set[k] || before[r];
    }
  }
  return set;
}

constexpr int nobody = INT_MAX;

/// `owner` holds indices of seeds, which are in order of precedence.
void sweep(std::vector<int>& owner, Flags moving, const std::vector<Flags>& allowed, Extent size, int steps) {
  for (int step = 0; step < steps && std::ranges::count(moving, true) > 0; ++step) {
    std::vector<int> next = owner;
    for (std::int64_t k = 0; k < size.count(); ++k) {
      if (!moving[k]) continue;
      for (const std::int64_t r : neighbours(size, k)) {
        if (owner[r] == nobody && allowed[owner[k]][r]) next[r] = std::min(next[r], owner[k]);
      }
    }
    for (std::int64_t k = 0; k < size.count(); ++k) moving[k] = next[k] != owner[k];
    owner = next;
  }
}

}  // namespace

std::vector<double> grow(const std::vector<double>& image, Extent size, const grow::Params& params) {
  std::vector<Seed> seeds = params.seeds;
  std::ranges::stable_sort(seeds, {}, &Seed::label);
  std::vector<Flags> whole;
  std::vector<Flags> core;
  std::vector<Flags> thin;
  for (const Seed& seed : seeds) {
    Flags& inside = whole.emplace_back();
    for (const double value : image) inside.push_back(value >= seed.range->low && value <= seed.range->high);
    core.push_back(morph(inside, size, true, params.erosion));
    Flags& lost = thin.emplace_back(morph(core.back(), size, false, params.erosion));
    for (std::size_t k = 0; k < image.size(); ++k) lost[k] = inside[k] && !lost[k];
  }
  std::vector<int> owner(image.size(), nobody);
  const auto stage = [&](bool thin_seeds) {
    Flags moving(image.size());
    for (int i = 0; i < std::ssize(seeds); ++i) {
      std::int64_t start = size.offset(seeds[i].at);
      if (thin[i][start] != thin_seeds) continue;
      for (std::int64_t k = 0, nearest = INT_MAX; k < size.count() && !thin_seeds; ++k) {
        const Voxel at = size.voxel(k);
        const Voxel from = seeds[i].at;
        const int distance = std::abs(at.x - from.x) + std::abs(at.y - from.y) + std::abs(at.z - from.z);
        if (core[i][k] && distance < nearest) std::tie(nearest, start) = std::pair(distance, k);
      }
      if (owner[start] != nobody) continue;
      owner[start] = i;
      moving[start] = true;
    }
    sweep(owner, moving, thin_seeds ? thin : core, size, params.steps.value_or(INT_MAX));
  };
  stage(false);
  Flags claimed;
  for (const int seed : owner) claimed.push_back(seed != nobody);
  sweep(owner, claimed, whole, size, params.erosion);
  stage(true);
  std::vector<double> labels;
  for (const int seed : owner) labels.push_back(seed == nobody ? 0 : *seeds[seed].label);
  return labels;
}

std::vector<double> basins(const std::vector<double>& relief, Extent size) {
  std::vector<std::int64_t> next(relief.size(), -1);
  for (std::int64_t k = 0; k < size.count(); ++k) {
    for (const std::int64_t r : neighbours(size, k)) {
      if (relief[r] < relief[next[k] < 0 ? k : next[k]]) next[k] = r;
    }
  }
  for (std::vector<std::int64_t> before; before != next;) {
    before = next;
    for (std::int64_t k = 0; k < size.count(); ++k) {
      if (before[k] >= 0) continue;
      for (const std::int64_t r : neighbours(size, k)) {
        if (next[k] < 0 && relief[r] == relief[k] && before[r] >= 0) next[k] = r;
      }
    }
  }
  std::vector<double> labels(relief.size());
  double count = 0;
  for (std::int64_t k = 0; k < size.count(); ++k) {
    if (next[k] >= 0 || labels[k] > 0 || std::isnan(relief[k])) continue;
    labels[k] = ++count;
    for (std::vector stack{k}; !stack.empty();) {
      const std::int64_t from = stack.back();
      stack.pop_back();
      for (const std::int64_t r : neighbours(size, from)) {
        if (relief[r] == relief[k] && labels[r] == 0) labels[stack.emplace_back(r)] = count;
      }
    }
  }
  for (std::int64_t k = 0; k < size.count(); ++k) {
    std::int64_t end = k;
    while (next[end] >= 0) end = next[end];
    labels[k] = labels[end];
  }
  return labels;
}

std::vector<Joining> joinings(const std::vector<double>& relief, const std::vector<double>& basins, Extent size) {
  struct Lake {
    double floor = HUGE_VAL, size = 0, flows_into = 0;
  };
  std::map<double, Lake> lakes;
  std::vector<std::tuple<double, std::int64_t, std::int64_t>> passes;
  for (std::int64_t k = 0; k < size.count(); ++k) {
    if (basins[k] == 0) continue;
    lakes[basins[k]] = {std::min(lakes[basins[k]].floor, relief[k]), lakes[basins[k]].size + 1};
    for (const std::int64_t r : neighbours(size, k)) {
      if (r > k && basins[r] != 0) passes.emplace_back(std::max(relief[k], relief[r]), k, r);
    }
  }
  std::ranges::sort(passes);
  const auto lake_of = [&](std::int64_t k) {
    double basin = basins[k];
    while (lakes[basin].flows_into != 0) basin = lakes[basin].flows_into;
    return basin;
  };
  std::vector<Joining> result;
  for (const auto& [pass, k, r] : passes) {
    double large = lake_of(k);
    double small = lake_of(r);
    if (large == small) continue;
    if (lakes[large].size < lakes[small].size) std::swap(large, small);
    result.push_back({pass, pass - std::max(lakes[large].floor, lakes[small].floor), lakes[small].size});
    lakes[large] = {std::min(lakes[large].floor, lakes[small].floor), lakes[large].size + lakes[small].size};
    lakes[small].flows_into = large;
  }
  return result;
}

}  // namespace tessera::reference
