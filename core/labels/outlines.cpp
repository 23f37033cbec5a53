#include "core/labels/outlines.hpp"

#include <algorithm>
#include <unordered_map>
#include "core/compute/union_find.hpp"

namespace tessera {

namespace {

bool is_shell(const Ring& ring) {
  // At its first corner by row and then column, a shell leaves downwards and a hole to the right.
  const auto first = std::ranges::min_element(ring, {}, [](Corner corner) { return std::pair(corner.y, corner.x); });
  return (first + 1 == ring.end() ? ring.front() : first[1]).x == first->x;
}

/// Traces one label, keeping it on the left as the image is seen.
template <class Sample>
class Tracer {
 public:
  Tracer(std::span<const Sample> labels, Extent size, std::span<const LabelRun> runs)
      : labels_(labels), size_(size), runs_(runs), label_(labels[runs[0].first]), polygon_of_run_(runs.size(), -1) {}

  /// Every ring passes the left edge of a run.
  std::vector<Polygon> trace() {
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (polygon_of_run_[run] >= 0) continue;
      const Voxel at = size_.voxel(runs_[run].first);
      // A new boundary is met in its top row, so it is a hole's exactly if the pixel above is ours too.
      const bool hole = inside(at.x, at.y - 1);
      if (!hole) polygons_.emplace_back(1);
      follow({at.x, at.y}, hole ? polygon_at(at.x, at.y - 1) : static_cast<int>(polygons_.size()) - 1);
    }
    return std::move(polygons_);
  }

 private:
  bool inside(int x, int y) const { return size_.contains({x, y, 0}) && labels_[size_.offset({x, y, 0})] == label_; }
  /// That of the run which holds a pixel. The search widens from the last one, which is seldom far.
  int& polygon_at(int x, int y) {
    const std::int64_t pixel = size_.offset({x, y, 0});
    std::int64_t low = last_run_;
    std::int64_t high = last_run_ + 1;
    for (std::int64_t step = 1; runs_[low].first > pixel; step *= 4) low = std::max<std::int64_t>(low - step, 0);
    for (std::int64_t step = 1; high < std::ssize(runs_) && runs_[high].first <= pixel; step *= 4)
      high = std::min(high + step, std::ssize(runs_));
    const auto after = std::ranges::upper_bound(runs_.begin() + low, runs_.begin() + high, pixel, {}, &LabelRun::first);
    last_run_ = after - runs_.begin() - 1;
    return polygon_of_run_[last_run_];
  }

  void add(Ring ring, int polygon) {
    Polygon& rings = polygons_[polygon];
    Ring& place = is_shell(ring) ? rings.front() : rings.emplace_back();
    place = std::move(ring);
  }

  /// Goes once around a boundary. Where that touches itself, the loop since the last visit is a ring of its own.
  void follow(Corner start, int polygon) {
    Ring ring;
    ring.reserve(std::min<std::size_t>(4 * runs_.size(), 64));
    std::unordered_map<std::int64_t, std::size_t> crossings;
    Corner at = start;
    int dx = 0;
    int dy = 1;
    do {
      if (dy == 1) polygon_at(at.x, at.y) = polygon;
      at = {at.x + dx, at.y + dy};
      const bool left = inside(at.x + (dx + dy - 1) / 2, at.y + (dy - dx - 1) / 2);
      const bool right = inside(at.x + (dx - dy - 1) / 2, at.y + (dy + dx - 1) / 2);
      if (left && !right) continue;
      std::tie(dx, dy) = left ? std::pair(-dy, dx) : std::pair(dy, -dx);
      if (!left && right) {
        const auto [visit, first] = crossings.emplace(std::int64_t{at.y} << 32 | at.x, ring.size());
        if (!first) {
          add(Ring(ring.begin() + static_cast<std::ptrdiff_t>(visit->second), ring.end()), polygon);
          ring.resize(visit->second);
        }
      }
      ring.push_back(at);
    } while (at != start || dy != 1);
    add(std::move(ring), polygon);
  }

  std::span<const Sample> labels_;
  Extent size_;
  std::span<const LabelRun> runs_;
  Sample label_;
  std::vector<int> polygon_of_run_;  ///< Known once its left edge has been passed.
  std::int64_t last_run_ = 0;
  std::vector<Polygon> polygons_;
};

}  // namespace

std::vector<Polygon> trace_outlines(const Image& labels, std::span<const LabelRun> runs) {
  return with_labels(labels, [&](auto samples) { return Tracer(samples, labels.size(), runs).trace(); });
}

bool is_one_part(std::span<const LabelRun> runs, int width) {
  DisjointSets parts(runs.size());
  std::size_t count = runs.size();
  // Each run is moved a row down, and meets those that it then overlaps.
  for (std::uint32_t upper = 0, lower = 0; lower < runs.size();) {
    const std::int64_t begin = runs[upper].first + width;
    const std::int64_t end = begin + runs[upper].count;
    const std::int64_t lower_end = runs[lower].first + runs[lower].count;
    if (begin < lower_end && runs[lower].first < end && parts.find(upper) != parts.find(lower)) {
      parts.join(upper, lower);
      --count;
    }
    ++(end < lower_end ? upper : lower);
  }
  return count == 1;
}

}  // namespace tessera
