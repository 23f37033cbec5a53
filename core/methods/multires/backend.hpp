#pragma once

#include <vector>

#include "core/methods/multires/borders.hpp"
#include "core/methods/multires/graph.hpp"
#include "core/methods/multires/multires.hpp"
#include "core/methods/multires/piece.hpp"

namespace tessera::multires {

/// The most keys that `Backend::sample_bids` can return.
constexpr int sample_capacity = 16384;

/// What stays the same through a run.
struct Setup {
  std::vector<Band> bands;
  CostModel model;
  Fitting fitting = Fitting::mutual;
  Rule rule;  ///< The first one.
  Image parcels{};

  /// The graph of the pixels of an image, or of a tile that starts at this row, before it is laid out.
  Graph graph_of(Extent size, int first_row = 0) const {
    return {.model = model,
            .width = static_cast<std::uint32_t>(size.x),
            .nodes = static_cast<std::uint32_t>(size.count()),
            .strips = ceil_div<std::int64_t>(size.count(), strip_pixels),
            .first_pixel = static_cast<std::uint32_t>(first_row) * size.x,
            .rule = rule};
  }
  Graph stitched_graph(std::int64_t nodes, std::int64_t edges) const {
    return {
        .model = model, .nodes = static_cast<std::uint32_t>(nodes), .strips = edges / strip_edges + 1, .rule = rule};
  }
};

/// The loops of the method on one device.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Whether the image and the pieces are in the device's own memory.
  virtual bool on_host() const = 0;
  /// The bytes that the device has left, after making what room it can for this many.
  virtual std::int64_t room_for(std::int64_t bytes) const = 0;
  /// Throws, with both amounts, unless it has this many.
  virtual void require(std::int64_t bytes) const = 0;

  /// Makes a segment of each pixel with data, and returns their number. The image outlives the back end.
  virtual std::int64_t start(const Image& image, const Setup& setup, int first_row) = 0;
  /// Instead of `start`: takes over from the tiles. `graph` has the size of the pieces together.
  virtual void resume(const Image& image, const Setup& setup, Graph graph, std::vector<Piece> pieces) = 0;
  virtual void change_rule(Rule rule) = 0;
  /// One round among the edges with keys up to `limit`. Returns the number of merges.
  virtual std::int64_t merge_round(Key limit) = 0;
  /// See Graph::sample; in any order. `stride` is a power of two.
  virtual std::vector<Key> sample_bids(std::uint32_t stride) = 0;
  /// Numbers the segments from 1 in the order of their first pixels.
  virtual void number_segments() = 0;
  /// Of the numbered segments.
  virtual std::vector<Fate> fates() = 0;
  /// The first pixel of each numbered segment.
  virtual std::vector<std::uint32_t> roots() = 0;
  /// These two are to be called before any further round. After `resume`, `labels` comes with each pixel's node + 1.
  virtual void write_labels(Image& labels, Refinement refinement) = 0;
  /// All of a piece but its names.
  virtual Piece cut_out(Cutter cutter) = 0;
};

}  // namespace tessera::multires
