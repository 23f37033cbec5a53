#include "core/methods/prompt/segmenter.hpp"

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"
#include "core/labels/components.hpp"
#include "core/network/recent.hpp"
#include "core/task/cache.hpp"

namespace tessera::prompt {
namespace {

using network::Tensor;
using network::Tensors;
using network::sam::PointKind;

/// The prompts as the decoder takes them.
struct Points {
  std::vector<float> places;
  std::vector<std::int64_t> kinds;

  void add(float x, float y, PointKind kind) {
    places.insert(places.end(), {x, y});
    kinds.push_back(static_cast<std::int64_t>(kind));
  }

  Tensors with(Tensors embedded, const Tile& tile, const Reading* earlier) const {
    const std::int64_t side = tile.side / 4;
    embedded["points"] = Tensor::of({1, std::ssize(kinds), 2}, places);
    embedded["kinds"] = Tensor::of_integers({1, std::ssize(kinds)}, kinds);
    embedded["earlier"] = earlier ? earlier->logits : Tensor::of({1, 1, side, side}, std::vector<float>(side * side));
    embedded["has_earlier"] = Tensor::of({1}, {earlier ? 1.F : 0.F});
    return embedded;
  }
};

float on_tile(const network::GridAxis& axis, Vec3 place) { return static_cast<float>(axis.in_grid(place[axis.along])); }

Reading reading_in(const Tensors& decoded, std::int64_t mask) {
  const auto part = [&](const std::string& name, const network::Shape& shape) {
    const Tensor& all = decoded.at(name);
    const std::int64_t count = network::element_count(shape);
    return Tensor{.shape = shape, .floats = all.floats.subspan(mask * count, count), .owner = all.owner};
  };
  const std::int64_t side = decoded.at("masks").shape.back();
  return {part("masks", {1, 1, side, side}), part("pointers", {1, network::sam::width}),
          decoded.at("scores").floats[mask], decoded.at("present").floats[0] > 0};
}

Reading best_reading_in(const Tensors& decoded) {
  const std::span<const float> scores = decoded.at("scores").floats;
  return reading_in(decoded, std::max_element(scores.begin() + 1, scores.end()) - scores.begin());
}

Voxel voxel_of(const Click& click) { return nearest_voxel(click.at - Vec3{0.5, 0.5, 0.5}); }

/// For each component of a patch's voxels or gaps: whether a click of this kind lies in it.
std::vector<bool> clicked_components(const Components& components, Box box, const Marks& marks, bool excluding) {
  std::vector<bool> clicked(components.count());
  for (const Click& click : marks.clicks) {
    const Voxel at = box.inner(voxel_of(click));
    if (click.excludes != excluding || !box.size.contains(at)) continue;
    for (const Components::Run& run : components.runs(at.y + std::int64_t{box.size.y} * at.z)) {
      if (at.x >= run.begin && at.x < run.end) clicked[run.component] = true;
    }
  }
  return clicked;
}

/// Keeps the pieces that were clicked, and those of a box that are not specks; and fills holes that are small beside
/// them, unless they were excluded. The cavity of a ring or a courtyard stays.
void tidy_patch(Patch& patch, const Marks& marks) {
  constexpr std::int64_t speck_in = 10;
  if (patch.box.size.count() == 0) return;
  const Components pieces(patch.voxels);
  if (pieces.count() == 0) return;
  const std::vector<std::int64_t> sizes = pieces.sizes();
  const std::int64_t largest = std::ranges::max(sizes);
  std::vector<bool> wanted = clicked_components(pieces, patch.box, marks, false);
  const bool by_size = marks.box || std::ranges::count(wanted, true) == 0;
  for (std::size_t i = 0; by_size && i < sizes.size(); ++i) wanted[i] = wanted[i] || sizes[i] * speck_in >= largest;
  const BitVolume kept = pieces.select(wanted);

  const BitVolume filled = fill_cavities(kept);
  const Components holes(without(filled, kept));
  std::vector<bool> stays = clicked_components(holes, patch.box, marks, true);
  for (std::size_t i = 0; const std::int64_t size : holes.sizes()) {
    stays[i] = stays[i] || size * speck_in > largest;
    ++i;
  }
  patch.voxels = without(filled, holes.select(stays));
}

Box box_of_marks(const Marks& marks) {
  Box all;
  for (const Click& click : marks.clicks) all = joined(all, {voxel_of(click), {1, 1, 1}});
  if (!marks.box) return all;
  const Voxel low = nearest_voxel((*marks.box)[0]);
  const Voxel high = nearest_voxel((*marks.box)[1]);
  return joined(all, {low, {std::max(high.x - low.x, 1), std::max(high.y - low.y, 1), std::max(high.z - low.z, 1)}});
}

}  // namespace

struct Segmenter::Kept {
  std::vector<network::Channel> channels;
  network::Recent<Tensors> embeddings, decoded;

  Kept(std::vector<network::Channel> own, std::size_t tiles)
      : channels(std::move(own)), embeddings(tiles), decoded(16) {}
};

Segmenter::Segmenter(const Image& image, int frame, std::optional<Interval> range, network::Runtime& runtime,
                     Device device, Context& context)
    : image_(image), runtime_(runtime), device_(device), context_(context) {
  const Interval given = range.value_or(Interval());
  // Dates differ in their light and their clouds, while the frames of a cine must all be seen alike.
  const int typical = is_dated_series(image) ? frame : 0;
  const CacheKey key = CacheKey(image).with(text("{} {} {} {}", device == Device::gpu, typical, given.low, given.high));
  kept_ = cached(context.resources.cache, key, [&] {
    const std::int64_t bytes_of_tile = std::int64_t{16} * tile_side(image) * tile_side(image);
    const std::int64_t room = std::min<std::int64_t>(available_memory() / 8, 1 << 30);
    return std::make_shared<Kept>(network::photograph_channels(image.frame(typical), range),
                                  std::max<std::int64_t>(room / bytes_of_tile, 2));
  });
}

Tensors Segmenter::run(const network::Design& design, const Tensors& inputs, const std::set<std::string>& resident) {
  return runtime_.open(design, device_, context_)->run(inputs, resident, context_);
}

Tensors Segmenter::embedding(const Tile& tile) { return embedding(tile, context_); }

void Segmenter::looking_ahead(const std::optional<Tile>& next, const std::function<void()>& work) {
  if (!next || device_ != Device::gpu) return work();
  Context beside = context_.quiet();
  side_by_side({work, [&] { embedding(*next, beside); }});
}

Tensors Segmenter::embedding(const Tile& tile, Context& context) {
  return kept_->embeddings.get(tile.name(), [&] {
    Tensor picture =
        network::sampled(image_.frame(tile.frame), tile.grid, {}, {1, tile.side, tile.side}, kept_->channels);
    picture.shape = {1, 3, tile.side, tile.side};
    const auto encoder = runtime_.open(network::sam::encoder(tile.side), device_, context);
    return encoder->run({{"image", picture}}, {"embedding", "fine8", "fine4"}, context);
  });
}

Reading Segmenter::decode_unprompted(Tensors embedded, const Tile& tile) {
  Points points;
  points.add(0, 0, PointKind::none);
  return best_reading_in(run(network::sam::decoder(tile.side), points.with(std::move(embedded), tile, nullptr)));
}

Reading Segmenter::decode(const Marks& marks, const Tile& tile) {
  Points points;
  std::optional<Reading> last;
  const auto decode_so_far = [&] {
    std::string name = tile.name();
    for (std::size_t i = 0; i < points.places.size(); ++i)
      name += text(" {} {}", points.kinds[i / 2], points.places[i]);
    const Tensors decoded = kept_->decoded.get(name, [&] {
      return run(network::sam::decoder(tile.side), points.with(embedding(tile), tile, last ? &*last : nullptr));
    });
    last = points.kinds.size() == 1 ? best_reading_in(decoded) : reading_in(decoded, 0);
  };
  if (marks.box) {
    const auto [low, high] = *marks.box;
    const std::array xs{on_tile(tile.grid[2], low), on_tile(tile.grid[2], high)};
    const std::array ys{on_tile(tile.grid[1], low), on_tile(tile.grid[1], high)};
    points.add(std::ranges::min(xs), std::ranges::min(ys), PointKind::first_corner);
    points.add(std::ranges::max(xs), std::ranges::max(ys), PointKind::second_corner);
    decode_so_far();
  }
  for (const Click& click : marks.clicks) {
    points.add(on_tile(tile.grid[2], click.at), on_tile(tile.grid[1], click.at),
               click.excludes ? PointKind::outside : PointKind::inside);
    if (last || !click.excludes) decode_so_far();
  }
  return last.value();
}

Outline Segmenter::outline(const Marks& marks) {
  const Extent size = image_.size();
  const Tiling tiling(image_, marks.across, marks.slice, marks.frame);
  const Vec3 centre = marks.box ? ((*marks.box)[0] + (*marks.box)[1]) * 0.5 : marks.clicks.at(0).at;
  for (Box needed = box_of_marks(marks);;) {
    needed = widened(needed, {16, 16, 16}, size);
    const Tile tile = tiling.tile_for(centre, needed);
    const Reading reading = decode(marks, tile);
    Patch patch = patch_of(reading.logits.floats, tile, size);
    tidy_patch(patch, marks);
    const Box covered = box_around(patch.runs(size, 1), size);
    if (!reaches_edge(covered, tile, size)) return {tile, reading, std::move(patch)};
    needed = joined(needed, covered);
  }
}

}  // namespace tessera::prompt
