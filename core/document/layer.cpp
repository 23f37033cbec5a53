#include "core/document/layer.hpp"

#include <algorithm>
#include "core/cpu/parallel.hpp"
#include "core/image/pyramid.hpp"
#include "core/image/summary.hpp"

namespace tessera {

namespace {

bool is_scene(const Image& image) { return image.geometry().space == Space::map; }

/// By their names where those tell, and else the first three.
std::array<int, 3> natural_bands(const Image& image) {
  const std::vector<std::string>& names = image.metadata().band_names;
  for (const auto& wanted :
       {std::array{"red", "green", "blue"}, std::array{"B04", "B03", "B02"}, std::array{"B4", "B3", "B2"}}) {
    std::array<int, 3> found{};
    for (int i = 0; i < 3; ++i) found[i] = static_cast<int>(std::ranges::find(names, wanted[i]) - names.begin());
    if (std::ranges::max(found) < std::ssize(names)) return found;
  }
  return {0, 1, std::min(2, image.channels() - 1)};
}

std::vector<float> sum_bands(const Layer& layer, const Image& image) {
  const auto labels = layer.image.samples<Label>();
  const std::int64_t width = image.size().x, bands = image.channels();
  std::vector<float> sums(layer.sums->size() * bands), values(width);
  for (std::int64_t start = 0; start < std::ssize(labels); start += width) {
    for (int band = 0; band < bands; ++band) {
      image.view().read(start, width, values.data(), band);
      for (std::int64_t x = 0; x < width;) {
        const Label label = labels[start + x];
        float run = 0;
        while (x < width && labels[start + x] == label) run += values[x++];
        sums[label * bands + band] += run;
      }
    }
  }
  return sums;
}

}  // namespace

Grouping Grouping::of(std::shared_ptr<const Cut> chosen, std::vector<Label> split) {
  auto cut = split.empty() ? chosen : std::make_shared<const Cut>(split_off(*chosen, split));
  return {std::move(chosen), std::move(split), std::move(cut)};
}

void prepare_layer(Layer& layer, const Image& intensities, const std::stop_token& stop) {
  if (layer.is_labels()) {
    layer.sums = std::make_shared<const std::vector<LabelSums>>(sum_labels(layer.image, intensities, stop));
    if (layer.hierarchy && !layer.hierarchy->levels.empty())
      layer.band_sums = std::make_shared<const std::vector<float>>(sum_bands(layer, intensities));
    return;
  }
  const Image& image = layer.image;
  if (image.channels() > 1 && (is_scene(image) || (image.metadata().raster && !image.metadata().colour))) {
    layer.display.mix = stretched(image, layer.display.mix ? layer.display.mix->bands : natural_bands(image));
  }
  layer.display.window = layer.display.mix ? Interval{0, 100} : default_window(image);
  layer.pyramid = std::make_shared<const std::vector<Image>>(pyramid_of(image));
}

Interval default_window(const Image& image) {
  if (image.metadata().window) return *image.metadata().window;
  if (image.metadata().colour && image.type() == SampleType::uint8) return {0, 255};
  if (const Interval most = is_scene(image) ? percentiles(image, 0.02, 0.98) : percentiles(image, 0.001, 0.999);
      most.high > most.low)
    return most;
  const Summary all = summarise(image);
  return all.max > all.min ? Interval{all.min, all.max} : Interval{all.min - 1, all.min + 1};
}

BandMix stretched(const Image& image, std::array<int, 3> bands) {
  BandMix mix{bands, {}};
  for (int i = 0; i < 3; ++i) {
    Interval& range = mix.stretch[i] = percentiles(image, 0.02, 0.98, bands[i]);
    if (range.high == range.low) range = percentiles(image, 0, 1, bands[i]);
    if (range.high == range.low) range = {range.low - 1, range.low + 1};
  }
  return mix;
}

std::vector<Label> parents_of(const Layer& layer) {
  if (!layer.hierarchy) return layer.parents;
  const std::vector<Level>& levels = layer.hierarchy->levels;
  const auto shown = std::ranges::find(levels, layer.grouping.chosen, &Level::cut);
  if (levels.end() - shown < 2) return {};
  std::vector<Label> parents(layer.grouping.cut->regions + std::size_t{1});
  for (Label basin = 1; basin <= layer.hierarchy->basins; ++basin)
    parents[layer.shown(basin)] = shown[1].cut->region_of[basin];
  return parents;
}

Image layer_voxels(const Layer& layer) {
  return layer.grouping.cut ? region_labels(layer.image, *layer.grouping.cut, layer.relief) : layer.image;
}

std::vector<LabelSums> layer_sums(const Layer& layer) {
  if (!layer.sums) return {};
  if (!layer.grouping.cut) return *layer.sums;
  // Millions of basins in a few regions are added up in pieces, or the window would wait for them.
  const std::int64_t basins = std::ssize(*layer.sums), slots = layer.grouping.cut->regions + std::int64_t{1};
  const std::int64_t grain = std::max<std::int64_t>(1 << 16, 16 * slots);
  std::vector<std::vector<LabelSums>> pieces(ceil_div(basins, grain));
  parallel_for(basins, grain, [&](std::int64_t begin, std::int64_t end) {
    std::vector<LabelSums>& own = pieces[begin / grain] = std::vector<LabelSums>(slots);
    for (auto basin = static_cast<Label>(begin); basin < end; ++basin) own[layer.shown(basin)] += (*layer.sums)[basin];
  });
  std::vector<LabelSums> sums = std::move(pieces.at(0));
  for (std::size_t piece = 1; piece < pieces.size(); ++piece) {
    for (std::int64_t region = 0; region < slots; ++region) sums[region] += pieces[piece][region];
  }
  sums[0] = {};
  return sums;
}

Label label_at(const Layer& layer, Vec3 world) {
  const Voxel at = nearest_voxel(layer.image.geometry().to_world.inverse()(world));
  return layer.image.size().contains(at) ? layer.shown(static_cast<Label>(layer.image.value(at))) : 0;
}

}  // namespace tessera
