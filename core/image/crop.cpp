#include "core/image/crop.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/host_loops.hpp"
#include "core/image/parts.hpp"

namespace tessera {

Box joined(Box a, Box b) {
  if (a.size.count() == 0 || b.size.count() == 0) return a.size.count() == 0 ? b : a;
  Box both;
  for (int axis = 0; axis < 3; ++axis) {
    both.corner[axis] = std::min(a.corner[axis], b.corner[axis]);
    both.size[axis] = std::max(a.corner[axis] + a.size[axis], b.corner[axis] + b.size[axis]) - both.corner[axis];
  }
  return both;
}

Box widened(Box box, Voxel margin, Extent grid) {
  Box wide;
  for (int axis = 0; axis < 3; ++axis) {
    wide.corner[axis] = std::max(0, box.corner[axis] - margin[axis]);
    wide.size[axis] = std::min(grid[axis], box.corner[axis] + box.size[axis] + margin[axis]) - wide.corner[axis];
  }
  return wide;
}

Box box_of(const Rectangle& area, Extent size) {
  const auto edge = [](double position, int most) {
    return static_cast<int>(std::lround(std::clamp<double>(position, 0, most)));
  };
  const Interval slices = area.z.value_or(Interval{0, 1.0 * size.z});
  const Voxel corner{edge(area.x.low, size.x), edge(area.y.low, size.y), edge(slices.low, size.z)};
  const Voxel end{edge(area.x.high, size.x), edge(area.y.high, size.y), edge(slices.high, size.z)};
  const Box box{corner, {end.x - corner.x, end.y - corner.y, end.z - corner.z}};
  if (box.size.z < 1)
    throw Error(text("the slices {:g} up to {:g} hold none of the image's {}", slices.low, slices.high, size.z));
  if (box.size.x < 1 || box.size.y < 1) {
    const bool inside = area.x.high > 0 && area.x.low < size.x && area.y.high > 0 && area.y.low < size.y;
    throw Error(text("the region {:g},{:g},{:g},{:g} holds no pixel of the image, which is {} x {}{}", area.x.low,
                     area.x.high, area.y.low, area.y.high, size.x, size.y,
                     inside ? "; it is less than a pixel wide" : ""));
  }
  return box;
}

std::optional<Rectangle> area_around(std::span<const Vec3> points, const Image& image) {
  const Affine to_index = image.geometry().to_world.inverse();
  const auto span = [&](int axis) {
    const auto edge = [&](Vec3 point) {
      return std::clamp(std::round(to_index(point)[axis] + 0.5), 0.0, 1.0 * image.size()[axis]);
    };
    const auto [low, high] = std::ranges::minmax(points, {}, edge);
    return Interval{edge(low), edge(high)};
  };
  const Rectangle area{span(0), span(1)};
  return area.x.high > area.x.low && area.y.high > area.y.low ? std::optional(area) : std::nullopt;
}

std::array<Vec3, 4> corners_of(const Rectangle& area, const Image& image, int slice) {
  const auto at = [&](double x, double y) { return image.geometry().to_world({x - 0.5, y - 0.5, 1.0 * slice}); };
  return {at(area.x.low, area.y.low), at(area.x.high, area.y.low), at(area.x.high, area.y.high),
          at(area.x.low, area.y.high)};
}

std::array<Vec3, 4> corners_across(Box box, int axis, int slice, const Image& image) {
  const int across = (axis + 1) % 3;
  const int down = (axis + 2) % 3;
  const auto at = [&](int right, int lower) {
    Vec3 index = centre_of(box.corner) - Vec3{0.5, 0.5, 0.5};
    index[across] += right * box.size[across];
    index[down] += lower * box.size[down];
    index[axis] = slice;
    return image.geometry().to_world(index);
  };
  return {at(0, 0), at(1, 0), at(1, 1), at(0, 1)};
}

Rectangle rectangle_of(Box box, Extent size) {
  const auto span = [&](int axis) { return Interval{1.0 * box.corner[axis], 1.0 * box.corner[axis] + box.size[axis]}; };
  return {span(0), span(1), box.size.z < size.z ? std::optional(span(2)) : std::nullopt};
}

Image cropped(const Image& image, Box box) {
  compute::HostLoops loops;
  return compute::cropped(loops, image, box);
}

Image padded(const Image& part, Voxel corner, const Image& whole) {
  compute::HostLoops loops;
  return compute::padded(loops, part, corner, whole);
}

Image channel_of(const Image& image, int channel) {
  compute::HostLoops loops;
  return compute::channel_of(loops, image, channel);
}

}  // namespace tessera
