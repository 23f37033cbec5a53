#include "core/methods/recist/pairing.hpp"

#include <numbers>
#include <set>
#include <utility>

#include "core/image/chain.hpp"

namespace tessera::recist {
namespace {

/// How much of a gap two lesions may leave between them and still be one, since no registration is exact.
constexpr double slack_mm = 5;

/// Lesions by their places in `Lesions::all`: one of the first visit, and one of the second.
using Pair = std::pair<std::size_t, std::size_t>;

/// The centres of a thousand or two of a lesion's voxels, or of all.
std::vector<Vec3> points_in(const Lesion& lesion, const Image& grid) {
  const std::int64_t stride = std::max<std::int64_t>(1, voxels_in(lesion.runs) / 1000);
  std::vector<Vec3> points;
  std::int64_t next = 0;
  for (const LabelRun& run : lesion.runs) {
    for (; next < run.count; next += stride)
      points.push_back(grid.geometry().to_world(centre_of(grid.size().voxel(run.first + next))));
    next -= run.count;
  }
  return points;
}

/// The lesions of one visit, seen from the other.
struct Carried {
  std::vector<Vec3> own_centres, centres;
  std::vector<bool> is_scanned;  ///< Whether the other scan has data there.
  /// By the lesion and then one of the other visit: the volume that they share, in mL.
  std::map<Pair, double> overlaps;

  Carried(const Lesions& own, const Chain& chain, const Lesions& other, const Image& other_scan) {
    const Image numbers = other.numbered().image;
    for (std::size_t i = 0; i < own.all.size(); ++i) {
      const std::vector<Vec3> points = points_in(own.all[i], own.grid);
      const double share = 1.0 / static_cast<double>(points.size());
      Vec3 centre;
      for (const Vec3& point : points) {
        centre = centre + point * share;
        const auto there = voxel_at(numbers, chain(point));
        if (const auto number = there ? static_cast<std::size_t>(numbers.value(*there)) : 0; number > 0)
          overlaps[{i, number - 1}] += share * own.all[i].calipers.lesion.value().volume_ml;
      }
      own_centres.push_back(centre);
      centres.push_back(chain(centre));
      const auto there = voxel_at(other_scan, centres.back());
      is_scanned.push_back(there && has_value(other_scan.view().at(other_scan.size().offset(*there))));
    }
  }
};

double radius_of(const Lesion& lesion) {
  return std::cbrt(750 * lesion.calipers.lesion.value().volume_ml / std::numbers::pi);
}

/// Which lesion of the first visit each of the second continues, and the fate of each of the first.
struct Matching {
  std::vector<std::optional<std::size_t>> origins;
  std::vector<Fate> fates;

  /// Takes the pairs of which neither is taken, from the lowest cost.
  void take_free(std::vector<std::pair<double, Pair>> ranked, Fate fate) {
    std::ranges::sort(ranked);
    for (const auto& [cost, pair] : ranked) {
      if (fates[pair.first] != Fate::gone || origins[pair.second]) continue;
      origins[pair.second] = pair.first;
      fates[pair.first] = fate;
    }
  }
};

Matching match(const Lesions& first, const Lesions& second, const Carried& forward, const Carried& backward) {
  std::map<Pair, double> shared = forward.overlaps;
  for (const auto& [pair, volume] : backward.overlaps) shared[{pair.second, pair.first}] += volume;
  std::vector<std::pair<double, Pair>> overlapping;
  for (const auto& [pair, volume] : shared) overlapping.emplace_back(-volume, pair);
  std::ranges::sort(overlapping);
  Matching matching{decltype(Matching::origins)(second.all.size()), std::vector(first.all.size(), Fate::gone)};
  matching.take_free(overlapping, Fate::paired);
  // What still overlaps has split from a lesion that is paired, or has merged into one.
  for (const auto& [cost, pair] : overlapping) {
    if (!matching.origins[pair.second]) matching.origins[pair.second] = pair.first;
    if (matching.fates[pair.first] != Fate::gone) continue;
    matching.fates[pair.first] = Fate::merged;
    matching.fates[matching.origins[pair.second].value()] = Fate::merged;
  }
  std::vector<std::pair<double, Pair>> near;
  for (std::size_t a = 0; a < first.all.size(); ++a) {
    for (std::size_t b = 0; b < second.all.size(); ++b) {
      const double distance = length(forward.centres[a] - backward.own_centres[b]);
      if (distance < radius_of(first.all[a]) + radius_of(second.all[b]) + slack_mm) near.push_back({distance, {a, b}});
    }
  }
  matching.take_free(near, Fate::nearby);
  return matching;
}

}  // namespace

std::map<std::string, Fate> pair_lesions(const Lesions& first, Lesions& second, const Transform& transform,
                                         const Image& first_scan, const Image& second_scan) {
  const Carried forward(first, Chain({transform}), second, second_scan);
  const Carried backward(second, Chain({transform}, true), first, first_scan);
  const Matching matching = match(first, second, forward, backward);
  std::map<std::string, Fate> fates;
  for (std::size_t i = 0; i < first.all.size(); ++i) {
    const bool is_unseen = matching.fates[i] == Fate::gone && !forward.is_scanned[i];
    fates[first.all[i].calipers.lesion.value().uid] = is_unseen ? Fate::unseen : matching.fates[i];
  }
  int last_number = static_cast<int>(first.all.size());
  for (std::size_t i = 0; i < second.all.size(); ++i) {
    TrackedLesion& own = second.all[i].calipers.lesion.value();
    if (const auto origin = matching.origins[i]) {
      const TrackedLesion& earlier = first.all[*origin].calipers.lesion.value();
      own.number = earlier.number;
      own.uid = earlier.uid;
      own.is_node = earlier.is_node;
    } else {
      own.number = ++last_number;
      fates[own.uid] = backward.is_scanned[i] ? Fate::appeared : Fate::unseen;
    }
    second.all[i].calipers.name = own.identifier();
  }
  return fates;
}

std::size_t drop_stray_specks(Lesions& second, std::map<std::string, Fate>& fates) {
  std::vector<Lesion> kept;
  std::set<std::string> measured;
  // The longest come first.
  for (Lesion& lesion : second.all) {
    const std::string uid = lesion.calipers.lesion.value().uid;
    const bool is_paired = fates.at(uid) != Fate::appeared && fates.at(uid) != Fate::unseen;
    const bool is_all_that_is_left = measured.insert(uid).second && is_paired;
    if (!is_speck(lesion) || is_all_that_is_left) {
      kept.push_back(std::move(lesion));
    } else if (!is_paired) {
      fates.erase(uid);
    }
  }
  return std::exchange(second.all, kept).size() - kept.size();
}

}  // namespace tessera::recist
