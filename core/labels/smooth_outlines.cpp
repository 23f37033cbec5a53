#include "core/labels/smooth_outlines.hpp"

#include <algorithm>

namespace tessera {
namespace {

constexpr double farthest_move = 0.45;

/// Outside the image is label 0.
double label_at(const Image& labels, int x, int y) {
  return labels.size().contains({x, y, 0}) ? labels.value({x, y, 0}) : 0;
}

/// Where more than two labels meet, or two that touch across the corner.
bool is_junction(Corner corner, const Image& labels) {
  const auto at = [&](int left, int up) { return label_at(labels, corner.x - left, corner.y - up); };
  const double a = at(1, 1);
  const double b = at(0, 1);
  const double c = at(0, 0);
  const double d = at(1, 0);
  return (a != b) + (b != c) + (c != d) + (d != a) > 2;
}

/// Whether one of the four pixels at a corner is a patch by itself, which smoothing would shrink to a speck.
bool touches_lone_pixel(Corner corner, const Image& labels) {
  const auto is_lone = [&](int x, int y) {
    const double own = label_at(labels, x, y);
    return own != label_at(labels, x - 1, y) && own != label_at(labels, x + 1, y) &&
           own != label_at(labels, x, y - 1) && own != label_at(labels, x, y + 1);
  };
  const auto [x, y] = corner;
  return is_lone(x, y) || is_lone(x - 1, y) || is_lone(x, y - 1) || is_lone(x - 1, y - 1);
}

/// Calls `visit(corner, whether the ring turns there)` for every corner of a pixel along a ring.
void walk(const Ring& ring, const auto& visit) {
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Corner from = ring[i];
    const Corner to = ring[(i + 1) % ring.size()];
    const Corner step{std::clamp(to.x - from.x, -1, 1), std::clamp(to.y - from.y, -1, 1)};
    for (Corner at = from; at != to; at = {at.x + step.x, at.y + step.y}) visit(at, at == from);
  }
}

}  // namespace

Line with_junctions(const Ring& ring, const Image& labels) {
  Line line;
  walk(ring, [&](Corner at, bool turns) {
    if (turns || is_junction(at, labels)) line.push_back({1.0 * at.x, 1.0 * at.y});
  });
  return line;
}

Line smoothed(const Ring& ring, const Image& labels) {
  Line start;
  std::vector<bool> fixed;
  walk(ring, [&](Corner at, bool turns) {
    start.push_back({1.0 * at.x, 1.0 * at.y});
    fixed.push_back(at.x == 0 || at.y == 0 || at.x == labels.size().x || at.y == labels.size().y ||
                    is_junction(at, labels) || (turns && touches_lone_pixel(at, labels)));
  });
  Line line = start;
  const std::size_t count = line.size();
  // Each step inwards is followed by one outwards, so that patches keep their size.
  for (int pass = 0; pass < 24; ++pass) {
    const Line before = line;
    const double pull = pass % 2 == 0 ? 0.6 : -0.62;
    for (std::size_t i = 0; i < count; ++i) {
      for (int axis = 0; axis < 2 && !fixed[i]; ++axis) {
        // The sum is the same from either side, so both neighbours of a line get the same bits.
        const double between = (before[(i + count - 1) % count][axis] + before[(i + 1) % count][axis]) / 2;
        line[i][axis] = std::clamp(before[i][axis] + pull * (between - before[i][axis]), start[i][axis] - farthest_move,
                                   start[i][axis] + farthest_move);
      }
    }
  }
  return line;
}

}  // namespace tessera
