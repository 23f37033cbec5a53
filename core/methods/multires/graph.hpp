#pragma once

#include <algorithm>
#include "core/base/hash.hpp"
#include "core/compute/sample.hpp"
#include "core/methods/multires/cost.hpp"

// The contracting region graph, and the steps of a round as both devices take them for one edge.
//
// A segment is known by its first pixel and keeps that pixel's place in every array, so nothing is ever moved or
// numbered until the end. Edges stay in the list of the strip of pixels where they began, which shrinks in place.
// A graph that was stitched from tiles starts with their segments in place of pixels, in the same order.
// A round is: merge the chosen edges; fold edges that now join the same two segments; cost the changed edges and bid.
// `Shared` supplies a device's atomic operations.
namespace tessera::multires {

constexpr int strip_pixels = 256, strip_edges = 2 * strip_pixels;

/// Edges are ordered by cost (to 1 part in 128), then merged size, then a hash. No two edges of one segment have the
/// same key. Without the last two, and with exact costs, merging would crawl through flat and smooth areas.
using Key = std::uint64_t;
constexpr Key no_key = ~Key{0};

inline double cost_of(Key key) { return from_sortable_bits(static_cast<std::uint32_t>(key >> 48) << 16 | 0x8000); }

struct alignas(16) Edge {
  static constexpr std::uint32_t barred = ~0U, stale = ~0U - 1, gone = ~0U - 2;

  std::uint32_t low, high;  ///< The segments.
  std::uint32_t shared;     ///< The pixel edges between them.
  std::uint32_t rank;       ///< The upper half of the key, or one of the marks above.
};

/// Which edges may merge.
struct Rule {
  float cost_below = INFINITY;
  std::int32_t pixels_below = INT32_MAX;  ///< At least one of the two segments must be smaller than this.
  bool even = false;                      ///< Costs within 1 part in 8 are a tie, which the smaller pair wins.
};

/// What became of a segment.
struct Fate {
  std::uint32_t root;  ///< The segment that it is now part of; the other members describe that.
  std::int32_t pixels;
  float deviation;  ///< The weighted sum over bands.
};

struct Graph {
  /// A link is the segment that absorbed this one, or `standing` plus the last round in which it grew.
  static constexpr std::uint32_t standing = 1U << 31, no_data = ~0U, free_slot = ~0U;

  CostModel model;
  std::uint32_t width = 0, nodes = 0;
  std::int64_t strips = 0;
  std::uint32_t first_pixel = 0;   ///< Of a tile, within the scene.
  std::uint32_t* names = nullptr;  ///< Only if stitched: each node's first pixel.
  std::byte* segments = nullptr;
  std::uint32_t* links = nullptr;
  Key* best = nullptr;
  std::uint32_t* claims = nullptr;  ///< Only for best fitting.
  Edge* edges = nullptr;
  std::uint32_t* strip_lengths = nullptr;
  std::uint32_t* table = nullptr;  ///< Of edge indices, for finding duplicates.

  const std::uint32_t* parcels = nullptr;  ///< For each pixel of the whole scene, if segments must keep to any.

  Rule rule{};
  std::uint32_t round = 0, table_size = 0;
  std::uint64_t table_step = 0;  ///< Slots for each node, times 2^24.

  static std::int64_t slots_for(std::int64_t edge_count) { return edge_count + edge_count / 2 + 16; }
  void size_table(std::int64_t edge_count) {
    table_size = static_cast<std::uint32_t>(slots_for(edge_count));
    table_step = (std::uint64_t{table_size - 12} << 24) / nodes;
  }

  /// Gets every array that it does not have yet from `allocate(bytes)`.
  template <class Allocate>
  void lay_out(bool best_fitting, const Allocate& allocate) {
    const auto get = [&]<class T>(T*& array, std::int64_t count) {
      if (!array) array = reinterpret_cast<T*>(allocate(count * sizeof(T)));
    };
    get(segments, std::int64_t{nodes} * model.segment_bytes());
    get(links, nodes);
    get(best, nodes);
    if (best_fitting) get(claims, nodes);

    get(edges, strips * strip_edges);
    get(strip_lengths, strips);
    // Between rounds the table holds a number for each node.
    get(table, std::max<std::int64_t>(slots_for(strips * strip_edges), nodes));
  }

  /// It depends on the segments' places in the whole scene, so that tiles break ties as the whole would.
  TESSERA_HD Key key_of(const Edge& edge) const {
    return Key{edge.rank} << 32 |
           shuffle(names ? names[edge.low] + names[edge.high] : edge.low + edge.high + 2 * first_pixel);
  }
  TESSERA_HD Segment& segment(std::uint32_t id) const {
    return *reinterpret_cast<Segment*>(segments + std::int64_t{id} * model.segment_bytes());
  }
  TESSERA_HD bool stands(std::uint32_t id) const { return links[id] >= standing && links[id] != no_data; }
  TESSERA_HD std::uint32_t root(std::uint32_t id) const {
    while (links[id] < standing) id = links[id];
    return id;
  }

  /// `value(band)` is the pixel's weighted value. Returns whether the pixel has data.
  template <class Value>
  TESSERA_HD bool start_pixel(std::uint32_t pixel, const Value& value) const {
    Segment& own = segment(pixel);
    start_segment(model, own, static_cast<int>(pixel % width), static_cast<int>((first_pixel + pixel) / width));
    bool valid = true;
    for (int band = 0; band < model.bands; ++band) {
      const float mean = value(band);
      own.moments()[band] = {mean, 0};
      valid = valid && has_value(mean);
    }
    links[pixel] = valid ? standing : no_data;
    best[pixel] = no_key;
    if (claims) claims[pixel] = ~0U;
    return valid;
  }

  /// For a stitched graph, whose segments and edges have been copied in.
  TESSERA_HD void start_node(std::uint32_t id) const {
    links[id] = standing;
    best[id] = no_key;
  }

  /// The edge to the right of a pixel for an even index, and below it for an odd one.
  TESSERA_HD Edge first_edge(std::uint32_t index) const {
    const std::uint32_t pixel = index / 2;
    const std::uint32_t other = pixel + (index % 2 == 0 ? 1 : width);
    const bool there =
        other < nodes && (index % 2 == 1 || other % width != 0) && links[pixel] != no_data && links[other] != no_data;
    return {pixel, other, 1,
            there && in_one_parcel(first_pixel + pixel, first_pixel + other) ? Edge::stale : Edge::gone};
  }

  /// For two pixels of the whole scene.
  TESSERA_HD bool in_one_parcel(std::int64_t a, std::int64_t b) const { return !parcels || parcels[a] == parcels[b]; }

  /// Takes back the bids made to the edge's segments.
  template <class Shared>
  TESSERA_HD void withdraw(const Edge& edge) const {
    Shared::store(best[edge.low], no_key);
    Shared::store(best[edge.high], no_key);
    if (!claims) return;
    Shared::store(claims[edge.low], ~0U);
    Shared::store(claims[edge.high], ~0U);
  }

  /// Brings a stale edge up to date.
  TESSERA_HD void refresh(Edge& edge) const {
    const Edge ends = moved(edge);
    edge.low = ends.low;
    edge.high = ends.high;
    Segment& low = segment(edge.low);
    Segment& high = segment(edge.high);
    const float cost = unite<false>(model, low, high, edge.shared);
    const bool allowed = cost < rule.cost_below && (low.pixels < rule.pixels_below || high.pixels < rule.pixels_below);
    const std::uint32_t size = sortable_bits(static_cast<float>(low.pixels + high.pixels)) >> 15 & 0xFFFF;
    edge.rank = allowed ? (sortable_bits(cost) & (rule.even ? 0xFFF00000 : 0xFFFF0000)) | size : Edge::barred;
  }

  /// Offers the edge to both its segments.
  template <class Shared>
  TESSERA_HD void bid(const Edge& edge) const {
    if (edge.rank == Edge::barred) return;
    Shared::lower(best[edge.low], key_of(edge));
    Shared::lower(best[edge.high], key_of(edge));
  }

  /// Best fitting: a segment's turn in this round is a hash, and of the proposals that touch a segment the first wins.
  template <class Shared>
  TESSERA_HD void claim(const Edge& edge, Key limit) const {
    std::uint32_t turn = 0;
    if (!proposed(edge, limit, turn)) return;
    Shared::lower(claims[edge.low], turn);
    Shared::lower(claims[edge.high], turn);
  }

  TESSERA_HD bool chosen(const Edge& edge, Key limit) const {
    if (std::uint32_t turn = 0; claims)
      return proposed(edge, limit, turn) && claims[edge.low] == turn && claims[edge.high] == turn;
    const Key key = key_of(edge);
    return (edge.rank != Edge::barred) & (key <= limit) & (best[edge.low] == key) & (best[edge.high] == key);
  }

  TESSERA_HD void merge(const Edge& edge) const {
    unite<true>(model, segment(edge.low), segment(edge.high), edge.shared);
    links[edge.low] = standing | round;
    links[edge.high] = edge.low;
  }

  TESSERA_HD bool touched(const Edge& edge) const { return changed(edge.low) + changed(edge.high) > 0; }

  /// Marks a touched edge as stale, or as gone if it lies inside a segment or another edge takes over its length.
  template <class Shared>
  TESSERA_HD void fold(std::uint32_t index) const {
    Edge& edge = edges[index];
    const Edge own = moved(edge);
    edge.rank = Edge::gone;
    if (own.low == own.high) return;

    const std::uint32_t hash = own.high * 0x9E3779B1U;
    const std::uint32_t near = first_slot(own);
    for (std::uint32_t attempt = 0;; ++attempt) {
      const std::uint64_t slot =
          attempt < 4 ? near + attempt : std::uint64_t{shuffle(hash + shuffle(own.low) + attempt)} * table_size >> 32;
      const std::uint32_t holder = Shared::take(table[slot], free_slot, index);
      if (holder == free_slot) break;
      if (const Edge other = moved(edges[holder]); other.low == own.low && other.high == own.high)
        return Shared::add(edges[holder].shared, edge.shared);
    }
    edge.rank = Edge::stale;
  }

  /// Calls `take(key)` for about one segment in `stride` with the key of its best edge.
  template <class Take>
  TESSERA_HD void sample(const Edge& edge, std::uint32_t stride, const Take& take) const {
    if (edge.rank == Edge::barred) return;
    const auto offer = [&](std::uint32_t end) {
      if ((shuffle(names ? names[end] : end) & (stride - 1)) == 0 && best[end] == key_of(edge)) take(best[end]);
    };
    offer(edge.low);
    offer(edge.high);
  }

  TESSERA_HD Fate fate(std::uint32_t id) const {
    Fate result{root(id), 0, 0};
    Segment& now = segment(result.root);
    result.pixels = now.pixels;
    for (int band = 0; band < model.bands; ++band)
      result.deviation += sqrtf(now.moments()[band].squares / static_cast<float>(now.pixels));
    return result;
  }

  /// The ends of an edge after this round's merges. It reads nothing that `fold` writes.
  TESSERA_HD Edge moved(const Edge& edge) const {
    const std::uint32_t from = links[edge.low];
    const std::uint32_t to = links[edge.high];
    const std::uint32_t a = from < standing ? from : edge.low;
    const std::uint32_t b = to < standing ? to : edge.high;
    return {a < b ? a : b, a < b ? b : a, 0, Edge::stale};
  }

  /// Where `fold` looks first: near the segment's place in the image, which is kind to the cache.
  TESSERA_HD std::uint32_t first_slot(const Edge& ends) const {
    return static_cast<std::uint32_t>(ends.low * table_step >> 24) + (ends.high * 0x9E3779B1U >> 29);
  }

 private:
  /// 1 or 0, without a branch.
  TESSERA_HD int changed(std::uint32_t id) const { return (links[id] < standing) | (links[id] == (standing | round)); }

  TESSERA_HD bool proposed(const Edge& edge, Key limit, std::uint32_t& turn) const {
    const Key key = key_of(edge);
    if (edge.rank == Edge::barred || key > limit) return false;
    const bool by_low = best[edge.low] == key;
    const bool by_high = best[edge.high] == key;
    const std::uint32_t low = shuffle(edge.low + shuffle(round));
    const std::uint32_t high = shuffle(edge.high + shuffle(round));
    turn = by_low && (!by_high || low < high) ? low : high;
    return by_low || by_high;
  }
};

}  // namespace tessera::multires
