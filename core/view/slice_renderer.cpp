#include "core/view/slice_renderer.hpp"

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/view/image_renderer.hpp"
#include "core/view/row_path.hpp"
#include "core/view/shader.hpp"

namespace tessera {
namespace {

/// The label that each pixel shows, with 0 for hidden ones.
std::vector<Label> sample_labels(const Layer& layer, const Viewport& viewport) {
  std::vector<Label> shown(static_cast<std::size_t>(viewport.width) * viewport.height);
  const Affine to_index = layer.image.geometry().to_world.inverse();
  const Extent size = layer.image.size();
  const Layer::Lookup label_of = layer.shown();
  const LabelStyles& styles = layer.styles();
  with_labels(layer.image, [&](auto samples) {
    parallel_for(viewport.height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
      Label stored = 0;
      Label label = 0;
      for (std::int64_t y = begin; y < end; ++y) {
        const RowPath path(viewport, layer.image, to_index, y);
        Label* row = &shown[y * viewport.width];
        path.for_each_nearest(size, [&](int x, std::int64_t voxel) {
          if (const Label here = samples[voxel]; here != stored) {
            stored = here;
            label = label_of(stored);
            if (const auto style = styles.find(label); style != styles.end() && !style->second.visible) label = 0;
          }
          row[x] = label;
        });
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

/// The colour of each label: its own, or that of its value in a column.
class Palette {
 public:
  explicit Palette(const Layer& layer) : layer_(layer), shader_(layer) {
    if (layer.attributes()) column_ = layer.attributes()->find(layer.display.colour_by);
  }

  Colour operator()(Label label) const {
    if (column_) {
      const auto value = static_cast<float>(layer_.attributes()->number(*column_, label - 1));
      return has_value(value) ? shader_(value) : 0x808080;
    }
    const auto style = layer_.styles().find(label);
    return style != layer_.styles().end() ? style->second.colour : default_colour(label);
  }

 private:
  const Layer& layer_;
  Shader shader_;
  std::optional<int> column_;
};

/// From 1 down to a sixth, as the outlines of a scene would come to cover it.
double outline_strength(const Layer& layer, const std::vector<Label>& shown) {
  if (layer.image.size().z > 1 || !layer.display.outline) return 1;
  int labelled = 0;
  int borders = 0;
  for (std::size_t i = 1; i < shown.size(); i += 7) {
    labelled += shown[i] != 0 ? 1 : 0;
    borders += shown[i] != 0 && shown[i - 1] != 0 && shown[i] != shown[i - 1] ? 1 : 0;
  }
  return borders > 0 ? std::clamp(0.09 * labelled / borders, 1.0 / 6, 1.0) : 1;
}

Paint paint_for(const Layer& layer, Label label, Colour colour, double strength, const Highlight& highlight) {
  const double opacity = layer.display.means && !layer.display.outline ? 0 : layer.display.opacity;
  const double fill = layer.display.outline ? 0 : opacity;
  const Pick pick{layer.id, label};
  if (highlight.selected.contains(pick)) {
    return {blend(colour, 0xFFFFFF, 70), 0xFFFFFF, weight_of(std::max(fill, 0.55)), 256, true};
  }
  if (highlight.hovered == pick) return {blend(colour, 0xFFFFFF, 40), 0xFFF2A8, weight_of(fill + 0.25), 256, true};
  const auto* cells = layer.as<RegionTree>();
  Colour border = colour;
  if (cells && layer.display.outline) border = cells->nested() ? 0xFFE14D : 0x58C7F3;
  if (layer.display.outline) border = layer.display.outline_colour.value_or(border);
  const bool edged = layer.display.outline || !layer.is_plain_labels();
  const double line = edged ? std::min(1.0, 2.5 * opacity) * strength : opacity;
  return {colour, border, weight_of(fill), weight_of(line),
          !cells && !(layer.attributes() && layer.display.outline_colour)};
}

/// Each segment's mean as the image under it would draw that, or nothing if they are not to be shown.
std::vector<Colour> mean_colours(const Layer& layer, const Layer& source) {
  if (!layer.display.means || !layer.as<Labelling>()->statistics || !source.is<Intensities>()) return {};
  const Statistics& statistics = layer.statistics();
  const std::size_t bands = statistics.of.image.channels();
  if (statistics.band_sums.empty() || source.image.channels() != statistics.of.image.channels()) return {};
  const Shader shader(source);
  const Cut& cut = *layer.shown().cut;
  std::vector<std::array<float, 4>> sums(cut.regions + std::size_t{1});
  for (Label finest = 1; finest < statistics.band_sums.size() / bands; ++finest) {
    auto& sum = sums[cut.region_of[finest]];
    for (int i = 0; i < shader.inputs(); ++i) sum[i] += statistics.band_sums[finest * bands + shader.channel(i)];
    sum[3] += static_cast<float>(statistics.sums.of(finest).voxels);
  }
  std::vector<Colour> colours;
  for (const auto& [red, green, blue, pixels] : sums)
    colours.push_back(shader.inputs() == 1 ? shader(red / pixels)
                                           : shader(red / pixels, green / pixels, blue / pixels));
  return colours;
}

void draw_labels(const Layer& layer, const std::vector<Label>& shown, const std::vector<Colour>& means,
                 const Highlight& highlight, int thinnest_line, Picture& picture) {
  const Palette palette(layer);
  const double strength = outline_strength(layer, shown);
  const int wanted = layer.display.outline ? layer.display.outline_width : 1;
  const std::int64_t line = thinnest_line * std::max(1L, std::lround(wanted * strength * strength));
  const std::int64_t width = picture.width;
  const std::int64_t height = picture.height;
  parallel_for(height, rows_at_once, [&](std::int64_t begin, std::int64_t end) {
    Label painted = 0;
    Paint paint;
    for (std::int64_t y = begin; y < end; ++y) {
      for (std::int64_t x = 0, i = y * width; x < width; ++x, ++i) {
        const Label label = shown[i];
        if (label == 0) continue;
        if (label != painted) paint = paint_for(layer, label, palette(label), strength, highlight);
        painted = label;
        if (!means.empty()) picture.pixels[i] = 0xFF000000 | means[label];
        const auto leaves_line = [&](Label earlier) { return earlier == 0 || (paint.all_round && earlier != label); };
        const bool border =
            (x + line < width && shown[i + line] != label) || (y + line < height && shown[i + line * width] != label) ||
            (x >= line && leaves_line(shown[i - line])) || (y >= line && leaves_line(shown[i - line * width]));
        picture.pixels[i] = border ? blend(picture.pixels[i], paint.border, paint.border_weight)
                                   : blend(picture.pixels[i], paint.fill, paint.fill_weight);
      }
    }
  });
}

/// The middle of a volume's labels, or else of its grid.
Voxel focus_of(const Layer& layer) {
  const Extent size = layer.image.size();
  const auto centroid = (layer.is_plain_labels() || layer.is<HandLabels>()) && size.z > 1
                            ? summarise(layer.image).centroid
                            : std::nullopt;
  if (!centroid) return {size.x / 2, size.y / 2, size.z / 2};
  return nearest_voxel(layer.image.geometry().to_world.inverse()(*centroid));
}

}  // namespace

Picture render_slice(const std::vector<const Layer*>& layers, const Viewport& viewport, const Highlight& highlight) {
  Picture picture(viewport.width, viewport.height);
  const auto sampled = [&](const Layer& labels) {
    const Layer* copy =
        topmost(layers, [&](const Layer& layer) { return layer.copy_of() != 0 && layer.copy_of() == labels.source; });
    return sample_labels(labels, copy ? in_world_of(*copy, viewport) : viewport);
  };
  const Layer* by_hand =
      topmost(layers, [](const Layer& layer) { return layer.is<HandLabels>() && layer.display.visible; });
  const std::vector<Label> assigned = by_hand ? sampled(*by_hand) : std::vector<Label>();
  for (const Layer* layer : layers) {
    if (!layer->display.visible) continue;
    if (!layer->is_labels()) {
      draw_image(*layer, viewport, picture);
    } else if (layer == by_hand) {
      draw_labels(*layer, assigned, {}, highlight, viewport.line_width, picture);
    } else {
      std::vector<Label> shown = sampled(*layer);
      const bool stays_whole = layer->is<Strokes>() || layer->is<Samples>() ||
                               (by_hand && by_hand->display.outline && layer->is_plain_labels());
      const std::size_t covered = stays_whole ? 0 : assigned.size();
      const auto source = std::ranges::find(layers, layer->source, &Layer::id);
      for (std::size_t i = 0; i < covered; ++i) shown[i] = assigned[i] == 0 ? shown[i] : 0;
      draw_labels(*layer, shown, mean_colours(*layer, source == layers.end() ? *layers.front() : **source), highlight,
                  viewport.line_width, picture);
    }
  }
  return picture;
}

Picture render_threshold(const Image& values, const Threshold& threshold, Colour colour, const Viewport& viewport) {
  Picture picture(viewport.width, viewport.height);
  const Affine to_index = values.geometry().to_world.inverse();
  const SampleView view = values.view();
  parallel_each(viewport.height, rows_at_once, [&](std::int64_t y) {
    RowPath(viewport, values, to_index, y).for_each_nearest(values.size(), [&](int x, std::int64_t voxel) {
      if (threshold.holds(view.at(voxel))) picture.row(y)[x] = 0xFF000000 | colour;
    });
  });
  return picture;
}

Picture render_thumbnail(const std::vector<const Layer*>& layers, int side) {
  const SlicePlane plane(layers.front()->image, Orientation::axial);
  const bool on_grid = same_grid(layers.back()->image, layers.front()->image);
  const Voxel focus = focus_of(on_grid ? *layers.back() : *layers.front());
  return render_slice(layers, plane.fit(focus[plane.axis()], side, side));
}

Picture render_overview(const std::vector<const Layer*>& layers, const Layer* detail) {
  const Image& image = layers.front()->image;
  const int columns = image.size().z == 1 ? 1 : 3;
  const int tile = columns == 1 ? 720 : 420;
  const Layer& topmost_layer = detail ? *detail : *layers.back();
  const Voxel focus = focus_of(same_grid(topmost_layer.image, image) ? topmost_layer : *layers.front());
  std::vector<std::vector<const Layer*>> rows{{layers.front()}};
  if (layers.size() > 1) rows.push_back(layers);
  if (detail) rows.push_back({layers.front(), detail});
  Picture sheet(columns * tile, static_cast<int>(rows.size()) * tile);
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
