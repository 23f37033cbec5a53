#include "core/methods/multires/tiles.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/crop.hpp"

namespace tessera::multires {
namespace {

/// After this many a fifth of the segments are left, and more would need wider margins than they save.
constexpr int most_rounds = 7;
/// On real scenes a round leaves up to this share of the segments, with fewer than three edges for each.
constexpr double kept_by_round = 0.78;
/// Tiles take only this share of the room, so that a GPU's pool has some to spare.
constexpr double share_for_tile = 0.8;

int margin_for(int rounds) { return 3 << rounds; }

std::int64_t bytes_of(Graph graph, Fitting fitting) {
  std::int64_t total = 0;
  graph.lay_out(fitting == Fitting::best, [&](std::int64_t bytes) -> std::byte* {
    total += bytes;
    return nullptr;
  });
  return total;
}

class Tiler {
 public:
  Tiler(const Image& image, const Setup& setup, bool refining, Context& context, BackendFactory factory)
      : image_(image), size_(image.size()), setup_(setup), refining_(refining), context_(context), factory_(factory) {}

  Started start(std::int64_t fewest) {
    Started started{factory_(context_), {}};
    on_host_ = started.backend->on_host();
    const std::int64_t whole = bytes_for_rows(size_.y);
    const std::int64_t room = started.backend->room_for(whole);
    // Best fitting has no bound on how far a round reaches, so it cannot be tiled.
    const bool try_tiles = whole > room && setup_.fitting != Fitting::best;
    std::int64_t least_needed = whole;
    for (int rounds = most_rounds; try_tiles && rounds > 0; --rounds) {
      const Tiling tiling = plan_tiling(rounds, room);
      if (tiling.segments_left < 2 * fewest) continue;
      least_needed = std::min(least_needed, tiling.bytes);
      if (tiling.bytes > room) continue;
      started.backend->require(tiling.bytes);
      started = {};  // Each tile takes a back end of its own.
      started = through_tiles(tiling.own_rows, rounds);
      if (started.segments > fewest) return started;
      // The tiles merged too far, so fewer rounds get a try.
      started = {};
      started.backend = factory_(context_);
      least_needed = whole;
    }
    started.backend->require(least_needed);
    started.labels = blank_labels(size_);
    started.segments = started.backend->start(image_, setup_, 0);
    return started;
  }

 private:
  /// What a start in tiles is expected to come to.
  struct Tiling {
    std::int64_t segments_left = 0;
    std::int64_t bytes = 0;  ///< The least that it can work in.
    int own_rows = 0;        ///< Of each tile, without its margins, if it takes all the room.
  };

  Tiling plan_tiling(int rounds, std::int64_t room) const {
    const auto segments_left = static_cast<std::int64_t>(std::pow(kept_by_round, rounds) * size_.count());
    const Graph stitched = setup_.stitched_graph(segments_left, 3 * segments_left);
    // On the host, finished pieces and the labels share the memory with the tile in hand, and so does its crop.
    const std::int64_t held = on_host_ ? bytes_of_pieces(stitched) + 4 * size_.count() : 0;
    const std::int64_t all_rows = bytes_for_rows(size_.y) + (on_host_ ? stored_bytes(image_) : 0);
    const double per_row = static_cast<double>(all_rows) / size_.y / share_for_tile;
    // Margins may treble the work, but no more.
    const std::int64_t smallest_tile = std::llround(std::ceil(3 * margin_for(rounds) * per_row));
    const int rows = static_cast<int>(static_cast<double>(room - held) / per_row);
    return {segments_left, std::max(bytes_for_stitched(stitched), held + smallest_tile), rows - 2 * margin_for(rounds)};
  }

  Image blank_labels(Extent size) const { return Image::deferred(SampleType::uint32, size, image_.geometry()); }

  /// For the graph of this many rows, their labels, and on a GPU their samples.
  std::int64_t bytes_for_rows(int rows) const {
    const Extent size{size_.x, rows, 1};
    return bytes_of(setup_.graph_of(size), setup_.fitting) + 4 * size.count() +
           (on_host_ ? 0 : stored_bytes(image_) / size_.y * rows);
  }

  static std::int64_t bytes_of_pieces(const Graph& graph) {
    return std::int64_t{graph.nodes} * graph.model.segment_bytes() +
           graph.strips * strip_edges * std::int64_t{sizeof(Edge)};
  }

  /// With the labels, and on the host with the pieces while their largest part is there twice.
  std::int64_t bytes_for_stitched(const Graph& graph) const {
    const std::int64_t segments = std::int64_t{graph.nodes} * graph.model.segment_bytes();
    const std::int64_t pieces = bytes_of_pieces(graph);
    const std::int64_t copying = on_host_ ? pieces + std::max(segments, pieces - segments) : 0;
    return std::max(bytes_of(graph, setup_.fitting), copying) + 4 * (graph.nodes + size_.count()) +
           (!on_host_ && refining_ ? stored_bytes(image_) : 0);
  }

  Started through_tiles(int step, int rounds) {
    Started started{{}, blank_labels(size_), 0, rounds, ceil_div(size_.y, step)};
    std::vector<Piece> pieces;
    std::int64_t edges = 0;
    for (int top = 0; top < size_.y; top += step) {
      context_.report(text("Tile {} of {}", top / step + 1, started.tiles), 0.8 * top / size_.y);
      const Piece& piece = pieces.emplace_back(merge_tile(top, std::min(size_.y, top + step), started));
      started.segments += std::ssize(piece.names);
      edges += piece.edges.size();
    }
    started.backend = factory_(context_);
    if (started.segments == 0) throw Error("there are no pixels with data to segment");
    const Graph graph = setup_.stitched_graph(started.segments, edges);
    started.backend->require(bytes_for_stitched(graph) -
                             (on_host_ ? stored_bytes(started.labels) + bytes_of_pieces(graph) : 0));
    started.backend->resume(image_, setup_, graph, std::move(pieces));
    return started;
  }

  /// Gives the pixels of these rows their nodes, which follow those that `started` has so far.
  Piece merge_tile(int top, int bottom, Started& started) {
    const int first_row = std::max(0, top - margin_for(started.rounds));
    const Extent size{size_.x, std::min(size_.y, bottom + margin_for(started.rounds)) - first_row, 1};
    const Image tile = cropped(image_, {{0, first_row, 0}, size});
    const auto backend = factory_(context_);
    backend->start(tile, setup_, first_row);
    for (int round = 0; round < started.rounds && backend->merge_round(no_key) > 0; ++round) context_.check();
    backend->number_segments();
    Image labels = blank_labels(size);
    backend->write_labels(labels, {});
    context_.fetch(labels);

    // Segments are numbered in the same order here as in the scene, so near the tile's own rows one shift maps them
    // all.
    const std::vector<std::uint32_t> roots = backend->roots();
    const std::int64_t own_start = size.offset({0, top - first_row, 0});
    const std::int64_t own_end = size.offset({0, bottom - first_row, 0});
    const auto first = std::ranges::lower_bound(roots, own_start);
    const auto last = std::ranges::lower_bound(roots, own_end);
    const Cutter cutter{static_cast<std::uint32_t>(first - roots.begin()), static_cast<std::uint32_t>(last - first),
                        static_cast<std::uint32_t>(started.segments)};
    const Label* from = labels.samples<Label>().data() + own_start;
    Label* to = started.labels.writable<Label>().data() + size_.offset({0, top, 0});
    parallel_each(own_end - own_start, 1 << 18,
                  [&](std::int64_t i) { to[i] = from[i] == 0 ? 0 : from[i] - cutter.first + cutter.first_node; });
    Piece piece = backend->cut_out(cutter);
    piece.names.assign(first, last);
    for (std::uint32_t& name : piece.names) name += static_cast<std::uint32_t>(first_row) * size.x;
    return piece;
  }

  const Image& image_;
  Extent size_;
  const Setup& setup_;
  bool refining_, on_host_ = true;
  Context& context_;
  BackendFactory factory_;
};

}  // namespace

Started start_merging(const Image& image, const Setup& setup, std::int64_t fewest, bool refining, Context& context,
                      BackendFactory factory) {
  return Tiler(image, setup, refining, context, factory).start(fewest);
}

}  // namespace tessera::multires
