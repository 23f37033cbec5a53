#include "core/methods/objects/deep.hpp"

#include <Eigen/Cholesky>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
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

/// Where the tiles start along one axis, in patches.
std::vector<int> tile_starts(int length, int shift) {
  constexpr int farthest_apart = 24;
  const int spare = std::max(length - patches, 0);
  const int steps = ceil_div(spare, farthest_apart);
  std::vector<int> starts;
  for (int step = 0; step < steps; ++step) starts.push_back(spare * step / steps + shift);
  starts.push_back(steps == 0 ? shift : spare - shift);
  return starts;
}

/// The features ripple with a period of about four patches, so each tile has a twin that is shifted by half of that.
std::vector<Voxel> tile_corners(Extent size) {
  std::vector<Voxel> corners;
  for (const int shift : {0, 2}) {
    for (const int top : tile_starts(size.y, shift)) {
      for (const int left : tile_starts(size.x, shift)) corners.push_back({left, top, 0});
    }
  }
  return corners;
}

/// Adds a tile's features to the mean of each patch. A patch counts for more the nearer it is to the tile's middle.
void blend_tile(const network::Tensor& own, Voxel corner, Image& features, std::vector<float>& totals) {
  const auto means = features.writable<float>();
  const Box tile{corner, {patches, patches, 1}};
  const auto weight_along = [](int patch) { return static_cast<float>(std::min(patch + 1, patches - patch)); };
  for (std::int64_t patch = 0; patch < tile.size.count(); ++patch) {
    const Voxel inner = tile.size.voxel(patch);
    if (!features.size().contains(tile.outer(inner))) continue;
    const std::int64_t at = features.size().offset(tile.outer(inner));
    const float weight = weight_along(inner.x) * weight_along(inner.y);
    totals[at] += weight;
    const float share = weight / totals[at];
    for (std::int64_t i = 0; i < deep_width; ++i)
      means[at * deep_width + i] += share * (own.floats[patch * deep_width + i] - means[at * deep_width + i]);
  }
}

/// The network's features tell where in its tile a patch lies, and a classifier with few samples
/// would draw that as stripes. On noise they tell nothing else, so this matrix damps the directions that vary there.
Eigen::MatrixXf position_filter(const network::Session& dino, Context& context) {
  constexpr std::int64_t side = std::int64_t{patches} * patch_side;
  constexpr float halved_variance = 0.5F;
  std::vector<float> noise(3 * side * side);
  for (std::size_t i = 0; i < noise.size(); ++i)
    noise[i] = static_cast<float>(scramble(i) % 1001) / 1000 * 3.5F - 1.75F;
  const network::Tensor seen =
      dino.run({{"image", network::Tensor::of({1, 3, side, side}, noise)}}, {}, context).at("features");
  Eigen::MatrixXf varying = Eigen::MatrixXf::Map(seen.floats.data(), deep_width, std::ssize(seen.floats) / deep_width);
  varying.colwise() -= Eigen::VectorXf(varying.rowwise().mean());
  const Eigen::MatrixXf identity = Eigen::MatrixXf::Identity(deep_width, deep_width);
  Eigen::MatrixXf damping = identity;
  damping.selfadjointView<Eigen::Lower>().rankUpdate(varying,
                                                     1 / (halved_variance * static_cast<float>(varying.cols())));
  return damping.llt().solve(identity);
}

void filter_patches(Image& features, const Eigen::MatrixXf& filter) {
  const auto values = features.writable<float>();
  parallel_for(features.size().count(), 256, [&](std::int64_t begin, std::int64_t end) {
    auto some = Eigen::MatrixXf::Map(&values[begin * deep_width], deep_width, end - begin);
    some = filter * some;
  });
}

Image find_patch_features(const Image& image, const network::Session& dino, Context& context) {
  constexpr int side = patches * patch_side;
  const network::Grid grid = network::upright_slices(image, 2);
  const Extent size{ceil_div(image.size()[grid[2].along], patch_side),
                    ceil_div(image.size()[grid[1].along], patch_side), 1};
  require_memory(4 * deep_width * size.count(), "work on a part with --roi");
  Image features(SampleType::float32, size, {}, deep_width);
  std::ranges::fill(features.writable<float>(), 0);
  std::vector<float> totals(size.count());
  const std::vector<network::Channel> channels = network::photograph_channels(image);
  const std::vector<Voxel> corners = tile_corners(size);
  for (double done = 0; const Voxel corner : corners) {
    context.report("Deep features", done++ / static_cast<double>(corners.size()));
    network::Tensor picture =
        network::sampled(image, grid, {0, corner.y * patch_side, corner.x * patch_side}, {1, side, side}, channels);
    picture.shape = {1, 3, side, side};
    blend_tile(dino.run({{"image", picture}}, {}, context).at("features"), corner, features, totals);
  }
  filter_patches(features, position_filter(dino, context));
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
