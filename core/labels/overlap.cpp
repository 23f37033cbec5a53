#include "core/labels/overlap.hpp"

#include <atomic>

#include "core/base/error.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/runs.hpp"

namespace tessera {
namespace {

/// The sum of `part` over the sum of `whole`, both being functions of a voxel's two labels.
template <class Part, class Whole>
double ratio(const Image& a, const Image& b, Part part, Whole whole) {
  if (a.size() != b.size()) throw Error("labels of different sizes cannot be compared");
  std::atomic<std::int64_t> parts = 0;
  std::atomic<std::int64_t> wholes = 0;
  parallel_for(a.size().count(), 16384, [&](std::int64_t begin, std::int64_t end) {
    std::vector<Label> first(end - begin);
    std::vector<Label> second(end - begin);
    read_labels(a, begin, end - begin, first.data());
    read_labels(b, begin, end - begin, second.data());
    int part_sum = 0;
    int whole_sum = 0;
    for (std::size_t i = 0; i < first.size(); ++i) {
      part_sum += part(first[i], second[i]);
      whole_sum += whole(first[i], second[i]);
    }
    parts += part_sum;
    wholes += whole_sum;
  });
  return wholes == 0 ? 1 : static_cast<double>(parts) / static_cast<double>(wholes);
}

}  // namespace

double label_agreement(const Image& a, const Image& b) {
  return ratio(a, b, [](Label x, Label y) { return x == y && x != 0; }, [](Label x, Label y) { return (x | y) != 0; });
}

double dice(const Image& a, Label label_a, const Image& b, Label label_b) {
  return ratio(
      a, b, [&](Label x, Label y) { return x == label_a && y == label_b ? 2 : 0; },
      [&](Label x, Label y) { return (x == label_a ? 1 : 0) + (y == label_b ? 1 : 0); });
}

Overlap achievable_overlap(const Image& regions, const Image& truth, Label label) {
  const int width = regions.size().x;
  std::vector<Label> found(width);
  std::vector<Label> wanted(width);
  std::vector<Overlap> of_region;
  Overlap result;
  for (std::int64_t row = 0; row < regions.size().rows(); ++row) {
    read_labels(regions, row * width, width, found.data());
    read_labels(truth, row * width, width, wanted.data());
    for (int x = 0; x < width; ++x) {
      if (found[x] >= of_region.size()) of_region.resize(found[x] + std::size_t{1});
      ++of_region[found[x]].found;
      of_region[found[x]].both += wanted[x] == label ? 1 : 0;
      result.truth += wanted[x] == label ? 1 : 0;
    }
  }
  for (std::size_t region = 1; region < of_region.size(); ++region) {
    if (2 * of_region[region].both <= of_region[region].found) continue;
    result.found += of_region[region].found;
    result.both += of_region[region].both;
  }
  return result;
}

std::vector<Label> majority_labels(const Image& fine, const Image& coarse) {
  const RunsByLabel shapes = runs_by_label(fine);
  std::vector<Label> majorities(shapes.empty() ? 1 : shapes.rbegin()->first + std::size_t{1});
  std::vector<Label> row;
  for (const auto& [label, runs] : shapes) {
    std::map<Label, std::int64_t> voxels;
    for (const LabelRun& run : runs) {
      row.resize(run.count);
      read_labels(coarse, run.first, run.count, row.data());
      for (const Label over : row) ++voxels[over];
    }
    majorities[label] = std::ranges::max_element(voxels, {}, [](const auto& entry) { return entry.second; })->first;
  }
  return majorities;
}

double mean_dice(const Image& a, const Image& b, Label count) {
  double sum = 0;
  for (Label label = 1; label <= count; ++label) sum += dice(a, label, b, label);
  return sum / count;
}

}  // namespace tessera
