#include "core/methods/compare/compare.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/labels/layering.hpp"

namespace tessera::compare {
namespace {

std::int64_t voxels_in_both(const Runs& first, const Runs& second) {
  std::int64_t shared = 0;
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    const std::int64_t end = std::min(a->first + a->count, b->first + b->count);
    shared += std::max<std::int64_t>(end - std::max(a->first, b->first), 0);
    ++(end == a->first + a->count ? a : b);
  }
  return shared;
}

template <class T>
TESSERA_VECTORISED void mark_differences(const T* found, const T* wanted, std::span<std::uint8_t> kinds) {
  using enum Difference;
  TESSERA_INDEPENDENT
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const Difference kind = found[i] == wanted[i] ? none
                            : found[i] == 0       ? missed
                            : wanted[i] == 0      ? extra
                                                  : other_label;
    kinds[i] = static_cast<std::uint8_t>(kind);
  }
}

/// The squares ascend.
void add_distances(Match& match, const std::vector<float>& squares) {
  const auto distance = [](double square) { return std::sqrt(square); };
  double sum = 0;
  // On a grid there are few different distances.
  for (auto first = squares.begin(), end = first; first != squares.end(); first = end) {
    end = std::upper_bound(first, squares.end(), *first);
    sum += distance(*first) * static_cast<double>(end - first);
  }
  match.mean_distance = sum / static_cast<double>(squares.size());
  const double place = 0.95 * static_cast<double>(squares.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  match.distance_95 = std::lerp(distance(squares[below]), distance(squares.at(below + 1)), place - std::floor(place));
  match.largest_distance = distance(squares.back());
}

}  // namespace

std::vector<Match> matches_of(const Image& labels, const Image& reference, Ruler ruler, Context& context) {
  RunsByLabel own;
  RunsByLabel others;
  side_by_side({[&] { own = whole_shapes(labels); }, [&] { others = whole_shapes(reference); }});
  for (const auto& shape : others) own.try_emplace(shape.first);
  std::vector<Match> matches;
  std::vector<Namesakes> pairs;
  for (const auto& [label, runs] : own) {
    matches.push_back({label});
    pairs.push_back({runs, others[label], {}, labels.size(), voxel_sides(labels).lengths});
  }
  parallel_each(std::ssize(pairs), 1, [&](std::int64_t i) {
    Namesakes& pair = pairs[i];
    pair.box = joined(box_around(pair.own, pair.grid), box_around(pair.reference, pair.grid));
  });

  std::vector<std::vector<float>> squares(pairs.size());
  const auto measure = [&] {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      context.report("Comparing", static_cast<double>(i) / static_cast<double>(pairs.size()));
      if (!pairs[i].own.empty() && !pairs[i].reference.empty()) squares[i] = ruler(pairs[i], context);
    }
  };
  const auto count_voxels = [&](std::int64_t i) {
    const Namesakes& pair = pairs[i];
    matches[i] = {matches[i].label, voxels_in(pair.own), voxels_in(pair.reference),
                  voxels_in_both(pair.own, pair.reference)};
  };
  side_by_side({measure, [&] { parallel_each(std::ssize(pairs), 1, count_voxels); }});
  parallel_each(std::ssize(pairs), 1, [&](std::int64_t i) {
    if (!squares[i].empty()) add_distances(matches[i], squares[i]);
  });
  return matches;
}

Image differences_of(const Image& labels, const Image& reference) {
  if (labels.type() != reference.type()) {
    const SampleType wider = std::ranges::max(labels.type(), reference.type(), {}, sample_size);
    const Label largest = wider == SampleType::uint16 ? UINT16_MAX : UINT32_MAX;
    return differences_of(as_labels_up_to(largest, labels), as_labels_up_to(largest, reference));
  }
  Image differences(SampleType::uint8, labels.size(), labels.geometry());
  const auto kinds = differences.writable<std::uint8_t>();
  with_labels(labels, [&]<class T>(std::span<const T> found) {
    const auto wanted = reference.samples<T>();
    parallel_for(std::ssize(kinds), 1 << 18, [&](std::int64_t begin, std::int64_t end) {
      mark_differences(&found[begin], &wanted[begin], kinds.subspan(begin, end - begin));
    });
  });
  return differences;
}

}  // namespace tessera::compare
