#include "core/methods/objects/deep.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/labels/layering.hpp"
#include "core/network/sampling.hpp"
#include "core/task/cache.hpp"

namespace tessera::objects {
namespace {

using network::dino::patch_side;
using network::dino::patches;
constexpr std::int64_t deep_width = network::dino::width;

/// The tiles along one axis. A patch counts for more the nearer it is to a tile's middle.
struct TileRow {
  std::vector<int> starts;
  std::vector<float> totals;

  static float weight(int patch) { return static_cast<float>(std::min(patch + 1, patches - patch)); }

  explicit TileRow(int length) : totals(std::max(length, patches)) {
    constexpr int farthest_apart = 24;
    const int spare = std::max(length - patches, 0);
    const int steps = ceil_div(spare, farthest_apart);
    for (int step = 0; step <= steps; ++step) starts.push_back(steps == 0 ? 0 : spare * step / steps);
    for (const int start : starts) {
      for (int patch = 0; patch < patches; ++patch) totals[start + patch] += weight(patch);
    }
  }

  float share(int start, int patch) const { return weight(patch) / totals[start + patch]; }
};

Image find_patch_features(const Image& image, const network::Session& dino, Context& context) {
  constexpr int side = patches * patch_side;
  const network::Grid grid = network::upright_slices(image, 2);
  const Extent size{ceil_div(image.size()[grid[2].along], patch_side),
                    ceil_div(image.size()[grid[1].along], patch_side), 1};
  require_memory(4 * deep_width * size.count(), "work on a part with --roi");
  Image features(SampleType::float32, size, {}, deep_width);
  const auto sums = features.writable<float>();
  std::ranges::fill(sums, 0);
  const std::vector<network::Channel> channels = network::photograph_channels(image);
  const TileRow down(size.y);
  const TileRow across(size.x);
  const auto tiles = static_cast<double>(down.starts.size() * across.starts.size());
  for (double done = 0; const int top : down.starts) {
    for (const int left : across.starts) {
      context.report("Deep features", done++ / tiles);
      network::Tensor picture =
          network::sampled(image, grid, {0, top * patch_side, left * patch_side}, {1, side, side}, channels);
      picture.shape = {1, 3, side, side};
      const network::Tensor own = dino.run({{"image", picture}}, {}, context).at("features");
      for (int patch = 0; patch < patches * patches; ++patch) {
        const Voxel at{left + patch % patches, top + patch / patches, 0};
        if (!size.contains(at)) continue;
        const float share = across.share(left, patch % patches) * down.share(top, patch / patches);
        for (std::int64_t i = 0; i < deep_width; ++i)
          sums[size.offset(at) * deep_width + i] += share * own.floats[patch * deep_width + i];
      }
    }
  }
  return features;
}

/// Says how much of each patch some runs of pixels cover, when the patches are interpolated linearly.
class PatchShares {
 public:
  PatchShares(const Image& image, Extent patch_grid) : size_(image.size()) {
    const network::Grid grid = network::upright_slices(image, 2);
    for (const int axis : {0, 1}) {
      const network::GridAxis& own = grid.at(2 - axis);
      for (int pixel = 0; pixel < size_[own.along]; ++pixel) {
        const double place = std::clamp(own.in_grid(pixel + 0.5) / patch_side - 0.5, 0.0, patch_grid[axis] - 1.0);
        const int first = static_cast<int>(place);
        const std::int64_t stride = patch_grid.stride(axis);
        places_.at(own.along).push_back(
            {{first * stride, std::min(first + 1, patch_grid[axis] - 1) * stride}, place - first});
      }
    }
  }

  /// By the patch's offset.
  std::map<std::int64_t, double> of(const Runs& runs) const {
    std::map<std::int64_t, double> shares;
    for (const LabelRun& run : runs) {
      const Voxel start = size_.voxel(run.first);
      const Place& row = places_[1][start.y];
      for (int x = start.x; x < start.x + run.count;) {
        const std::array between = places_[0][x].offsets;
        std::array<double, 2> sums{};
        for (; x < start.x + run.count && places_[0][x].offsets == between; ++x) {
          sums[0] += 1 - places_[0][x].share;
          sums[1] += places_[0][x].share;
        }
        for (const int side : {0, 1}) {
          shares[row.offsets[0] + between.at(side)] += (1 - row.share) * sums.at(side);
          shares[row.offsets[1] + between.at(side)] += row.share * sums.at(side);
        }
      }
    }
    return shares;
  }

 private:
  struct Place {
    std::array<std::int64_t, 2> offsets;
    double share;  ///< Of the second.
  };

  Extent size_;
  std::array<std::vector<Place>, 2> places_;  ///< By the image's axis, and then by pixel.
};

/// The measures with these many, of which the first are kept.
Image with_measure_count(const Image& measures, std::int64_t count) {
  Image resized(SampleType::float32, {measures.size().x, static_cast<int>(count), 1});
  parallel_copy(resized.writable_bytes().data(), measures.bytes().data(),
                static_cast<std::int64_t>(std::min(resized.byte_count(), measures.byte_count())));
  return resized;
}

}  // namespace

bool suits_deep_features(const Image& image) {
  const VoxelSides sides = voxel_sides(image);
  return image.size().z == 1 && sides.unit == "m" && sides.lengths.x <= 1.05;
}

Image patch_features(const Image& image, network::Runtime& networks, Device device, Context& context) {
  struct Kept {
    Image features;
  };
  if (image.size().z > 1) throw Error("deep features are for 2D images, and this is a volume");
  const auto find = [&] {
    return Kept{find_patch_features(image, *networks.open(network::dino::encoder(), device, context), context)};
  };
  return cached(context.resources.cache, CacheKey(image).with(device == Device::gpu ? "gpu" : "cpu"), find).features;
}

Measured with_deep_features(Measured measured, const Image& image, const Image& patch_grid, const Context& context) {
  AttributeTable table = measured.table();
  const auto rows = static_cast<std::int64_t>(table.rows());
  const std::int64_t first = std::ssize(table.measure_names);
  for (std::int64_t i = 1; i <= deep_width; ++i) table.measure_names.push_back(text("{}{}", deep_prefix, i));
  std::erase_if(table.fields.columns,
                [&](const Column& field) { return std::ranges::count(table.measure_names, field.title) > 0; });
  table.measures = with_measure_count(table.measures, first + deep_width);
  const auto measures = table.measures.writable<float>().subspan(first * rows);
  const auto features = patch_grid.samples<float>();
  const RunsByLabel shapes = whole_shapes(measured.objects.image);
  const PatchShares shares(image, patch_grid.size());
  const auto measure_row = [&](std::int64_t row) {
    std::array<float, deep_width> means{};
    const auto shape = shapes.find(row + 1);
    if (shape == shapes.end()) {
      means.fill(no_value);
    } else {
      const auto pixels = static_cast<double>(voxels_in(shape->second));
      for (const auto [patch, share] : shares.of(shape->second)) {
        const auto weight = static_cast<float>(share / pixels);
        for (std::int64_t i = 0; i < deep_width; ++i) means[i] += weight * features[patch * deep_width + i];
      }
    }
    for (std::int64_t i = 0; i < deep_width; ++i) measures[i * rows + row] = means[i];
  };
  parallel_each(rows, 256, measure_row, context.stop);
  measured.objects.image.metadata().attributes = std::make_shared<const AttributeTable>(std::move(table));
  return measured;
}

AttributeTable without_deep_features(AttributeTable table) {
  if (std::erase_if(table.measure_names, [](const std::string& name) { return name.starts_with(deep_prefix); }) > 0)
    table.measures = with_measure_count(table.measures, std::ssize(table.measure_names));
  return table;
}

}  // namespace tessera::objects
