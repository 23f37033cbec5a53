#include "core/view/image_renderer.hpp"

#include <utility>
#include "core/cpu/parallel.hpp"
#include "core/document/placement.hpp"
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

/// Linear interpolation along a row that crosses the grid at an angle. `at(offset)` gives a voxel's value.
template <class Read>
void interpolate_across(const RowPath& path, Extent size, const Read& at, float* values) {
  const Vec3 start = path.index(path.first);
  for (int x = path.first; x < path.end; ++x) {
    std::int64_t corner = 0;
    std::array<std::int64_t, 3> next{};
    std::array<float, 3> share{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto place = static_cast<float>(start[axis] + path.step[axis] * (x - path.first));
      const float inside = smaller(larger(place, 0), static_cast<float>(size[axis] - 1));
      const int whole = static_cast<int>(inside);
      corner += whole * size.stride(axis);
      share[axis] = inside - static_cast<float>(whole);
      next[axis] = share[axis] > 0 ? size.stride(axis) : 0;
    }
    const auto mix = [](float low, float high, float part) { return low + part * (high - low); };
    const auto line = [&](std::int64_t first) { return mix(at(first), at(first + next[0]), share[0]); };
    const auto square = [&](std::int64_t first) { return mix(line(first), line(first + next[1]), share[1]); };
    values[x] = mix(square(corner), square(corner + next[2]), share[2]);
  }
}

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
    const double from = path.index(path.first)[*axis];
    const double to = path.index(path.end - 1)[*axis];
    const int low = std::max(0, static_cast<int>(std::min(from, to)));
    const int high = std::min(size[*axis] - 1, static_cast<int>(std::max(from, to) + 1));
    Vec3 start = path.start;
    start[*axis] = low;
    const Taps taps(size, start);
    std::vector<float> line(high - low + 2);
    for (int i = 0; i <= high - low; ++i) line[i] = mixed(taps, i * size.stride(*axis));
    line.back() = line[high - low];
    const auto first = static_cast<float>(from - low);
    const auto step = static_cast<float>(path.step[*axis]);
    const auto last = static_cast<float>(high - low);
    for (int x = path.first; x < path.end; ++x) {
      const float place = smaller(larger(first + step * static_cast<float>(x - path.first), 0), last);
      const int i = static_cast<int>(place);
      values[x] = line[i] + (place - static_cast<float>(i)) * (line[i + 1] - line[i]);
    }
  } else if (smooth) {
    interpolate_across(path, size, at, values);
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

Colour signed_difference(Colour under, Colour over) {
  const auto light = [](Colour colour) {
    return static_cast<int>((colour >> 16 & 255) + (colour >> 8 & 255) + (colour & 255));
  };
  const int gain = light(over) - light(under);
  return blend(0, gain > 0 ? 0xFFA032 : 0x50AAFF, std::min(256, std::abs(gain) / 2));
}

/// Adds the light of `shade` to a pixel. Only as `strength` rises from 40 to 160 does the pixel give way, so that a hot
/// spot shows on white bone while the rest stays as bright as it was.
std::uint32_t fused(std::uint32_t under, Colour shade, std::uint32_t strength, std::uint32_t weight) {
  const std::uint32_t dimmed = blend(under, 0, weight * (std::clamp(strength, 40U, 160U) - 40) / 120);
  std::uint32_t pixel = 0xFF000000;
  for (const int shift : {0, 8, 16}) {
    const std::uint32_t base = dimmed >> shift & 255;
    const std::uint32_t light = (shade >> shift & 255) * weight / 256;
    pixel |= (base + light * (255 - base) / 255) << shift;
  }
  return pixel;
}

/// `shade` laid over the picture's pixel.
std::uint32_t overlaid(const Display& display, const Picture& picture, int x, int y, Colour shade) {
  const std::uint32_t under = picture.row(y)[x];
  if (display.overlay == Overlay::difference) return 0xFF000000 | signed_difference(under, shade);
  const int square = std::min(picture.width, picture.height) / 8 + 1;
  const bool shown =
      display.overlay == Overlay::wipe ? x < display.opacity * picture.width : (x / square + y / square) % 2 == 0;
  return shown ? 0xFF000000 | shade : under;
}

/// Where the lines of a square grid in the other image fall in this one.
void draw_deformed_grid(const Layer& layer, const Viewport& viewport, Picture& picture) {
  const Image& field = layer.image;
  const Affine to_index = field.geometry().to_world.inverse();
  const double pitch = std::exp2(std::round(std::log2(22 * viewport.pixel_size)));
  const double opacity = layer.display.opacity;
  parallel_for(picture.height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t y = begin; y < end; ++y) {
      const RowPath path(viewport, field, to_index, y);
      constexpr int run = 4;  // The field is smooth, so it is read only for every few pixels.
      Vec3 from;
      Vec3 to = vector_at(field, path.index(path.first));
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
  const Vec3 normal = cross(viewport.right, viewport.down);
  const Vec3 step = normal * (1 / length(to_index.direction(normal)));
  for (int i = 1; i * length(step) <= layer.display.slab / 2; ++i) {
    for (const int side : {-i, i}) planes.emplace_back(viewport).centre = viewport.centre + step * side;
  }
  return planes;
}

/// Reads rows of an image, through the whole depth of its slab.
class RowReader {
 public:
  RowReader(const Layer& layer, const Viewport& viewport)
      : display_(layer.display),
        detail_(layer.as<Intensities>()->detail),
        image_(level_for(layer, viewport)),
        to_index_(image_.geometry().to_world.inverse()),
        planes_(planes_of(layer, viewport, to_index_)),
        sample_(with_sample_type(image_.type(), []<class T>(T) { return &sample_row<T>; })) {}

  /// Pixels that show no data get `no_value`.
  void read(std::int64_t y, int channel, std::span<float> row) const {
    read_plane(planes_[0], y, channel, row);
    if (!detail_.empty()) read_detail(y, channel, row);
    if (planes_.size() == 1) return;
    std::vector<float> deeper(row.size());
    std::vector<float> counts(row.size(), 1);
    for (const Viewport& plane : std::span(planes_).subspan(1)) {
      read_plane(plane, y, channel, deeper);
      for (std::size_t x = 0; x < row.size(); ++x) {
        if (has_value(deeper[x])) row[x] = has_value(row[x]) ? projected(row[x], deeper[x], ++counts[x]) : deeper[x];
      }
    }
  }

 private:
  void read_plane(const Viewport& plane, std::int64_t y, int channel, std::span<float> row) const {
    const RowPath path(plane, image_, to_index_, y);
    std::ranges::fill(row, no_value);
    if (path.first < path.end) sample_(image_, channel, path, display_.smooth, row.data());
  }

  /// Replaces the part of a row that the detail covers.
  void read_detail(std::int64_t y, int channel, std::span<float> row) const {
    const RowPath path(planes_[0], detail_, detail_.geometry().to_world.inverse(), y);
    if (path.first < path.end && detail_.type() == image_.type())
      sample_(detail_, channel, path, display_.smooth, row.data());
  }

  /// What a slab shows once `value` has joined it as number `count`.
  float projected(float so_far, float value, float count) const {
    if (display_.projection == Projection::mean) return so_far + (value - so_far) / count;
    return display_.projection == Projection::maximum ? larger(so_far, value) : smaller(so_far, value);
  }

  const Display& display_;
  const Image& detail_;
  Image image_;
  Affine to_index_;
  std::vector<Viewport> planes_;
  decltype(&sample_row<float>) sample_;
};

}  // namespace

Viewport in_world_of(const Layer& layer, Viewport viewport) {
  if (!layer.link()) return viewport;
  const Affine placement = placement_of(layer, viewport.crosshair.value_or(viewport.centre));
  viewport.centre = placement(viewport.centre);
  viewport.right = placement.direction(viewport.right);
  viewport.down = placement.direction(viewport.down);
  return viewport;
}

void draw_image(const Layer& layer, const Viewport& viewport, Picture& picture) {
  if (layer.is<Deformation>()) return draw_deformed_grid(layer, viewport, picture);
  const Display& display = layer.display;
  const RowReader reader(layer, in_world_of(layer, viewport));
  const Shader shader(layer);
  const auto lowest = static_cast<float>(display.threshold.value_or(-HUGE_VAL));
  // In a view of its own there is nothing under it to show through.
  const std::uint32_t weight = weight_of(display.overlay == Overlay::beside ? 1 : display.opacity);
  parallel_for(picture.height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
    const int width = picture.width;
    std::vector<float> values(3 * width);
    for (std::int64_t y = begin; y < end; ++y) {
      for (int input = 0; input < shader.inputs(); ++input)
        reader.read(y, shader.channel(input), std::span(values).subspan(input * width, width));
      std::uint32_t* pixels = picture.row(y);
      for (int x = 0; x < width; ++x) {
        if (!(values[x] >= lowest)) continue;
        const Colour shade =
            shader.inputs() == 1 ? shader(values[x]) : shader(values[x], values[width + x], values[2 * width + x]);
        if (display.overlay == Overlay::blend || display.overlay == Overlay::beside) {
          pixels[x] = weight == 256 ? 0xFF000000 | shade : blend(pixels[x], shade, weight);
        } else if (display.overlay == Overlay::fusion && display.colour_map == ColourMap::diverging) {
          const int from_middle = std::abs(2 * static_cast<int>(shader.strength(values[x])) - 255);
          pixels[x] = blend(pixels[x], shade, weight * std::clamp(from_middle - 24, 0, 160) / 160);
        } else if (display.overlay == Overlay::fusion) {
          pixels[x] = fused(pixels[x], shade, shader.strength(values[x]), weight);
        } else {
          pixels[x] = overlaid(display, picture, x, static_cast<int>(y), shade);
        }
      }
    }
  });
}

}  // namespace tessera
