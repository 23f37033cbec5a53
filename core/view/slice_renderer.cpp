#include "core/view/slice_renderer.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"

namespace tessera {
namespace {

constexpr std::int64_t rows_at_once = 16;

/// `colour` laid over `pixel` with a weight of 0 to 256.
std::uint32_t blend(std::uint32_t pixel, Colour colour, std::uint32_t weight) {
  const auto mix = [&](std::uint32_t mask) {
    return ((pixel & mask) * (256 - weight) + (colour & mask) * weight) >> 8 & mask;
  };
  return weight == 0 ? pixel : 0xFF000000 | mix(0xFF00FF) | mix(0x00FF00);
}

std::uint32_t weight_of(double opacity) { return std::lround(256 * std::clamp(opacity, 0.0, 1.0)); }

/// The pixels of one row of the picture that fall inside an image, and their indices there.
struct RowPath {
  Vec3 start, step;
  int first = 0, end = 0;

  RowPath(const Viewport& viewport, const Image& image, const Affine& to_index, std::int64_t row)
      : start(to_index(viewport.world_at(0.5, static_cast<double>(row) + 0.5))),
        step(to_index.direction(viewport.right * viewport.pixel_size)) {
    double low = 0, high = viewport.width - 1;
    for (int axis = 0; axis < 3; ++axis) {
      // A hair inside, so that rounding never leaves the image.
      const double near = -0.499 - start[axis], far = image.size()[axis] - 0.501 - start[axis];
      if (std::abs(step[axis]) < 1e-9) {
        if (near > 0 || far < 0) return;
        step[axis] = 0;
        continue;
      }
      low = std::max(low, std::min(near / step[axis], far / step[axis]));
      high = std::min(high, std::max(near / step[axis], far / step[axis]));
    }
    if (low > high) return;
    first = static_cast<int>(std::ceil(low));
    end = static_cast<int>(high) + 1;
  }

  Vec3 index(int x) const { return start + step * x; }
  Voxel nearest(int x) const {
    const Vec3 shifted = index(x) + Vec3{0.5, 0.5, 0.5};
    return {static_cast<int>(shifted.x), static_cast<int>(shifted.y), static_cast<int>(shifted.z)};
  }
};

/// Linear interpolation that skips the axes along which the point is on a voxel, as it is across a stored slice.
template <class T>
float interpolate(const T* samples, Extent size, int channels, Vec3 index) {
  std::array<std::int64_t, 3> steps{};
  std::array<float, 3> fractions{};
  for (int axis = 0; axis < 3; ++axis) {
    const double inside = std::clamp(index[axis] + 1e-4, 0.0, size[axis] - 1.0);
    const int whole = static_cast<int>(inside);
    samples += whole * size.stride(axis) * channels;
    fractions[axis] = static_cast<float>(inside - whole);
    steps[axis] = fractions[axis] > 1e-3F ? size.stride(axis) * channels : 0;
  }
  const auto along = [&](int axis, const T* at, const auto& value) {
    const float near = value(at);
    return steps[axis] == 0 ? near : near + fractions[axis] * (value(at + steps[axis]) - near);
  };
  const auto line = [&](const T* at) { return along(0, at, [](const T* one) { return static_cast<float>(*one); }); };
  return along(2, samples, [&](const T* at) { return along(1, at, line); });
}

template <class T>
void draw_image(const Layer& layer, const Viewport& viewport, Picture& picture) {
  const Image image = layer.shown_frame();
  const Affine to_index = image.geometry().to_world.inverse();
  const T* samples = image.samples<T>().data();
  const std::uint8_t* validity = image.view().validity;
  const auto low = static_cast<float>(layer.display.window.low);
  const auto gain = static_cast<float>(255 / std::max(layer.display.window.high - layer.display.window.low, 1e-30));
  const std::uint32_t weight = weight_of(layer.display.opacity), flip = image.metadata().inverted ? 0xFFFFFF : 0;
  const bool colour = image.metadata().colour && image.channels() >= 3;
  const auto level = [&](float value) {
    return static_cast<std::uint32_t>(smaller(255, larger(0, (value - low) * gain + 0.5F)));
  };
  parallel_for(picture.height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t y = begin; y < end; ++y) {
      const RowPath path(viewport, image, to_index, y);
      for (int x = path.first; x < path.end; ++x) {
        const auto channel = [&](int i) {
          return interpolate(samples + i, image.size(), image.channels(), path.index(x));
        };
        float value = channel(0);
        if (validity || !has_value(value)) value = image.view().at(image.size().offset(path.nearest(x)));
        if (!has_value(value)) continue;
        const Colour shade =
            colour ? level(value) << 16 | level(channel(1)) << 8 | level(channel(2)) : level(value) * 0x010101;
        picture.row(y)[x] = blend(picture.row(y)[x], shade ^ flip, weight);
      }
    }
  });
}

/// The label that each pixel shows, with 0 for hidden ones.
std::vector<Label> sample_labels(const Layer& layer, const Viewport& viewport) {
  std::vector<Label> shown(static_cast<std::size_t>(viewport.width) * viewport.height);
  const Affine to_index = layer.image.geometry().to_world.inverse();
  const Extent size = layer.image.size();
  with_labels(layer.image, [&](auto samples) {
    parallel_for(viewport.height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
      Label stored = 0, label = 0;
      for (std::int64_t y = begin; y < end; ++y) {
        const RowPath path(viewport, layer.image, to_index, y);
        for (int x = path.first; x < path.end; ++x) {
          if (const Label here = samples[size.offset(path.nearest(x))]; here != stored) {
            stored = here;
            label = layer.shown(stored);
            if (const auto style = layer.styles.find(label); style != layer.styles.end() && !style->second.visible) {
              label = 0;
            }
          }
          shown[y * viewport.width + x] = label;
        }
      }
    });
  });
  return shown;
}

/// How one label is painted inside and on its border.
struct Paint {
  Colour fill = 0, border = 0;
  std::uint32_t fill_weight = 0, border_weight = 0;
  bool all_round = false;  ///< Otherwise two neighbours share one line.
};

Paint paint_for(const Layer& layer, Label label, const Highlight& highlight) {
  const auto style = layer.styles.find(label);
  const Colour colour = style != layer.styles.end() ? style->second.colour : default_colour(label);
  const double opacity = layer.display.opacity, fill = layer.display.outline ? 0 : opacity;
  const Pick pick{layer.id, label};
  if (highlight.selected.contains(pick)) {
    return {blend(colour, 0xFFFFFF, 70), 0xFFFFFF, weight_of(std::max(fill, 0.55)), 256, true};
  }
  if (highlight.hovered == pick) return {blend(colour, 0xFFFFFF, 40), 0xFFF2A8, weight_of(fill + 0.25), 256, true};
  const bool cells = layer.kind == LayerKind::regions;
  const Colour border = cells && layer.display.outline ? 0x58C7F3 : colour;
  const bool edged = layer.display.outline || layer.kind != LayerKind::labels;
  return {colour, border, weight_of(fill), weight_of(edged ? 2.5 * opacity : opacity), !cells};
}

void draw_labels(const Layer& layer, const std::vector<Label>& shown, const Highlight& highlight, Picture& picture) {
  const std::int64_t width = picture.width, height = picture.height;
  parallel_for(height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
    Label painted = 0;
    Paint paint;
    for (std::int64_t y = begin; y < end; ++y) {
      for (std::int64_t x = 0, i = y * width; x < width; ++x, ++i) {
        const Label label = shown[i];
        if (label == 0) continue;
        if (label != painted) paint = paint_for(layer, painted = label, highlight);
        const bool border =
            (x + 1 < width && shown[i + 1] != label) || (y + 1 < height && shown[i + width] != label) ||
            (paint.all_round && ((x > 0 && shown[i - 1] != label) || (y > 0 && shown[i - width] != label)));
        picture.pixels[i] = border ? blend(picture.pixels[i], paint.border, paint.border_weight)
                                   : blend(picture.pixels[i], paint.fill, paint.fill_weight);
      }
    }
  });
}

/// The middle of a layer's labels, or else of its grid.
Voxel focus_of(const Layer& layer) {
  const Extent size = layer.image.size();
  const auto centroid = layer.kind == LayerKind::labels ? summarise(layer.image).centroid : std::nullopt;
  if (!centroid) return {size.x / 2, size.y / 2, size.z / 2};
  return nearest_voxel(layer.image.geometry().to_world.inverse()(*centroid));
}

}  // namespace

Picture render_slice(const std::vector<const Layer*>& layers, const Viewport& viewport, const Highlight& highlight) {
  Picture picture(viewport.width, viewport.height);
  const Layer* by_hand = nullptr;
  if (!layers.empty() && layers.back()->kind == LayerKind::assigned && layers.back()->display.visible) {
    by_hand = layers.back();
  }
  const std::vector<Label> assigned = by_hand ? sample_labels(*by_hand, viewport) : std::vector<Label>();
  for (const Layer* layer : layers) {
    if (!layer->display.visible) continue;
    if (!layer->is_labels()) {
      with_sample_type(layer->image.type(), [&]<class T>(T) { draw_image<T>(*layer, viewport, picture); });
    } else if (layer == by_hand) {
      draw_labels(*layer, assigned, highlight, picture);
    } else {
      std::vector<Label> shown = sample_labels(*layer, viewport);
      for (std::size_t i = 0; i < assigned.size(); ++i) shown[i] = assigned[i] == 0 ? shown[i] : 0;
      draw_labels(*layer, shown, highlight, picture);
    }
  }
  return picture;
}

Picture render_overview(const std::vector<const Layer*>& layers) {
  const Image& image = layers.front()->image;
  const int columns = image.size().z == 1 ? 1 : 3, tile = columns == 1 ? 720 : 420;
  const Voxel focus = focus_of(*layers.back());
  const std::vector<std::vector<const Layer*>> rows{{layers.front()}, layers};
  Picture sheet(columns * tile, layers.size() == 1 ? tile : 2 * tile);
  for (int row = 0; row * tile < sheet.height; ++row) {
    for (int column = 0; column < columns; ++column) {
      const SlicePlane plane(image, static_cast<Orientation>(column));
      const Picture slice = render_slice(rows[row], plane.fit(focus[plane.axis()], tile, tile));
      for (int y = 0; y < tile; ++y) {
        std::copy_n(slice.row(y), tile, sheet.row(row * tile + y) + std::ptrdiff_t{column} * tile);
      }
    }
  }
  return sheet;
}

}  // namespace tessera
