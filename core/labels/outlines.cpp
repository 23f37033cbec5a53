#include "core/labels/outlines.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include "core/cpu/parallel.hpp"
#include "core/labels/by_label.hpp"

namespace tessera {

namespace {

/// Where a row's run of one label begins. Every ring passes the left edge of such a pixel.
struct Run {
  std::int64_t start;
  int polygon = -1;  ///< Known once its left edge has been passed.
};

bool is_shell(const Ring& ring) {
  // At its first corner by row and then column, a shell leaves downwards and a hole to the right.
  const auto first = std::ranges::min_element(ring, {}, [](Corner corner) { return std::pair(corner.y, corner.x); });
  return (first + 1 == ring.end() ? ring.front() : first[1]).x == first->x;
}

/// Traces one label, keeping it on the left as the image is seen.
template <class Sample>
class Tracer {
 public:
  Tracer(std::span<const Sample> labels, Extent size, std::span<Run> runs)
      : labels_(labels), size_(size), runs_(runs), label_(labels[runs[0].start]) {}

  std::vector<Polygon> trace() {
    for (const Run& run : runs_) {
      if (run.polygon >= 0) continue;
      const Voxel at = size_.voxel(run.start);
      // A new boundary is met in its top row, so it is a hole's exactly if the pixel above is ours too.
      const bool hole = inside(at.x, at.y - 1);
      if (!hole) polygons_.emplace_back(1);
      follow({at.x, at.y}, hole ? run_with(at.x, at.y - 1).polygon : static_cast<int>(polygons_.size()) - 1);
    }
    return std::move(polygons_);
  }

 private:
  bool inside(int x, int y) const { return size_.contains({x, y, 0}) && labels_[size_.offset({x, y, 0})] == label_; }
  Run& run_with(int x, int y) const {
    return std::ranges::upper_bound(runs_, size_.offset({x, y, 0}), {}, &Run::start)[-1];
  }

  void add(Ring ring, int polygon) {
    Polygon& rings = polygons_[polygon];
    Ring& place = is_shell(ring) ? rings.front() : rings.emplace_back();
    place = std::move(ring);
  }

  /// Goes once around a boundary. Where that touches itself, the loop since the last visit is a ring of its own.
  void follow(Corner start, int polygon) {
    Ring ring;
    std::unordered_map<std::int64_t, std::size_t> crossings;
    Corner at = start;
    int dx = 0;
    int dy = 1;
    do {
      if (dy == 1) run_with(at.x, at.y).polygon = polygon;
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
  std::span<Run> runs_;
  Sample label_;
  std::vector<Polygon> polygons_;
};

template <class Sample>
std::vector<std::vector<Polygon>> trace_all(std::span<const Sample> labels, Extent size,
                                            const std::vector<Label>& present, const std::stop_token& stop) {
  ByLabel<std::size_t> index;
  for (std::size_t i = 0; i < present.size(); ++i) index[present[i]] = i;
  const auto for_each_run = [&](const auto& visit) {
    for (std::int64_t row = 0; row < size.count(); row += size.x) {
      for (std::int64_t i = row; i < row + size.x; ++i) {
        if (labels[i] != 0 && (i == row || labels[i] != labels[i - 1])) visit(index.of(labels[i]), i);
      }
    }
  };
  std::vector<std::size_t> firsts(present.size() + 1);
  for_each_run([&](std::size_t label, std::int64_t) { ++firsts[label + 1]; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<Run> runs(firsts.back());
  std::vector<std::size_t> next = firsts;
  for_each_run([&](std::size_t label, std::int64_t start) { runs[next[label]++].start = start; });

  std::vector<std::vector<Polygon>> outlines(present.size());
  const auto trace_some = [&](std::int64_t i) {
    outlines[i] = Tracer(labels, size, std::span(runs).subspan(firsts[i], firsts[i + 1] - firsts[i])).trace();
  };
  parallel_each(std::ssize(present), 1 + std::ssize(present) / 256, trace_some, stop);
  return outlines;
}

}  // namespace

std::vector<std::vector<Polygon>> trace_outlines(const Image& labels, const std::vector<Label>& present,
                                                 const std::stop_token& stop) {
  return with_labels(labels, [&](auto samples) { return trace_all(samples, labels.size(), present, stop); });
}

}  // namespace tessera
