#include "core/view/image_renderer.hpp"

#include <utility>
#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/view/row_path.hpp"
#include "core/view/shader.hpp"

namespace tessera {
namespace {

/// The voxels around a point and their weights. An axis along which the point is on a voxel adds none.
struct Taps {
  std::array<std::int64_t, 8> offsets{};
  std::array<float, 8> weights{1};
  int count = 1;

  Taps(Extent size, Vec3 index) {
    for (int axis = 0; axis < 3; ++axis) {
      const double inside = std::clamp(index[axis] + 1e-4, 0.0, size[axis] - 1.0);
      const int whole = static_cast<int>(inside);
      const auto fraction = static_cast<float>(inside - whole);
      for (int i = 0; i < count; ++i) offsets[i] += whole * size.stride(axis);
      if (fraction < 1e-3F) continue;
      for (int i = 0; i < count; ++i) {
        offsets[count + i] = offsets[i] + size.stride(axis);
        weights[count + i] = weights[i] * fraction;
        weights[i] *= 1 - fraction;
      }
      count *= 2;
    }
  }
};

/// The values of one channel under the pixels of a row.
template <class T>
void sample_row(const Image& image, int channel, const RowPath& path, bool smooth, float* values) {
  const Extent size = image.size();
  const T* samples = image.samples<T>().data() + channel;
  const std::uint8_t* validity = image.view().validity;
  const auto at = [=, channels = image.channels()](std::int64_t voxel) {
    return validity && !validity[voxel] ? no_value : static_cast<float>(samples[voxel * channels]);
  };
  const auto mixed = [&](const Taps& taps, std::int64_t shift) {
    float sum = 0;
    for (int i = 0; i < taps.count; ++i) sum += taps.weights[i] * at(taps.offsets[i] + shift);
    return sum;
  };
  if (const auto axis = path.axis(); smooth && axis) {
    // The usual case: mix the stored lines on either side once, and then only stretch the result.
    const double from = path.index(path.first)[*axis], to = path.index(path.end - 1)[*axis];
    const int low = std::max(0, static_cast<int>(std::min(from, to))),
              high = std::min(size[*axis] - 1, static_cast<int>(std::max(from, to) + 1));
    Vec3 start = path.start;
    start[*axis] = low;
    const Taps taps(size, start);
    std::vector<float> line(high - low + 2);
    for (int i = 0; i <= high - low; ++i) line[i] = mixed(taps, i * size.stride(*axis));
    line.back() = line[high - low];
    const auto first = static_cast<float>(from - low), step = static_cast<float>(path.step[*axis]),
               last = static_cast<float>(high - low);
    for (int x = path.first; x < path.end; ++x) {
      const float place = smaller(larger(first + step * static_cast<float>(x - path.first), 0), last);
      const int i = static_cast<int>(place);
      values[x] = line[i] + (place - static_cast<float>(i)) * (line[i + 1] - line[i]);
    }
  } else if (smooth) {
    for (int x = path.first; x < path.end; ++x) values[x] = mixed(Taps(size, path.index(x)), 0);
  }
  if (smooth && !validity && std::is_integral_v<T>) return;
  // Beside a gap the nearest voxel decides.
  path.for_each_nearest(size, [&](int x, std::int64_t voxel) {
    if (!smooth || !has_value(SampleView::finite(values[x]))) values[x] = SampleView::finite(at(voxel));
  });
}

/// The coarsest level of the pyramid that still has about a pixel for each one on screen.
Image level_for(const Layer& layer, const Viewport& viewport) {
  Image image = layer.shown_frame();
  const auto& pyramid = layer.as<Intensities>()->pyramid;
  if (!pyramid) return image;
  for (const Image& level : *pyramid) {
    if (level.geometry().finest_spacing(level.size()) < 1.3 * viewport.pixel_size) image = level;
  }
  return image;
}

Colour difference(Colour a, Colour b) {
  const auto part = [&](Colour mask) { return std::max(a & mask, b & mask) - std::min(a & mask, b & mask); };
  return part(0xFF0000) | part(0xFF00) | part(0xFF);
}

/// `shade` laid over the picture's pixel.
std::uint32_t overlaid(const Display& display, const Picture& picture, int x, int y, Colour shade) {
  const std::uint32_t under = picture.row(y)[x];
  if (display.overlay == Overlay::difference) return 0xFF000000 | difference(under, shade);
  const int square = std::min(picture.width, picture.height) / 8 + 1;
  const bool shown =
      display.overlay == Overlay::wipe ? x < display.opacity * picture.width : (x / square + y / square) % 2 == 0;
  return shown ? 0xFF000000 | shade : under;
}

/// Where the lines of a square grid in the other image fall in this one.
void draw_deformed_grid(const Layer& layer, const Viewport& viewport, Picture& picture) {
  const Image& field = layer.image;
  const Affine to_index = field.geometry().to_world.inverse();
  const double pitch = std::exp2(std::round(std::log2(22 * viewport.pixel_size))), opacity = layer.display.opacity;
  parallel_for(picture.height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t y = begin; y < end; ++y) {
      const RowPath path(viewport, field, to_index, y);
      constexpr int run = 4;  // The field is smooth, so it is read only for every few pixels.
      Vec3 from, to = vector_at(field, path.index(path.first));
      for (int x = path.first; x < path.end; ++x) {
        const int part = (x - path.first) % run;
        if (part == 0) from = std::exchange(to, vector_at(field, path.index(x + run)));
        const Vec3 place =
            viewport.world_at(x + 0.5, static_cast<double>(y) + 0.5) + from + (to - from) * (1.0 * part / run);
        const auto gap = [&](Vec3 axis) {
          return std::abs(std::remainder(dot(place, axis), pitch)) / viewport.pixel_size;
        };
        picture.row(y)[x] = blend(picture.row(y)[x], 0x58C7F3,
                                  weight_of(opacity * (1.1 - std::min(gap(viewport.right), gap(viewport.down)))));
      }
    }
  });
}

/// The planes of a slab: the view's own and those on either side, a voxel apart.
std::vector<Viewport> planes_of(const Layer& layer, const Viewport& viewport, const Affine& to_index) {
  std::vector<Viewport> planes{viewport};
  if (layer.display.slab <= 0 || layer.image.size().z == 1) return planes;
  const Vec3 normal = cross(viewport.right, viewport.down), step = normal * (1 / length(to_index.direction(normal)));
  for (int i = 1; i * length(step) <= layer.display.slab / 2; ++i) {
    for (const int side : {-i, i}) planes.emplace_back(viewport).centre = viewport.centre + step * side;
  }
  return planes;
}

}  // namespace

void draw_image(const Layer& layer, const Viewport& viewport, Picture& picture) {
  if (layer.is<Deformation>()) return draw_deformed_grid(layer, viewport, picture);
  const Image image = level_for(layer, viewport);
  const Affine to_index = image.geometry().to_world.inverse();
  const std::vector<Viewport> planes = planes_of(layer, viewport, to_index);
  const auto sample = with_sample_type(image.type(), []<class T>(T) { return &sample_row<T>; });
  const Shader shader(layer);
  // In a view of its own there is nothing under it to show through.
  const std::uint32_t weight = weight_of(layer.display.overlay == Overlay::beside ? 1 : layer.display.opacity);
  parallel_for(picture.height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
    const int width = picture.width;
    std::vector<float> values(3 * width), deeper(width);
    for (std::int64_t y = begin; y < end; ++y) {
      const RowPath path(viewport, image, to_index, y);
      if (path.first >= path.end) continue;
      for (int input = 0; input < shader.inputs(); ++input) {
        float* row = &values[input * width];
        sample(image, shader.channel(input), path, layer.display.smooth, row);
        for (std::size_t plane = 1; plane < planes.size(); ++plane) {
          const RowPath other(planes[plane], image, to_index, y);
          if (other.first < other.end) sample(image, shader.channel(input), other, layer.display.smooth, deeper.data());
          for (int x = other.first; x < other.end; ++x) row[x] = larger(row[x], deeper[x]);
        }
      }
      std::uint32_t* pixels = picture.row(y);
      for (int x = path.first; x < path.end; ++x) {
        if (!has_value(values[x])) continue;
        const Colour shade =
            shader.inputs() == 1 ? shader(values[x]) : shader(values[x], values[width + x], values[2 * width + x]);
        if (layer.display.overlay != Overlay::blend && layer.display.overlay != Overlay::beside) {
          pixels[x] = overlaid(layer.display, picture, x, static_cast<int>(y), shade);
        } else {
          pixels[x] = weight == 256 ? 0xFF000000 | shade : blend(pixels[x], shade, weight);
        }
      }
    }
  });
}

}  // namespace tessera
