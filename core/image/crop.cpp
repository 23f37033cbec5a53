#include "core/image/crop.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

void copy_box(const Image& from, Box box, Image& to, Voxel corner) {
  const std::int64_t voxel_bytes = std::int64_t{sample_size(from.type())} * from.channels();
  const std::byte* source = from.bytes().data() + from.size().offset(box.corner) * voxel_bytes;
  std::byte* target = to.writable_bytes().data() + to.size().offset(corner) * voxel_bytes;
  parallel_for(box.size.rows(), rows_per_piece(box.size.x), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      const Voxel at = box.size.row_start(row);
      std::memcpy(target + to.size().offset(at) * voxel_bytes, source + from.size().offset(at) * voxel_bytes,
                  box.size.x * voxel_bytes);
    }
  });
}

}  // namespace

Box box_of(const Rectangle& area, Extent size) {
  const auto edge = [](double position, int most) {
    return static_cast<int>(std::lround(std::clamp<double>(position, 0, most)));
  };
  const Voxel corner{edge(area.x.low, size.x), edge(area.y.low, size.y), 0};
  const Box box{corner, {edge(area.x.high, size.x) - corner.x, edge(area.y.high, size.y) - corner.y, size.z}};
  if (box.size.x < 1 || box.size.y < 1) {
    throw Error(text("the region {:g},{:g},{:g},{:g} holds no pixel of the image, which is {} x {}", area.x.low,
                     area.x.high, area.y.low, area.y.high, size.x, size.y));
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

Image cropped(const Image& image, Box box) {
  Geometry geometry = image.geometry();
  geometry.to_world.origin = geometry.to_world(centre_of(box.corner));
  Image part(image.type(), box.size, geometry, image.channels());
  part.metadata() = image.metadata();
  copy_box(image, box, part, {});
  if (image.validity()) part.set_validity(cropped(*image.validity(), box));
  return part;
}

Image padded(const Image& part, Voxel corner, const Image& whole) {
  Image result(part.type(), whole.size(), whole.geometry(), part.channels(), part.frames());
  result.metadata() = part.metadata();
  const auto bytes = result.writable_bytes();
  // All bits set is a NaN.
  std::memset(bytes.data(), is_integer(part.type()) ? 0 : 0xFF, bytes.size());
  const Extent size = part.size();
  for (int frame = 0; frame < part.frames(); ++frame)
    copy_box(part.frame(frame), {{}, size}, result, {corner.x, corner.y, corner.z + frame * whole.size().z});
  return result;
}

Image channel_of(const Image& image, int channel) {
  Image result(image.type(), image.size(), image.geometry());
  result.metadata() = image.metadata();
  result.metadata().colour = false;
  result.metadata().band_names.clear();
  if (image.validity()) result.set_validity(*image.validity());
  with_sample_type(image.type(), [&]<class T>(T) {
    const auto from = image.samples<T>();
    const auto to = result.writable<T>();
    parallel_for(image.size().count(), 1 << 18, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) to[i] = from[i * image.channels() + channel];
    });
  });
  return result;
}

Image with_no_data(Image image, double value) {
  Image validity(SampleType::uint8, image.size(), image.geometry());
  const auto valid = validity.writable<std::uint8_t>();
  const SampleView view = image.view();
  parallel_for(image.size().count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      valid[i] = 0;
      for (int channel = 0; channel < image.channels() && valid[i] == 0; ++channel) {
        valid[i] = has_value(view.at(i, channel)) && view.at(i, channel) != static_cast<float>(value) ? 1 : 0;
      }
    }
  });
  image.set_validity(std::move(validity));
  return image;
}

}  // namespace tessera
